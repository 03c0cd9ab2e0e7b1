// A part of the picture that changes as little as it can, so that focus, hovering and what the browser has laid out stay.
import { svg } from "../dom.js";

export function layer() {
  /** @type {SVGGElement} */
  const element = svg("g");
  /** @type {Map<string, Element>} */
  let drawn = new Map();
  let drawnEdition = "";

  return {
    element,
    /**
     * @param {import("./types.js").Piece[]} pieces
     * @param {string} edition while it stays the same, so does the piece of each key
     */
    show(pieces, edition) {
      const before = drawn;
      drawn = new Map(pieces.map(([key, make]) => {
        const old = before.get(key);
        if (old && edition === drawnEdition) return [key, old];
        const made = make();
        return [key, old?.isEqualNode(made) ? old : made];
      }));
      drawnEdition = edition;
      for (const [key, old] of before) {
        if (drawn.get(key) !== old) old.remove();
      }
      let next = element.firstElementChild;
      for (const piece of drawn.values()) {
        if (piece === next) next = next.nextElementSibling;
        else element.insertBefore(piece, next);
      }
    },
  };
}
