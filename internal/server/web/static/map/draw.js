// The map as SVG. State shows by sign and dash, and load by width, as well as by colour.
import { count, pressable, signs, svg } from "../dom.js";
import { nodeState } from "../fabric.js";
import { dot, summaryOf, worstOf } from "./layout.js";

export const loadSteps = [0.001, 0.25, 0.5, 0.8];

const loadClass = (links) => `load${loadSteps.filter((step) => links.some((link) => link.load >= step)).length}`;
const linksOf = (nodes) => nodes.flatMap((node) => node.ends.map((end) => end.link));
const clip = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

// Of "MF0;name:MODEL/U1" only the name tells switches apart. Other names tend to differ at their ends.
function shortName(name) {
  const short = name.replace(/^MF0;([^:]+):[^/]*(?:\/U1$)?/, "$1");
  return short.length > 16 ? `…${short.slice(-15)}` : short;
}

function curve({ upper, lower }) {
  const [x1, x2] = [upper, lower].map((box) => Math.round(box.x + box.width / 2));
  if (upper.level === lower.level) return `M${x1} ${upper.y}Q${(x1 + x2) / 2} ${upper.y - 30 - Math.abs(x1 - x2) / 8} ${x2} ${lower.y}`;
  return `M${x1} ${upper.y + upper.height}L${x2} ${lower.y}`;
}

function drawBundle(bundle, view, pick) {
  const { links, upper, lower } = bundle;
  const chosen = [bundle.key, upper.key, lower.key].includes(view.chosen);
  const down = links.filter((link) => link.state === "down").length;
  const state = down > 0 && down < links.length ? "warn" : worstOf(links);
  const look = view.colour === "load" && down < links.length ? loadClass(links) : state;
  return svg("g", { class: `bundle ${look}${chosen ? " chosen" : ""}${links.length > 16 ? " thick" : ""}`, "data-key": bundle.key, onclick: () => pick(bundle.key) },
    svg("title", null, count(links.length, "link"), down > 0 && `, ${down} down`),
    svg("path", { class: "target", d: curve(bundle) }), svg("path", { d: curve(bundle) }));
}

function drawHosts(box, view, pick) {
  return svg("g", { class: "hosts", transform: `translate(${box.x} ${box.y})` },
    svg("rect", { class: box.rack ? "rack" : "tray", width: box.width, height: box.height, rx: 4 }),
    box.rack && svg("text", { x: box.width / 2, y: 13 }, svg("title", null, `Rack ${box.rack}`), clip(box.rack, Math.floor(box.width / 6.5))),
    box.members.map((node, i) => {
      const [x, y] = [4 + dot * (i % box.columns) + dot / 2, box.top + dot * Math.floor(i / box.columns) + dot / 2];
      const look = view.colour === "load" && node.present ? loadClass(linksOf([node])) : node.tone;
      const shape = { bad: "m-4-4 8 8m0-8-8 8", warn: "m0-4.5 4.5 8.5h-9z" }[look] ?? (node.kind === "host" ? "m-4-4h8v8h-8z" : "m0-4 4 4-4 4-4-4z");
      const marked = view.lit.has(node.guid) || view.onPath.has(node.guid);
      return svg("g", { class: `host ${look}${marked ? " chosen" : ""}`, "data-key": node.guid, onclick: () => pick(node.guid) },
        svg("title", null, `${node.name}: ${nodeState(node)}`), svg("circle", { cx: x, cy: y, r: marked ? 8 : 5.5 }), svg("path", { d: `M${x} ${y}${shape}` }));
    }));
}

function drawBox(box, view, pick, toggle) {
  const isGroup = box.kind === "group";
  const tone = isGroup && worstOf(box.members) === "bad" && box.members.some((node) => node.present) ? "warn" : worstOf(box.members);
  const name = isGroup ? box.group.name : box.members[0].name;
  const [upright, title] = [box.height > box.width, name.replace(/ boards$/, "")];
  const lines = !isGroup ? [shortName(name)] : upright ? [`${shortName(title)} (${box.members.length})`] : [clip(title, 20), summaryOf(box)];
  const middle = `translate(${box.width / 2} ${box.height / 2})${upright ? " rotate(-90)" : ""}`;
  const label = `${name}: ${isGroup ? summaryOf(box) : nodeState(box.members[0])}`;
  const marks = [box.kind, tone, view.colour === "load" && loadClass(linksOf(box.members)), (view.chosen === box.key || view.lit.has(box.key)) && "chosen", view.onPath.has(box.key) && "on-path"];
  return svg("g", { class: `box ${marks.filter(Boolean).join(" ")}`, transform: `translate(${box.x} ${box.y})`, ...pressable(box.key, label, () => (isGroup ? toggle : pick)(box.key)) },
    svg("title", null, label),
    isGroup && svg("rect", { x: 3, y: -3, width: box.width, height: box.height, rx: 6 }),
    svg("rect", { width: box.width, height: box.height, rx: 6 }),
    lines.map((line, i) => svg("text", { transform: middle, y: 4.5 + 13.5 * (i - (lines.length - 1) / 2), class: isGroup && i > 0 && "minor" }, line)),
    tone !== "good" && svg("text", { class: "sign", x: box.width, y: 3 }, signs[tone]));
}

function drawFrame({ group, boxes, x, width }, toggle) {
  const [top, bottom] = [Math.min(...boxes.map((box) => box.y)), Math.max(...boxes.map((box) => box.y + box.height))];
  const isOpen = boxes.every((box) => box.kind === "switch");
  return {
    ground: svg("rect", { class: "frame", x: x - 7, y: top - 24, width: width + 15, height: bottom - top + 32, rx: 8 }),
    title: isOpen && svg("text", { class: "frame-title", x, y: top - 9, ...pressable(group.name, `Close ${group.name}`, () => toggle(group.name)) }, `− ${group.name}`),
  };
}

function drawPath(hops, direction, layout) {
  const bundles = hops.map((link) => layout.bundles.find((bundle) => bundle.links.includes(link))).filter(Boolean);
  return svg("path", { class: `route ${direction}`, d: bundles.map(curve).join("") });
}

/** Pick gets the key of a node or bundle, and toggle the name of a group. */
export function draw(layout, view, pick, toggle) {
  const urgency = (bundle) => ["good", "warn", "bad"].indexOf(worstOf(bundle.links));
  const frames = layout.frames.map((frame) => drawFrame(frame, toggle));
  return [
    frames.map((frame) => frame.ground),
    svg("g", { class: `bundles${view.path ? " faint" : ""}${layout.bundles.length > 600 ? " dense" : ""}` },
      layout.bundles.toSorted((a, b) => urgency(a) - urgency(b)).map((bundle) => drawBundle(bundle, view, pick))),
    view.path && [drawPath(view.path.back, "back", layout), drawPath(view.path.forward, "forward", layout)],
    frames.map((frame) => frame.title),
    layout.boxes.map((box) => (box.kind === "hosts" ? drawHosts(box, view, pick) : drawBox(box, view, pick, toggle))),
  ];
}
