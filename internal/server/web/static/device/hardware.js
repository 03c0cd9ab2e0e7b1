// The pieces that both sides of a chassis are drawn from.
import { svg } from "../dom.js";
import { light } from "./lights.js";

/** The width inside the rack ears. */
export const bayWidth = 720;
const ear = 20;

export const box = (kind, x, y, width, height, rx = 2) => svg("rect", { class: kind, x, y, width, height, rx });
export const circle = (kind, cx, cy, r) => svg("circle", { class: kind, cx, cy, r });
export const print = (kind, x, y, text) => svg("text", { class: kind, x, y }, text);
export const at = (x, y, ...children) => svg("g", { transform: `translate(${x} ${y})` }, children);
export const times = (n, draw) => Array.from({ length: n }, (_, i) => draw(i));

export const screw = (x, y) => [circle("screw", x, y, 3), svg("path", { class: "slit", d: `M${x - 2} ${y + 1}l4-2` })];

export const vents = (x, y, width, height) =>
  svg("path", { class: "vents", d: times(Math.floor(width / 6), (i) => `M${x + 3 + 6 * i} ${y}v${height}`).join("") });

export const ejectors = (width, height) => [3, width - 11].map((x) => [box("handle", x, 5, 8, height - 10, 3), screw(x + 4, height / 2)]);

export const jack = (x, y, name) =>
  [svg("path", { class: "socket", d: `M${x} ${y}h18v11h-5v4h-8v-4h-5z` }), print("small middle", x + 9, y + 25, name)];

export const serialPort = (x, y) => [svg("path", { class: "socket", d: `M${x} ${y + 1}h32l-3 12h-26z` }),
  times(5, (i) => circle("pin", x + 7 + 4.5 * i, y + 5, 0.9)), times(4, (i) => circle("pin", x + 9.2 + 4.5 * i, y + 9, 0.9)), print("small middle", x + 16, y + 25, "CONSOLE")];

/** Something that can be chosen. The arrow keys go by its anchor, since a board's middle lies among its ports. */
export const part = (key, label, width, height, children, anchorX = width / 2) =>
  svg("g", { class: "part", role: "button", tabindex: -1, "data-key": key, "aria-label": label },
    svg("title", null, label), children, box("outline", 0, 0, width, height), box("anchor", anchorX, height / 2, 1, 1));

export const isFitted = (module) => module.state === "ok" || module.state === "failed";

/** A slot with its faceplate, name and light, or else the hole. Draw gives the rest of the faceplate. */
export function slot(module, width, height, draw, { inset = 18 } = {}) {
  const shown = module.state === "ok" && module.hot ? "hot" : module.state;
  const label = `${module.name}, ${module.type ?? module.kind}: ${shown}`;
  const nameY = Math.min(height / 2 - 2, 22);
  const face = isFitted(module)
    ? [box(`plate ${module.state}`, 0, 0, width, height), draw(), light(shown, inset + 4, nameY - 4),
      print("name", inset + 12, nameY, module.name), print("small", inset, nameY + 12, module.type)]
    : [box("hole", 0, 0, width, height), box("rail", 2, height - 7, 12, 3), box("rail", width - 14, height - 7, 12, 3),
      print("vacant middle", width / 2, height / 2 + 4, `${module.name} ${module.state}`)];
  return part(module.name, label, width, height, face, inset);
}

/** The enclosure with its rack ears. */
export function enclosure(label, height, ...children) {
  const width = bayWidth + 2 * ear + 12;
  const holes = Math.max(2, Math.round(height / 90));
  const rackEar = (x) => [box("ear", x, 0, ear + 4, height, 3), times(holes, (i) => box("hole", x + (x ? 9 : 5), 10 + i * (height - 26) / (holes - 1), 10, 6, 3))];
  return svg("svg", { class: "chassis", viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": label },
    rackEar(0), rackEar(width - ear - 4), box("case", ear, 0, width - 2 * ear, height, 3), at(ear + 6, 0, children));
}
