// The forms and buttons of the editors, all of which show a preview before they apply.
import { fill, h } from "../dom.js";
import { actionButton, commandForm } from "../form.js";

export const numberField = (name, label, min, max, more) => ({ name, label, type: "number", min, max, ...more });

export const toggle = ["enable", "disable"];

export const previewForm = (button, fields, lines, more) => commandForm({ button, fields, lines, preview: true, ...more });

export const previewButton = (title, line) => actionButton(title, [line], { preview: true, danger: true });

/** Suggestions for the inputs whose list is id. Its method show takes the words. */
export function suggestions(id) {
  const list = h("datalist", { id });
  list.show = (words) => fill(list, words.map((value) => h("option", { value })));
  return list;
}
