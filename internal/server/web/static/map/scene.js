// Which pieces make up the picture. A small fabric is drawn whole. Of a large one only what is in view is drawn, and only so much of that.
import { svg } from "../dom.js";
import { blocksOf, drawBlock, rowsOf } from "./blocks.js";
import { drawBox, drawBundle, drawFrame, drawFrameTitle, drawHosts, drawPath, lookOf } from "./draw.js";
import { around, homeOf, hostAt } from "./layout.js";
import { bundleAt, choose, crosses, drawStrands, endsWithin, strandOf, thinnings } from "./strands.js";

/** @import {Area, Box, Bundle, Fabric, FabricNode, Layout, Piece, Sight, View} from "./types.js" */
/** @import {Strand} from "./strands.js" */
/** @typedef {{pick: (key: string) => void, toggle: (name: string) => void, approach: (area: Area) => void}} Actions */

// Up to so many in a layout have elements of their own. Past that, only those that stand out do, if they are few.
const most = { boxes: 240, hosts: 700, bundles: 800, standingOut: 80 };
// So many lines are drawn: of healthy cables with both ends in view (close and far) and with one, and of cables in trouble.
const mostLines = { within: 700, far: 450, leaving: 200, troubled: 400 };
// Boxes are drawn a little beyond the view, so that the Tab key finds the next.
const margin = 80;

/** @type {(a: Area, b: Area) => boolean} */
const near = (a, b) => a.x < b.x + b.width + margin && b.x < a.x + a.width + margin && a.y < b.y + b.height + margin && b.y < a.y + a.height + margin;

/** @param {Strand} strand */
const urgency = ({ look }) => ["warn", "bad"].indexOf(look) + 1;

/**
 * Works out what holds for a layout in one colouring, whatever is chosen and wherever the camera is.
 * @param {Layout} layout
 * @param {string} colour
 */
export function survey(layout, colour) {
  const large = layout.boxes.length > most.boxes;
  const strands = layout.bundles.map((bundle) => strandOf(bundle, lookOf(bundle, colour))).sort((a, b) => urgency(a) - urgency(b));
  const rows = large ? rowsOf(layout.boxes, colour) : [];
  const crowded = large || strands.length > most.bundles;
  return {
    layout, colour, large, crowded, strands, rows,
    healthy: thinnings(crowded ? strands.filter((strand) => !urgency(strand)) : []),
    troubled: thinnings(strands.filter(urgency)),
    // Row by row, or the Tab key would leave a row before its end came into view.
    boxes: large ? rows.flat().map((tile) => tile.box) : layout.boxes,
    hosts: layout.boxes.flatMap((box) => (box.kind === "hosts" ? box.members : [])),
    frames: layout.frames.map((frame) => ({ frame, area: around(frame.boxes) })),
  };
}

/**
 * @param {ReturnType<typeof survey>} surveyed
 * @param {Fabric} fabric
 * @param {View} view
 * @param {Actions} actions
 */
export function sceneOf({ layout, large, crowded, strands, healthy, troubled, rows, boxes, hosts, frames }, fabric, view, { pick, toggle, approach }) {
  const guids = new Set([...view.lit, ...view.onPath, view.chosen ?? ""]);
  /** @type {Set<Box>} */
  const marked = new Set([...guids].flatMap((guid) => (fabric.byGUID.has(guid) && homeOf(layout, fabric.byGUID.get(guid))) || []));
  const chosen = strands.filter(({ bundle }) => bundle.key === view.chosen || bundle.upper.key === view.chosen || bundle.lower.key === view.chosen);
  const allTroubled = troubled[troubled.length - 1];
  const fewTroubled = allTroubled.length <= most.standingOut;
  const single = crowded ? [...new Set([...chosen.slice(0, most.bundles), ...fewTroubled ? allTroubled : []])] : strands;
  const standingOut = hosts.filter((node) => node.tone !== "good" || guids.has(node.guid));
  /** @type {Set<FabricNode>} */
  const singleHosts = new Set(hosts.length <= most.hosts ? hosts : standingOut.length <= most.standingOut ? standingOut : standingOut.filter((node) => node.guid === view.chosen));
  /** @type {Strand[]} */
  let lines = [];

  /** @param {Sight} sight */
  function chooseLines({ area, far }) {
    if (!crowded) return [];
    return [
      choose(healthy, far ? mostLines.far : mostLines.within, (strand) => endsWithin(strand, area) === 2 && crosses(strand, area)),
      choose(healthy, mostLines.leaving, (strand) => endsWithin(strand, area) === 1 && crosses(strand, area)),
      choose(troubled, mostLines.troubled, (strand) => !fewTroubled && crosses(strand, area)),
    ];
  }

  /** @type {(sight: Sight) => Piece[]} */
  const blocks = (sight) => rows.flatMap((row) => blocksOf(row, sight.scale))
    .filter((tiles) => near(around(tiles.map((tile) => tile.box)), sight.area))
    .map((tiles) => [`block ${tiles[0].box.key}`, () => drawBlock(tiles, marked, sight, approach)]);

  /** @type {(box: Box) => Piece} */
  const boxPiece = (box) => [`${box.kind} ${box.key}`, () => (box.kind === "hosts" ? drawHosts(box, view, pick, singleHosts) : drawBox(box, view, marked.has(box), pick, toggle))];

  return {
    linesClass: `bundles${view.path ? " faint" : ""}${crowded || strands.length > 600 ? " dense" : ""}`,
    /**
     * @param {Sight} sight
     * @returns {{ground: Piece[], lines: Piece[], top: Piece[], note: string}}
     */
    pieces(sight) {
      const { area, stretch, far } = sight;
      const seen = (/** @type {Area} */ thing) => !large || near(thing, area);
      const framed = far ? [] : frames.filter((each) => seen(each.area));
      const choices = chooseLines(sight);
      lines = choices.flatMap((choice) => choice.strands);
      const { path } = view;
      const thinned = choices.findLastIndex((choice) => !choice.whole);
      return {
        ground: framed.map(({ frame, area: within }) => [frame.group.name, () => drawFrame(within)]),
        lines: [
          [crowded ? `strands ${Object.values(area)}` : "strands", () => drawStrands(lines, sight)],
          ...single.filter((strand) => !crowded || crosses(strand, area))
            .map(({ bundle }) => /** @type {Piece} */ ([bundle.key, () => drawBundle(bundle, view, pick, stretch)])),
        ],
        top: [
          ["path", () => svg("g", null, path && [drawPath(path.back, "back", layout, stretch), drawPath(path.forward, "forward", layout, stretch)])],
          ...framed.filter(({ frame }) => frame.boxes.every((box) => box.kind === "switch"))
            .map(({ frame, area: within }) => /** @type {Piece} */ ([`frame ${frame.group.name}`, () => drawFrameTitle(frame.group, within, toggle)])),
          ...far ? blocks(sight) : boxes.filter(seen).map(boxPiece),
        ],
        note: thinned < 0 ? "" : `Not every ${thinned < 2 ? "healthy " : ""}cable is drawn. Choose a switch to see all of its own.`,
      };
    },
    /**
     * Returns the host or bundle at a point of the layout, for those that have no element of their own.
     * @param {{x: number, y: number}} point
     * @param {Sight} sight
     * @returns {{host?: FabricNode, bundle?: Bundle}}
     */
    at: (point, sight) => (sight.far ? {} : { host: hostAt(layout, point), bundle: bundleAt(lines, point, sight) }),
  };
}
