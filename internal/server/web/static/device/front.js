// The side with the ports.
import { svg } from "../dom.js";
import { at, bayWidth, box, circle, ejectors, enclosure, part, print, slot, times, vents } from "./hardware.js";
import { light } from "./lights.js";

const rowHeight = 23;
const portsLeft = 104;
const portsWidth = bayWidth - portsLeft - 16;

/** A connector: an open socket, a copper plug or an optical adapter. */
export function connector(kind, x, y, width) {
  const middle = x + width / 2;
  return {
    open: () => [svg("path", { class: "socket", d: `M${x} ${y}h${width}l-2 10h${4 - width}z` }), box("tongue", x + 5, y + 4, width - 10, 2, 0)],
    copper: () => [box("plug", x, y - 0.5, width, 11), box("latch", x + 3, y + 2, width - 6, 6, 1), circle("cable", middle, y + 5, 4)],
    optical: () => [box("optical", x, y - 0.5, width, 11), circle("fibre", middle - 4, y + 5, 2.4), circle("fibre", middle + 4, y + 5, 2.4)],
  }[kind]();
}

function drawPort(port, width) {
  const peers = port.lanes.map((lane) => lane.status?.peer?.node).filter(Boolean);
  const label = `Port ${port.label}${port.optical ? ", optical" : ""}: ${port.lanes.map((lane) => lane.light).join(", ")}${peers.length ? `, to ${peers.join(", ")}` : ""}`;
  const margin = Math.min(4, width / 12);
  return part(`port ${port.label}`, label, width, rowHeight, [
    print("small", margin, 8.5, port.number),
    port.lanes.map((lane, i) => light(lane.light, width - margin - 4 - 12 * (port.lanes.length - 1 - i), 5.5)),
    connector(port.optical ? "optical" : peers.length ? "copper" : "open", margin, 11, width - 2 * margin),
  ]);
}

/** Two rows, unless the ports are few and wide, or too many. */
const rowsOf = (ports = []) => (ports.length <= 8 ? 1 : Math.max(2, Math.ceil(ports.length / 22)));
const heightOf = (face) => Math.max(2, rowsOf(face.ports)) * rowHeight + 4;

function drawPorts(face) {
  const rows = rowsOf(face.ports);
  const columns = Math.ceil(face.ports.length / rows);
  const width = Math.min(portsWidth / columns, 75);
  const top = (heightOf(face) - rows * rowHeight) / 2;
  return face.ports.map((port, i) => at(portsLeft + (i % columns) * width, top + Math.floor(i / columns) * rowHeight, drawPort(port, width)));
}

function drawRouter(router, i) {
  const width = portsWidth / 3 - 6;
  const sockets = () => times(4, (n) => [box("socket", 76 + 28 * n, 11, 21, 14, 1), print("small middle", 86.5 + 28 * n, 35, `${router.type === "FCR" ? "FC" : "GE"}${n + 1}`)]);
  return at(portsLeft + i * (width + 6), 5, slot(router, width, 40, sockets, { inset: 8 }));
}

/** Faces are those of front show. */
export function frontView(title, faces) {
  const isModular = faces.some((face) => face.kind !== "switch board");
  let y = isModular ? 34 : 24;
  const slots = faces.map((face) => {
    const height = heightOf(face);
    y += height + 2;
    return at(0, y - height - 2, slot(face, bayWidth, height, () => isModular && ejectors(bayWidth, height), { inset: isModular ? 18 : 10 }),
      face.ports && drawPorts(face), face.routers?.map(drawRouter));
  });
  return enclosure("Front", y + (isModular ? 22 : 4), print("brand", 8, isModular ? 22 : 17, title),
    isModular ? [vents(300, 10, 414, 14), vents(6, y + 5, 708, 10)] : title.length < 44 && vents(480, 7, 234, 10), slots);
}
