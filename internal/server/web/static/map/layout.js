// Where everything goes on the map. A box is a switch, a closed group of switches, or hosts that are drawn together.
import { compareNames, count } from "../dom.js";

export const dot = 11;
const [gap, frameGap] = [4, 22];
// In a row of more boxes than this they stand upright, so that the whole row fits the window and can still be read.
const mostLying = 6;
const sizes = { switch: { lying: [150, 32], upright: [29, 122] }, group: { lying: [170, 46], upright: [28, 156] } };

export const isSwitch = (node) => node.kind === "switch";
export const leafOf = (host) => host.ends.find((end) => isSwitch(end.far.node))?.far.node;
export const worstOf = (things) => ["bad", "warn"].find((tone) => things.some((thing) => thing.tone === tone)) ?? "good";

/** Returns the groups of switches by name, each with its members and their hosts. */
export function groupsOf(fabric) {
  const groups = new Map();
  for (const [name, members] of Map.groupBy(fabric.nodes.filter(isSwitch), (node) => node.group)) {
    groups.set(name, { name, members: members.sort((a, b) => compareNames(a.name, b.name)), hosts: [] });
  }
  for (const node of fabric.nodes) {
    if (!isSwitch(node)) groups.get(leafOf(node)?.group)?.hosts.push(node);
  }
  return groups;
}

function switchBoxes(groups, { open, pinned }) {
  const boxes = [];
  for (const group of groups.values()) {
    const isOpen = open.has(group.name) || group.members.length === 1;
    const [shown, rest] = [true, false].map((wanted) => group.members.filter((node) => (isOpen || pinned.has(node.guid)) === wanted));
    const level = Math.max(...group.members.map((node) => node.level));
    for (const node of shown) {
      boxes.push({ kind: "switch", key: node.guid, group, level: node.level, members: [node] });
    }
    if (rest.length) boxes.push({ kind: "group", key: group.name, group, level, members: rest });
  }
  for (const row of Map.groupBy(boxes, (box) => box.level).values()) {
    for (const box of row) [box.width, box.height] = sizes[box.kind][row.length > mostLying ? "upright" : "lying"];
  }
  return boxes;
}

// Hosts show only under a switch that does: in their rack if they have one, else together under that switch.
function hostBoxes(fabric, boxOf, view) {
  const matters = (node) => node.kind !== "aggregation node" || node.tone !== "good" || node.guid === view.chosen;
  const shown = fabric.nodes.filter((node) => !isSwitch(node) && matters(node) && (!leafOf(node) || boxOf.get(leafOf(node)).kind === "switch"));
  const rackOf = (node) => (node.apart ? undefined : node.rack);
  const together = Map.groupBy(shown, (node) => (rackOf(node) ? `rack ${node.rack}` : `hosts ${leafOf(node)?.guid}`));
  return [...together].map(([key, members]) => {
    const rack = rackOf(members[0]);
    const columns = rack ? Math.max(6, Math.ceil(members.length / 8)) : Math.max(2, Math.floor((boxOf.get(leafOf(members[0]))?.width ?? 0) / dot) - 1);
    const top = rack ? 20 : 4;
    members.sort((a, b) => compareNames(a.name, b.name));
    return { kind: "hosts", key, rack, level: -1, members, columns, top, width: columns * dot + 7, height: top + Math.ceil(members.length / columns) * dot + 3 };
  });
}

/** Returns the boxes that a link joins, if it joins two. */
export function boxesOf(link, boxOf) {
  const [a, b] = [boxOf.get(link.ends[0].node), boxOf.get(link.ends[1].node)];
  if (!a || !b || a === b) return {};
  return a.level > b.level || a.level === b.level && a.key < b.key ? { upper: a, lower: b } : { upper: b, lower: a };
}

function bundlesOf(fabric, boxOf) {
  const bundles = new Map();
  for (const link of fabric.links) {
    const { upper, lower } = boxesOf(link, boxOf);
    if (!upper) continue;
    const key = `${upper.key}|${lower.key}`;
    if (!bundles.has(key)) bundles.set(key, { key, upper, lower, links: [] });
    bundles.get(key).links.push(link);
  }
  return [...bundles.values()];
}

export const centre = (box) => box.x + box.width / 2;
const mean = (numbers) => numbers.reduce((sum, n) => sum + n, 0) / numbers.length;

// A run is the boxes of one group in one row. Each stays as near to its wish as its neighbours allow.
function placeRow(runs, span) {
  const widthOf = (run) => run.boxes.reduce((sum, box) => sum + box.width + run.gap, -run.gap);
  for (const run of runs) {
    // A row of a few switches spreads out, so that their links fan out evenly.
    const spare = runs.length === 1 && run.boxes.length > 1 ? (0.8 * span - run.boxes.length * run.boxes[0].width) / run.boxes.length : 0;
    run.gap = Math.max(gap, Math.min(spare, 60));
    run.width = widthOf(run);
  }
  const blocks = [];
  for (const run of runs) {
    let block = { runs: [run], width: run.width + run.margin, x: run.wish - run.width / 2 };
    while (blocks.length && blocks.at(-1).x + blocks.at(-1).width > block.x) {
      const before = blocks.pop();
      const [m, n] = [before.runs.length, block.runs.length];
      block = { runs: [...before.runs, ...block.runs], width: before.width + block.width, x: (m * before.x + n * (block.x - before.width)) / (m + n) };
    }
    blocks.push(block);
  }
  for (let { runs: joined, x } of blocks) {
    for (const run of joined) {
      run.x = x;
      run.boxes.reduce((left, box) => (box.x = left) + box.width + run.gap, x);
      x += run.width + run.margin;
    }
  }
}

