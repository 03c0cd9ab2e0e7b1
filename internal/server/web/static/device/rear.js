// The side with the fabric boards, management, fans and supplies.
import { svg } from "../dom.js";
import { at, bayWidth, box, circle, ejectors, enclosure, jack, print, screw, serialPort, slot, times, vents } from "./hardware.js";
import { light } from "./lights.js";

function fan(x, y, radius) {
  const blade = (i) => svg("path", { class: "blade", d: "M0 0C3-3 3-7 1.5-9.2Q-1.5-9.6-3.8-8.4C-1-6 0-3 0 0", transform: `scale(${radius / 10}) rotate(${i * 360 / 7})` });
  return at(x, y, circle("hole", 0, 0, radius), times(7, blade), [1, 0.75, 0.5].map((share) => circle("guard", 0, 0, radius * share)), circle("handle", 0, 0, radius / 4));
}

const mainsInlet = (x, y) =>
  at(x, y, svg("path", { class: "socket", d: "M0 0h32v15l-7 7h-18l-7-7z" }), times(3, (i) => box("pin", 8 + 7 * i, i === 1 ? 10 : 6, 2, 7, 0)));

/** What is on each kind's faceplate, beside its name. */
const faceplates = {
  "fabric board": (module, width, height) => [ejectors(width, height), vents(110, 12, width - 140, height - 24)],
  "management board": (module, width, height) => [ejectors(width, height),
    light(module.state === "ok" && module.active ? "active" : "standby", 96, height / 2),
    print("small", 105, height / 2 + 3, module.state !== "ok" ? "OFF" : module.active ? "ACTIVE" : "STANDBY"),
    module.hasSockets ? [serialPort(width - 106, 14), jack(width - 50, 14, "ETH")] : vents(164, 12, width - 186, height - 24)],
  controller: (module, width, height) => [ejectors(width, height), times(2, (i) => [serialPort(130 + 130 * i, 8), jack(186 + 130 * i, 8, `ETH${i + 1}`)]), vents(400, 12, width - 430, height - 24)],
  "fan unit"(module, width, height) {
    const fans = module.type === "sFU-4" ? 4 : 8;
    const pitch = (width - 130) / fans;
    return [ejectors(width, height), times(fans, (i) => fan(106 + pitch * (i + 0.5), height / 2, Math.min(pitch, height) / 2 - 5))];
  },
  "power supply"(module, width, height) {
    const isFanless = height < 70;
    return [screw(width - 7, 7), isFanless
      ? [mainsInlet(64, 16), vents(108, 12, width - 124, height - 24)]
      : [mainsInlet(10, 44), fan(width - 44, 41, 30), box("handle", 14, height - 15, width - 28, 7, 3.5)]];
  },
};

/** Each row is [height, modules side by side]. */
function rowsOf(modules) {
  const of = (kind) => modules.filter((module) => module.kind === kind);
  const [boards, fans, managers, supplies] = ["fabric board", "fan unit", "management board", "power supply"].map(of);
  if (boards.length === 0) return [[54, [...managers.map((module) => ({ ...module, hasSockets: true })), ...supplies]]];
  const isTall = fans.length > 1;
  const alone = (height) => (module) => [height, [module]];
  return [
    ...fans.slice(0, 1).map(alone(isTall ? 92 : 76)), ...boards.map(alone(isTall ? 66 : 38)), ...fans.slice(1).map(alone(110)),
    [46, managers], ...of("controller").map(alone(42)), [92, supplies],
  ].filter(([, row]) => row.length);
}

export function rearView(modules) {
  let y = 6;
  const slots = rowsOf(modules).map(([height, row]) => {
    const shareOf = (module) => (module.hasSockets ? 2 : 1);
    const unit = (bayWidth + 3) / row.reduce((sum, module) => sum + shareOf(module), 0);
    let x = 0;
    y += height + 3;
    return row.map((module) => {
      const width = unit * shareOf(module) - 3;
      x += width + 3;
      const draw = () => faceplates[module.kind](module, width, height);
      return at(x - width - 3, y - height - 3, slot(module, width, height, draw, { inset: module.kind === "power supply" ? 10 : 18 }));
    });
  });
  return enclosure("Rear", y + 3, slots);
}
