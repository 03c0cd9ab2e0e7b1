// The lights of ports and modules. Each has a shape of its own, so none depends on its colour.
import { h, status, svg } from "../dom.js";

const shapes = {
  disc: "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
  ring: "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
  bar: "M-1.5-4h3v8h-3z",
  triangle: "M0-4l4.3 7.5h-8.6z",
  cross: "M-3-3l6 6m0-6l-6 6",
  query: "M-2.3-2a2.3 2.2 0 1 1 3.4 1.9q-1.1.6-1.1 1.4M0 3.8v.1",
};

/** By a lane's light or a module's state: [shape, tone]. */
const looks = {
  active: ["disc", "good"], ok: ["disc", "good"], "1x": ["bar", "warn"], "link, not active": ["triangle", "warn"], hot: ["triangle", "warn"],
  down: ["ring", "muted"], standby: ["ring", "muted"], empty: ["ring", "muted"], disabled: ["cross", "bad"], failed: ["cross", "bad"],
};
const lookOf = (state) => looks[state] ?? ["query", "warn"];

export function light(state, x, y) {
  const [shape, tone] = lookOf(state);
  return svg("path", { class: `light ${shape} ${tone}`, d: shapes[shape], transform: `translate(${x} ${y})` });
}

export const stateStatus = (state) => status(lookOf(state)[1], state === "1x" ? "active at 1X" : state);

const meanings = {
  active: "Active, working", "1x": "At 1X", "link, not active": "Link not active; module hot",
  down: "Down, standby", disabled: "Disabled, failed", "no answer": "No answer",
};

const sample = (width, text, ...drawing) => h("li", null, svg("svg", { viewBox: `0 0 ${width} 16`, width, height: 16, "aria-hidden": "true" }, drawing), text);

/** Sockets are [text, drawing], each 36 wide. */
export const legend = (sockets) => h("ul", { class: "lights-legend", "aria-label": "Legend" },
  Object.entries(meanings).map(([state, text]) => sample(16, text, light(state, 8, 8))),
  sockets.map(([text, drawing]) => sample(40, text, drawing)));
