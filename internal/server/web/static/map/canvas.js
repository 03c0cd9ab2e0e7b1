// The map's picture: what is where, what the camera sees of it, and its drawing.
import { refill, svg } from "../dom.js";
import { camera } from "./camera.js";
import { draw } from "./draw.js";
import { layOut } from "./layout.js";

/** @typedef {{guid: string}} FabricNode */
/** @typedef {{x: number, y: number, width: number, height: number}} Area */

/**
 * @param {(key: string) => void} pick gets the key of a node or bundle
 * @param {(name: string) => void} toggle gets the name of a group
 */
export function mapCanvas(pick, toggle) {
  const element = svg("svg", { class: "map", tabindex: 0, role: "group", "aria-label": "Map of the fabric" });
  const lens = camera(element);
  /** @type {ReturnType<typeof layOut>} */
  let layout;

  return {
    element,
    zoom: lens.zoom,
    fit: lens.fit,
    /**
     * Call it after any change. It returns the layout.
     * @param {object} fabric
     * @param {Map<string, object>} groups
     * @param {object} view
     */
    show(fabric, groups, view) {
      layout = layOut(fabric, groups, view, element.clientWidth / element.clientHeight || 1); // a page that was left has no size
      refill(element, draw(layout, view, pick, toggle));
      lens.frame(layout.bounds);
      return layout;
    },
    /**
     * Brings nodes into view, as close as is needed to read them if they then all fit.
     * @param {FabricNode[]} nodes
     */
    frame(nodes) {
      if (nodes.length === 1 && layout.boxOf.has(nodes[0])) lens.approach(layout.boxOf.get(nodes[0]));
      else lens.fit();
    },
  };
}
