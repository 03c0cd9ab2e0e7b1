// A large fabric from afar: neighbours in a row are one block, with a stripe wherever one of them is down, in trouble or lit.
import { count, pressable, signs, svg } from "../dom.js";
import { clip, loadClass } from "./draw.js";
import { around, leafOf, worstOf } from "./layout.js";

/** @import {Area, Box, Sight, Tone} from "./types.js" */
/** @typedef {{box: Box, name: string, tone: Tone, load: string}} Tile a box, with what a block needs to know of it */

// In pixels. A block ends with its group, if it is then wide enough.
const [narrowest, widest] = [11, 200];

/**
 * @param {Box[]} boxes
 * @param {string} colour
 * @returns {Tile[][]} each row from left to right
 */
export function rowsOf(boxes, colour) {
  const tiles = boxes.toSorted((a, b) => b.level - a.level || a.x - b.x).map((box) => ({
    box,
    name: box.group?.name ?? box.rack ?? leafOf(box.members[0])?.group ?? "",
    tone: /** @type {Tone} */ (worstOf(box.members)),
    load: colour === "load" ? loadClass(box.members.flatMap((node) => node.ends.map((end) => end.link))) : "",
  }));
  return [...Map.groupBy(tiles, (tile) => tile.box.level).values()];
}

/**
 * @param {Tile[]} row
 * @param {number} scale
 */
export function blocksOf(row, scale) {
  /** @type {Tile[][]} */
  const blocks = [];
  row.forEach((tile, i) => {
    const block = blocks.at(-1);
    const width = block ? (tile.box.x - block[0].box.x) * scale : 0;
    if (!block || width > (tile.name === row[i - 1].name ? widest : narrowest)) blocks.push([tile]);
    else block.push(tile);
  });
  return blocks;
}

/**
 * @param {Tile[]} tiles
 * @param {Set<Box>} marked the boxes with something chosen, lit or on the path
 * @param {Sight} sight
 * @param {(area: Area) => void} approach
 */
export function drawBlock(tiles, marked, { stretch }, approach) {
  const area = around(tiles.map((tile) => tile.box));
  const [width, height] = [Math.max(area.width * stretch.x - 1, 3), area.height * stretch.y];
  const [first, last] = [tiles[0], tiles[tiles.length - 1]];
  const ofHosts = first.box.kind === "hosts";
  const members = tiles.flatMap((tile) => tile.box.members);
  const name = first.name === last.name ? first.name : `${first.name} to ${last.name}`;
  const tally = (/** @type {Tone} */ tone) => members.filter((node) => node.tone === tone).length;
  const [tone, lit] = [/** @type {Tone} */ (worstOf(tiles)), tiles.filter((tile) => marked.has(tile.box))];
  const size = ofHosts ? count(members.length, "adapter") : count(members.length, "switch", "switches");
  const label = [name ? `${name}: ${size}` : size, tally("bad") && `${tally("bad")} absent`, tally("warn") && `${tally("warn")} with link trouble`].filter(Boolean).join(", ");
  const load = tiles.reduce((most, tile) => (tile.load > most ? tile.load : most), "");
  /** @type {(look: string, some: Tile[], top: number, bottom: number) => Element | false} */
  const stripes = (look, some, top, bottom) => some.length > 0 && svg("path", {
    class: `stripes ${look}`,
    d: some.map(({ box }) => `M${((box.x - area.x) * stretch.x).toFixed(1)} ${top}h${Math.max(box.width * stretch.x, 2.5).toFixed(1)}V${bottom}h-${Math.max(box.width * stretch.x, 2.5).toFixed(1)}z`).join(""),
  });
  const room = Math.floor(Math.max(width, height) / 5.6);
  return svg("g", {
    class: ["block", ofHosts && "of-hosts", load || (ofHosts ? "good" : tone), lit.length > 0 && "chosen"].filter(Boolean).join(" "),
    transform: `translate(${area.x * stretch.x} ${area.y * stretch.y})`, ...pressable(first.box.key, label, () => approach(area)),
  },
  svg("title", null, label), svg("rect", { width, height, rx: 2 }),
  ["warn", "bad"].map((each) => stripes(each, tiles.filter((tile) => tile.tone === each), 0, height)),
  stripes("lit", lit, height, height + 5),
  !ofHosts && room > 3 && width >= narrowest - 2 && svg("text", { transform: `translate(${width / 2} ${height / 2})${height > width ? " rotate(-90)" : ""}`, y: 3.5 }, clip(name, room)),
  tone !== "good" && svg("text", { class: `sign ${tone}`, x: width / 2, y: -2 }, signs[tone]));
}
