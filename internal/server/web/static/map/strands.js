// The cables of a large fabric: a bounded choice of those in view, with one element for all that look alike.
import { svg } from "../dom.js";
import { curve } from "./draw.js";
import { centre } from "./layout.js";

/** @import {Area, Bundle, Sight} from "./types.js" */
/** @typedef {{bundle: Bundle, look: string, from: number, to: number, top: number, bottom: number}} Strand */

// So many lines are never too many. Each look between two rows has its share, so that rare ones are all drawn.
const fewest = 400;

/**
 * @param {Bundle} bundle
 * @param {string} look
 * @returns {Strand}
 */
export function strandOf(bundle, look) {
  const { upper, lower } = bundle;
  const [from, to] = [centre(upper), centre(lower)];
  const top = upper.level === lower.level ? upper.y - 15 - Math.abs(from - to) / 16 : upper.y + upper.height;
  return { bundle, look, from, to, top, bottom: lower.y };
}

/**
 * Returns ever shorter lists, the shortest first. In each, one strand stands for all of its look that begin and end near it.
 * They do not depend on the camera, so that lines do not flicker as it moves.
 * @param {Strand[]} strands
 */
export function thinnings(strands) {
  const lists = [strands];
  const kinds = [...Map.groupBy(strands, ({ look, bundle }) => `${look} ${bundle.upper.level} ${bundle.lower.level}`).values()];
  const share = Math.max(fewest / kinds.length, 1);
  for (let cell = 64; cell < 2 ** 22 && lists[0].length > fewest; cell *= 2) {
    kinds.forEach((alike, i) => {
      if (alike.length <= share) return;
      const cells = Map.groupBy(alike, ({ from, to }) => Math.floor(from / cell) * 2 ** 16 + Math.floor(to / cell));
      // Always the first would make a few switches seem to have all the cables.
      kinds[i] = [...cells.values()].map((near, n) => near[(n * 7 + (n >> 3)) % near.length]);
    });
    lists.unshift(kinds.flat());
  }
  return lists;
}

/** @type {(strand: Strand, area: Area) => boolean} */
export const crosses = ({ from, to, top, bottom }, { x, y, width, height }) =>
  bottom >= y && top <= y + height && Math.max(from, to) >= x && Math.min(from, to) <= x + width;

/** @type {(strand: Strand, area: Area) => number} */
export const endsWithin = ({ from, to }, { x, width }) => Number(from >= x && from <= x + width) + Number(to >= x && to <= x + width);

/**
 * Returns the wanted strands of the longest list that has few enough, and whether that is all of them.
 * @param {Strand[][]} lists from thinnings
 * @param {number} most
 * @param {(strand: Strand) => boolean} wanted
 */
export function choose(lists, most, wanted) {
  let strands = lists[0].filter(wanted);
  for (const list of lists.slice(1)) {
    const more = list.filter(wanted);
    if (more.length > most) return { strands, whole: false };
    strands = more;
  }
  return { strands, whole: true };
}

/**
 * @param {Strand[]} strands
 * @param {Sight} sight
 */
export function drawStrands(strands, { stretch }) {
  return svg("g", null, [...Map.groupBy(strands, (strand) => strand.look)].sort(([a], [b]) => Number(a === "bad") - Number(b === "bad") || a.localeCompare(b))
    .map(([look, alike]) => svg("path", { class: `strands ${look}`, d: alike.map(({ bundle }) => curve(bundle, stretch)).join("") })));
}

/**
 * Returns the bundle that passes within three pixels of a point of the layout, in a sight that is not far.
 * @param {Strand[]} strands
 * @param {{x: number, y: number}} point
 * @param {Sight} sight
 */
export function bundleAt(strands, { x, y }, { scale }) {
  const reach = 3 / scale;
  return strands.findLast(({ bundle, from, to, top, bottom }) => {
    const [width, height] = [to - from, bottom - top];
    if (y < top - reach || y > bottom) return false;
    if (bundle.upper.level !== bundle.lower.level) return Math.abs((x - from) * height - (y - top) * width) < reach * Math.hypot(width, height);
    const along = (x - from) / width;
    return Math.abs(bottom - 4 * height * along * (1 - along) - y) < reach;
  })?.bundle;
}
