// The one of a page's partitions or racks that its forms belong to. The address names it.
import { changed } from "../api.js";
import { fill, h, notice } from "../dom.js";
import { recall, remember } from "../place.js";

/** @param {string} name */
export function choose(name) {
  remember("name", name);
  changed();
}

/**
 * Where the address names none, the first is chosen, and stays so. While the chosen one does not exist, a notice stands for its view.
 * @template {{name: string}} Item
 * @param {string} noun
 * @param {(name: string) => {content: unknown, show: (item: Item) => unknown}} build makes the view of one
 */
export function chosenView(noun, build) {
  const [absence, body] = [h("div", null), h("div", null)];
  /** @type {ReturnType<typeof build> & {name: string} | undefined} */
  let view;

  /** @param {Item[]} items */
  function show(items) {
    const name = recall("name") || items[0]?.name;
    const item = items.find((each) => each.name === name);
    if (item && !recall("name")) remember("name", name);
    fill(absence, name && !item ? notice("warn", `There is no ${noun} "${name}" now: it may have been deleted or renamed.`) : null);
    body.hidden = !item;
    if (!item) return undefined;
    if (view?.name !== name) {
      view = { ...build(name), name };
      fill(body, view.content);
    }
    return view.show(item);
  }
  return { element: h("div", null, absence, body), show };
}

/**
 * A link that chooses one.
 * @param {string} page
 * @param {string} name
 */
export const chooser = (page, name) => h("a", { href: `#/${page}?name=${encodeURIComponent(name)}`, "aria-current": name === recall("name") && "true" }, name);
