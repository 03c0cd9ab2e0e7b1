// The map's picture: what is where, what the camera sees of it, and its drawing.
import { count, svg } from "../dom.js";
import { camera } from "./camera.js";
import { hostTitle } from "./draw.js";
import { layer } from "./layer.js";
import { around, homeOf, layOut, layoutKey } from "./layout.js";
import { sceneOf, survey } from "./scene.js";

/** @import {Fabric, FabricNode, Group, Layout, Sight, View} from "./types.js" */

/**
 * @param {(key: string) => void} pick gets the key of a node or bundle
 * @param {(name: string) => void} toggle gets the name of a group
 */
export function mapCanvas(pick, toggle) {
  const [ground, lines, top] = [layer(), layer(), layer()];
  const [hint, note] = [svg("title"), svg("text", { class: "note", x: 4, y: -6 })];
  /** @type {SVGSVGElement} */
  const element = svg("svg", { class: "map", tabindex: 0, role: "group", "aria-label": "Map of the fabric" }, hint, ground.element, lines.element, top.element, note);
  const lens = camera(element, draw);
  /** @type {{fabric: Fabric, key: string, layout: Layout} | undefined} */
  let laid;
  /** @type {ReturnType<typeof survey> | undefined} */
  let surveyed;
  /** @type {ReturnType<typeof sceneOf> | undefined} */
  let scene;
  let shows = 0;
  let refocusing = false;

  /** @param {Sight} sight */
  function draw(sight) {
    if (!scene) return;
    const focused = element.querySelector(":focus")?.getAttribute("data-key");
    const { area, stretch, scale } = sight;
    const [pieces, edition] = [scene.pieces(sight), `${shows} ${stretch.x} ${stretch.y}`];
    ground.show(pieces.ground, edition);
    lines.show(pieces.lines, edition);
    top.show(pieces.top, edition);
    if (note.textContent !== pieces.note) note.textContent = pieces.note;
    note.setAttribute("transform", `translate(${area.x * stretch.x} ${(area.y + area.height) * stretch.y}) scale(${stretch.x / scale})`);
    if (focused && !element.contains(document.activeElement)) refocus(focused);
  }

  /**
   * The map itself takes the focus from what is no longer drawn, so that the keys go on working.
   * @param {string} key
   */
  function refocus(key) {
    refocusing = true;
    /** @type {SVGElement} */ (element.querySelector(`[tabindex][data-key="${CSS.escape(key)}"]`) ?? element).focus({ preventScroll: true });
    refocusing = false;
  }

  /**
   * Returns what is under the pointer without an element of its own.
   * @param {MouseEvent} event
   */
  function under(event) {
    if (!scene || /** @type {Element} */ (event.target).closest("[data-key]")) return undefined;
    const { host, bundle } = scene.at(lens.pointOf(event), lens.sight());
    return host ? { key: host.guid, title: hostTitle(host) } : bundle && { key: bundle.key, title: count(bundle.links.length, "link") };
  }

  element.addEventListener("pointermove", (event) => {
    const title = (!event.buttons && under(event)?.title) || "";
    if (hint.textContent !== title) hint.textContent = title;
    element.classList.toggle("pointing", title !== "");
  });
  element.addEventListener("click", (event) => {
    const thing = !lens.dragged() && under(event);
    if (thing) pick(thing.key);
  });
  element.addEventListener("focusin", ({ target }) => {
    if (!refocusing && target !== element && target instanceof Element && target.matches(":focus-visible")) lens.follow(target);
  });

  return {
    element,
    zoom: lens.zoom,
    fit: lens.fit,
    /**
     * Call it after any change. It returns the layout, which it makes anew only for another fabric or other boxes.
     * @param {Fabric} fabric
     * @param {Map<string, Group>} groups
     * @param {View} view
     */
    show(fabric, groups, view) {
      const aspect = element.clientWidth / element.clientHeight || 1; // a page that was left has no size
      const key = `${aspect.toFixed(1)} ${layoutKey(fabric, view)}`;
      if (laid?.fabric !== fabric || laid.key !== key) laid = { fabric, key, layout: /** @type {Layout} */ (/** @type {unknown} */ (layOut(fabric, groups, view, aspect))) };
      const { layout } = laid;
      if (surveyed?.layout !== layout || surveyed.colour !== view.colour) surveyed = survey(layout, view.colour);
      scene = sceneOf(surveyed, fabric, view, { pick, toggle, approach: lens.approach });
      shows++;
      lines.element.setAttribute("class", scene.linesClass);
      lens.frame(layout.bounds, surveyed.large);
      return layout;
    },
    /**
     * Brings nodes into view, as close as is needed to read them if they then all fit.
     * @param {FabricNode[]} nodes
     */
    frame(nodes) {
      const boxes = nodes.flatMap((node) => (laid && homeOf(laid.layout, node)) ?? []);
      if (boxes.length) lens.approach(around(boxes));
      else lens.fit();
    },
  };
}
