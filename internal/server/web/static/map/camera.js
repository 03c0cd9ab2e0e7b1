// Zooming and panning an SVG, by pointer and by keyboard.

export function camera(element) {
  let bounds = { x: 0, y: 0, width: 1, height: 1 };
  // Shot is the middle and the scale, or undefined while all is kept in view.
  let shot;
  const fitted = () => ({
    x: bounds.x + bounds.width / 2, y: bounds.y + bounds.height / 2,
    scale: Math.min(element.clientWidth / bounds.width, element.clientHeight / bounds.height, 1.6) || 1,
  });

  function aim(next) {
    shot = next;
    const { x, y, scale } = shot ?? fitted();
    const [width, height] = [element.clientWidth / scale, element.clientHeight / scale];
    element.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
  }

  function pan(dx, dy) {
    const { x, y, scale } = shot ?? fitted();
    aim({ x: x + dx / scale, y: y + dy / scale, scale });
  }

  // The point at (dx, dy) from the middle stays where it is.
  function zoom(factor, dx = 0, dy = 0) {
    const { x, y, scale } = shot ?? fitted();
    const next = Math.max(fitted().scale / 2, Math.min(scale * factor, 5));
    aim({ x: x + dx / scale - dx / next, y: y + dy / scale - dy / next, scale: next });
  }

  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { left, top, width, height } = element.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY / 400), event.clientX - left - width / 2, event.clientY - top - height / 2);
  }, { passive: false });
  element.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1 || !element.hasPointerCapture(event.pointerId) && Math.hypot(event.movementX, event.movementY) < 2) return;
    element.setPointerCapture(event.pointerId); // so that a drag ends in no click
    pan(-event.movementX, -event.movementY);
  });
  element.addEventListener("keydown", (event) => {
    const act = {
      ArrowLeft: () => pan(-80, 0), ArrowRight: () => pan(80, 0), ArrowUp: () => pan(0, -80), ArrowDown: () => pan(0, 80),
      "+": () => zoom(1.4), "=": () => zoom(1.4), "-": () => zoom(1 / 1.4), 0: () => aim(),
    }[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  });
  new ResizeObserver(() => aim(shot)).observe(element);

  return {
    zoom,
    fit: () => aim(),
    frame(next) {
      bounds = next;
      aim(shot);
    },
    /** Comes close enough to read a box, unless all can be read as it is. */
    approach(box) {
      const readable = 0.9;
      aim(fitted().scale >= 0.75 * readable ? undefined : { x: box.x + box.width / 2, y: Math.min(box.y + box.height / 2, bounds.y + bounds.height - element.clientHeight / 2 / readable), scale: readable });
    },
  };
}