function runsOf(row, neighbours) {
  const runs = [...Map.groupBy(row, (box) => box.group ?? box).values()].map((boxes) => {
    const placed = boxes.flatMap((box) => neighbours.get(box) ?? []).filter((box) => box.x !== undefined);
    const group = boxes[0].group;
    const framed = group?.members.length > 1 && boxes.some((box) => box.kind === "switch");
    return { boxes, group, framed, wish: placed.length ? Math.round(mean(placed.map(centre))) : 0 };
  });
  runs.sort((a, b) => a.wish - b.wish || compareNames(a.group?.name ?? a.boxes[0].key, b.group?.name ?? b.boxes[0].key));
  // Wishes that differ by less than a box say nothing, so names decide.
  if (runs.at(-1).wish - runs[0].wish < 4 * runs[0].boxes[0].width && runs[0].group) {
    const wish = mean(runs.map((run) => run.wish));
    runs.sort((a, b) => compareNames(a.group.name, b.group.name)).forEach((run) => { run.wish = wish; });
  }
  runs.forEach((run, i) => { run.margin = run.framed || runs[i + 1]?.framed ? frameGap : run.group ? 2 * gap : gap; });
  return runs;
}

/** View has the names of the open groups, and the GUIDs of switches that show even if their group is closed. */
export function layOut(fabric, groups, view, aspect) {
  const boxes = switchBoxes(groups, view);
  const boxOf = new Map(boxes.flatMap((box) => box.members.map((node) => [node, box])));
  for (const box of hostBoxes(fabric, boxOf, view)) {
    boxes.push(box);
    for (const node of box.members) boxOf.set(node, box);
  }
  const bundles = bundlesOf(fabric, boxOf);
  const neighbours = new Map(boxes.map((box) => [box, []]));
  for (const { upper, lower } of bundles) {
    neighbours.get(upper).push(lower);
    neighbours.get(lower).push(upper);
  }
  // The leaves go first, and each other row by what it is linked to.
  const rows = [...Map.groupBy(boxes, (box) => box.level)].sort(([a], [b]) => (a < 0) - (b < 0) || a - b);
  const extent = () => [Math.min(...boxes.map((box) => box.x ?? 0)), Math.max(...boxes.map((box) => (box.x ?? 0) + box.width))];
  const frames = [];
  for (const [, row] of rows) {
    const runs = runsOf(row, neighbours);
    placeRow(runs, extent()[1] - extent()[0]);
    frames.push(...runs.filter((run) => run.framed));
  }
  const [left, right] = extent();
  const downward = rows.toSorted(([a], [b]) => b - a);
  const tallest = (row) => Math.max(...row.map((box) => box.height));
  const filled = downward.reduce((sum, [, row]) => sum + tallest(row), 50);
  const between = Math.max(90, Math.min(((right - left) / aspect - filled) / Math.max(downward.filter(([level]) => level >= 0).length - 1, 1), 300));
  let bottom = -between;
  for (const [level, row] of downward) {
    const top = bottom + (level < 0 ? 34 : between);
    for (const box of row) box.y = level < 0 ? top : top + (tallest(row) - box.height) / 2;
    bottom = top + tallest(row);
  }
  return { boxes, boxOf, bundles, frames, bounds: { x: left - 16, y: -40, width: right - left + 32, height: bottom + 56 } };
}

/** Two views with the same key have the same layout. */
export function layoutKey(fabric, { open, pinned, chosen }) {
  const apart = [...pinned].filter((guid) => !open.has(fabric.byGUID.get(guid)?.group));
  return JSON.stringify([[...open], apart.filter(Boolean), fabric.byGUID.get(chosen)?.kind === "aggregation node" && chosen]);
}

/** Returns the box of a node, or of its switch if the node is not shown. */
export const homeOf = ({ boxOf }, node) => boxOf.get(node) ?? boxOf.get(leafOf(node));

export function around(boxes) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width, height } of boxes) {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x + width);
    bottom = Math.max(bottom, y + height);
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** The middle of a box's host, from the corner of the box. */
export const seatOf = (box, i) => [4 + dot * (i % box.columns) + dot / 2, box.top + dot * Math.floor(i / box.columns) + dot / 2];

export function hostAt({ boxes }, { x, y }) {
  const box = boxes.find((each) => each.kind === "hosts" && x >= each.x && x < each.x + each.width);
  return box?.members.find((_, i) => {
    const [dx, dy] = seatOf(box, i);
    return Math.max(Math.abs(box.x + dx - x), Math.abs(box.y + dy - y)) <= dot / 2;
  });
}

export function summaryOf(box) {
  const hosts = box.group.hosts.filter((host) => host.kind === "host" && box.members.includes(leafOf(host))).length;
  return [count(box.members.length, "switch", "switches"), hosts && count(hosts, "host")].filter(Boolean).join(", ");
}
