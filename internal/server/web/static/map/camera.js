// Zooming and panning an SVG, by pointer and by keyboard.

const readable = 0.9;

/** Moved gets what the camera sees, whenever that may have changed. */
export function camera(element, moved) {
  let bounds = { x: 0, y: 0, width: 1, height: 1 };
  let [large, dragged] = [false, false];
  // In pixels. Asking the element at each step would have the browser lay it out twice.
  let [width, height] = [0, 0];
  // Shot is the middle and the scale, or undefined while all is kept in view.
  let shot;
  const fitted = () => ({
    x: bounds.x + bounds.width / 2, y: bounds.y + bounds.height / 2,
    scale: Math.min(width / bounds.width, height / bounds.height, 1.6) || 1,
  });
  // Below this scale a large fabric is far. It then shrinks only across, or it would be a thin strip.
  const farScale = () => (large ? Math.min(Math.max(0.7, width / 1800), readable) : 0);
  const scaleDown = (scale) => Math.max(scale, Math.min(farScale(), 0.94 * height / bounds.height));

  function sight() {
    const { x, y, scale } = shot ?? fitted();
    const [across, down, far] = [width / scale, height / scaleDown(scale), scale < farScale()];
    return { area: { x: x - across / 2, y: y - down / 2, width: across, height: down }, scale, far, stretch: far ? { x: scale, y: scaleDown(scale) } : { x: 1, y: 1 } };
  }

  function aim(next) {
    shot = next;
    const { area, stretch } = sight();
    element.setAttribute("viewBox", `${area.x * stretch.x} ${area.y * stretch.y} ${area.width * stretch.x} ${area.height * stretch.y}`);
    moved(sight());
  }

  function measure() {
    [width, height] = [element.clientWidth, element.clientHeight];
    aim(shot);
  }

  function pan(dx, dy) {
    const { x, y, scale } = shot ?? fitted();
    aim({ x: x + dx / scale, y: y + dy / scaleDown(scale), scale });
  }

  // The point at (dx, dy) from the middle stays where it is.
  function zoom(factor, dx = 0, dy = 0) {
    const { x, y, scale } = shot ?? fitted();
    const next = Math.max(fitted().scale / 2, Math.min(scale * factor, 5));
    aim({ x: x + dx / scale - dx / next, y: y + dy / scaleDown(scale) - dy / scaleDown(next), scale: next });
  }

  function fromMiddle({ clientX, clientY }) {
    const { left, top } = element.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2];
  }

  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), ...fromMiddle(event));
  }, { passive: false });
  element.addEventListener("pointerdown", () => { dragged = false; });
  element.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1 || !element.hasPointerCapture(event.pointerId) && Math.hypot(event.movementX, event.movementY) < 2) return;
    element.setPointerCapture(event.pointerId); // so that a drag ends in no click
    dragged = true;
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
  new ResizeObserver(measure).observe(element);

  return {
    zoom,
    sight,
    fit: () => aim(),
    /** Whether the pointer has moved the map since it was last pressed. */
    dragged: () => dragged,
    pointOf(event) {
      const [{ x, y, scale }, [dx, dy]] = [shot ?? fitted(), fromMiddle(event)];
      return { x: x + dx / scale, y: y + dy / scaleDown(scale) };
    },
    frame(nextBounds, isLarge) {
      [bounds, large] = [nextBounds, isLarge];
      measure();
    },
    /** Comes close enough to read an area, or as close as shows all of it, unless all can be read as it is. */
    approach(area) {
      const scale = Math.min(readable, width / (area.width + 60), height / (area.height + 60));
      const y = Math.min(area.y + area.height / 2, bounds.y + bounds.height - (height / 2 - 16) / scaleDown(scale));
      const allRowsFit = bounds.height * scaleDown(scale) <= height;
      aim(fitted().scale >= 0.75 * scale ? undefined : { x: area.x + area.width / 2, y: allRowsFit ? fitted().y : y, scale });
    },
    /** Moves just enough to show a part of the picture. */
    follow(part) {
      const [inner, outer] = [part, element].map((each) => each.getBoundingClientRect());
      const [dx, dy] = [["left", "right"], ["top", "bottom"]].map(([low, high]) => Math.min(inner[low] - outer[low], 0) || Math.max(inner[high] - outer[high], 0));
      if (dx || dy) pan(dx, dy);
    },
  };
}
