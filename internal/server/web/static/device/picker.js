// Choosing a part of the drawing by pointer or by keyboard. Its hundreds of parts make one Tab stop.
import { h, refill } from "../dom.js";

const directions = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const placeOf = (part) => part.querySelector(".anchor").getBoundingClientRect();

function neighbour(parts, from, [dx, dy]) {
  const origin = placeOf(from);
  const costs = parts.map((part) => {
    const place = placeOf(part);
    const [x, y] = [place.x - origin.x, place.y - origin.y];
    const ahead = x * dx + y * dy;
    // Sideways keeps to its row, and up and down prefer their column.
    return ahead < 3 ? Infinity : dx ? (Math.abs(y) < 20 ? ahead + 20 * Math.abs(y) : Infinity) : ahead + Math.abs(x) / 2;
  });
  const least = Math.min(...costs);
  return least === Infinity ? from : parts[costs.indexOf(least)];
}

/** Choose gets the key of a part, or undefined for none. Give the element its drawings by its method show. */
export function picker(choose) {
  let stop;
  const parts = () => [...element.querySelectorAll(".part")];
  const element = h("div", {
    onclick: ({ target, detail }) => detail > 1 || choose(target.closest(".part")?.dataset.key),
    onkeydown(event) {
      const part = event.target.closest(".part");
      if (!part || event.altKey || event.ctrlKey || event.metaKey) return;
      if (directions[event.key]) focus(neighbour(parts(), part, directions[event.key]));
      else if (event.key === "Home" || event.key === "End") focus(parts().at(event.key === "Home" ? 0 : -1));
      else if (event.key === "Enter" || event.key === " ") choose(part.dataset.key);
      else if (event.key === "Escape") choose(undefined);
      else return;
      event.preventDefault();
    },
  });

  function placeStop(key) {
    const all = parts();
    const holder = all.find((part) => part.dataset.key === key) ?? all[0];
    stop = holder?.dataset.key;
    for (const part of all) part.setAttribute("tabindex", part === holder ? 0 : -1);
  }

  function focus(part) {
    placeStop(part.dataset.key);
    part.focus();
  }

  element.show = (drawings, chosen) => {
    const focused = element.contains(document.activeElement) ? document.activeElement.dataset.key : undefined;
    refill(element, drawings);
    placeStop(focused ?? chosen ?? stop);
    for (const part of parts()) part.setAttribute("aria-pressed", part.dataset.key === chosen);
  };
  return element;
}
