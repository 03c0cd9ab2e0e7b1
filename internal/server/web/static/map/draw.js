// The map's pieces as SVG. State shows by sign and dash, and load by width, as well as by colour.
import { count, pressable, signs, svg } from "../dom.js";
import { nodeState } from "../fabric.js";
import { boxesOf, centre, seatOf, summaryOf, worstOf } from "./layout.js";

export const loadSteps = [0.001, 0.25, 0.5, 0.8];

export const loadClass = (links) => `load${loadSteps.filter((step) => links.some((link) => link.load >= step)).length}`;
const linksOf = (nodes) => nodes.flatMap((node) => node.ends.map((end) => end.link));
export const clip = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

// Of "MF0;name:MODEL/U1" only the name tells switches apart. Other names tend to differ at their ends.
function shortName(name) {
  const short = name.replace(/^MF0;([^:]+):[^/]*(?:\/U1$)?/, "$1");
  return short.length > 16 ? `…${short.slice(-15)}` : short;
}

export function curve({ upper, lower }, stretch) {
  const [x1, x2] = [Math.round(centre(upper) * stretch.x), Math.round(centre(lower) * stretch.x)];
  const [y1, y2] = [Math.round(upper.y * stretch.y), Math.round(lower.y * stretch.y)];
  if (upper.level === lower.level) return `M${x1} ${y1}Q${(x1 + x2) / 2} ${y1 - 30 * stretch.y - Math.abs(x1 - x2) / 8} ${x2} ${y2}`;
  return `M${x1} ${y1 + Math.round(upper.height * stretch.y)}L${x2} ${y2}`;
}

const downOf = (links) => links.reduce((sum, link) => sum + (link.state === "down"), 0);

export function lookOf({ links }, colour) {
  const down = downOf(links);
  if (down > 0 && down < links.length) return "warn";
  return colour === "load" && down === 0 ? loadClass(links) : worstOf(links);
}

export function drawBundle(bundle, view, pick, stretch) {
  const { key, links, upper, lower } = bundle;
  const chosen = [key, upper.key, lower.key].includes(view.chosen);
  const [down, look, d] = [downOf(links), lookOf(bundle, view.colour), curve(bundle, stretch)];
  return svg("g", { class: `bundle ${look}${chosen ? " chosen" : ""}${links.length > 16 ? " thick" : ""}`, "data-key": key, onclick: () => pick(key) },
    svg("title", null, count(links.length, "link"), down > 0 && `, ${down} down`),
    svg("path", { class: "target", d }), svg("path", { d }));
}

export const hostTitle = (node) => `${node.name}: ${nodeState(node)}`;

/** The hosts of the set single get elements of their own. The others share one for each look. */
export function drawHosts(box, view, pick, single) {
  const seats = box.members.map((node, i) => {
    const [x, y] = seatOf(box, i);
    const look = view.colour === "load" && node.present ? loadClass(linksOf([node])) : node.tone;
    const shape = { bad: "m-4-4 8 8m0-8-8 8", warn: "m0-4.5 4.5 8.5h-9z" }[look] ?? (node.kind === "host" ? "m-4-4h8v8h-8z" : "m0-4 4 4-4 4-4-4z");
    return { node, x, y, look, d: `M${x} ${y}${shape}`, marked: view.lit.has(node.guid) || view.onPath.has(node.guid) || view.chosen === node.guid };
  });
  const shared = seats.filter(({ node }) => !single.has(node));
  const halos = shared.filter((seat) => seat.marked).map(({ x, y }) => `M${x - 5.5} ${y - 5.5}h11v11h-11z`).join("");
  return svg("g", { class: "hosts", transform: `translate(${box.x} ${box.y})` },
    svg("rect", { class: box.rack ? "rack" : "tray", width: box.width, height: box.height, rx: 4 }),
    box.rack && svg("text", { x: box.width / 2, y: 13 }, svg("title", null, `Rack ${box.rack}`), clip(box.rack, Math.floor(box.width / 6.5))),
    halos !== "" && svg("path", { class: "halos", d: halos }),
    [...Map.groupBy(shared, (seat) => seat.look)].map(([look, alike]) => svg("path", { class: `seats ${look}`, d: alike.map((seat) => seat.d).join("") })),
    seats.filter(({ node }) => single.has(node)).map(({ node, x, y, look, d, marked }) =>
      svg("g", { class: `host ${look}${marked ? " chosen" : ""}`, "data-key": node.guid, onclick: () => pick(node.guid) },
        svg("title", null, hostTitle(node)), svg("circle", { cx: x, cy: y, r: marked ? 8 : 5.5 }), svg("path", { d }))));
}

/** A box is marked if it has something that is chosen, lit or on the path, even if that is not shown. */
export function drawBox(box, view, marked, pick, toggle) {
  const isGroup = box.kind === "group";
  const tone = isGroup && worstOf(box.members) === "bad" && box.members.some((node) => node.present) ? "warn" : worstOf(box.members);
  const name = isGroup ? box.group.name : box.members[0].name;
  const [upright, title] = [box.height > box.width, name.replace(/ boards$/, "")];
  const lines = !isGroup ? [shortName(name)] : upright ? [`${shortName(title)} (${box.members.length})`] : [clip(title, 20), summaryOf(box)];
  const middle = `translate(${box.width / 2} ${box.height / 2})${upright ? " rotate(-90)" : ""}`;
  const label = `${name}: ${isGroup ? summaryOf(box) : nodeState(box.members[0])}`;
  const marks = [box.kind, tone, view.colour === "load" && loadClass(linksOf(box.members)), (view.chosen === box.key || view.lit.has(box.key) || marked && !view.onPath.has(box.key)) && "chosen", view.onPath.has(box.key) && "on-path"];
  return svg("g", { class: `box ${marks.filter(Boolean).join(" ")}`, transform: `translate(${box.x} ${box.y})`, ...pressable(box.key, label, () => (isGroup ? toggle : pick)(box.key)) },
    svg("title", null, label),
    isGroup && svg("rect", { x: 3, y: -3, width: box.width, height: box.height, rx: 6 }),
    svg("rect", { width: box.width, height: box.height, rx: 6 }),
    lines.map((line, i) => svg("text", { transform: middle, y: 4.5 + 13.5 * (i - (lines.length - 1) / 2), class: isGroup && i > 0 && "minor" }, line)),
    tone !== "good" && svg("text", { class: "sign", x: box.width, y: 3 }, signs[tone]));
}

export const drawFrame = ({ x, y, width, height }) => svg("rect", { class: "frame", x: x - 7, y: y - 24, width: width + 15, height: height + 32, rx: 8 });

export const drawFrameTitle = ({ name }, { x, y }, toggle) =>
  svg("text", { class: "frame-title", x, y: y - 9, ...pressable(name, `Close ${name}`, () => toggle(name)) }, `− ${name}`);

export function drawPath(hops, direction, layout, stretch) {
  const joined = hops.map((link) => boxesOf(link, layout.boxOf)).filter(({ upper }) => upper);
  return svg("path", { class: `route ${direction}`, d: joined.map((boxes) => curve(boxes, stretch)).join("") });
}
