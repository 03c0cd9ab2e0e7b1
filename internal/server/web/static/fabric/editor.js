// The forms and buttons of the editors, all of which show a preview before they apply.
import { fill, h } from "../dom.js";
import { actionButton, commandForm } from "../form.js";

export const numberField = (name, label, min, max, more) => ({ name, label, type: "number", min, max, ...more });

export const toggle = ["enable", "disable"];

export const previewForm = (button, fields, lines) => commandForm({ button, fields, lines, preview: true });

export const previewButton = (title, line) => actionButton(title, [line], { preview: true, danger: true });

/**
 * A form for settings that may also change elsewhere. Its method show takes their values by name,
 * and leaves the form alone while it has edits that are not applied.
 */
export function settingsForm(button, fields, lines) {
  const holder = h("div");
  const inputOf = (name) => holder.firstChild.elements.namedItem(name);
  const holds = (values) => fields.every(({ name, type }) => String(inputOf(name)[type === "checkbox" ? "checked" : "value"]) === String(values[name] ?? ""));
  let hasEdits = false;
  const watchedLines = (values, edited) => {
    hasEdits = fields.some(({ name }) => edited(name));
    return lines(values, edited);
  };
  holder.show = (values) => {
    if (hasEdits || holder.firstChild && holds(values)) return;
    const focused = holder.contains(document.activeElement) && document.activeElement.name;
    const said = holder.querySelectorAll(".notice");
    fill(holder, previewForm(button, fields.map((field) => ({ ...field, value: values[field.name] })), watchedLines));
    holder.firstChild.lastChild.append(...said);
    if (focused) inputOf(focused).focus();
  };
  return holder;
}

/** Suggestions for the inputs whose list is id. Its method show takes the words. */
export function suggestions(id) {
  const list = h("datalist", { id });
  list.show = (words) => fill(list, words.map((value) => h("option", { value })));
  return list;
}
