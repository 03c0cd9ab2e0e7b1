// What the forms of settings and maintenance share.
import { quote, session } from "../api.js";
import { declared } from "../declared.js";
import { fill, h } from "../dom.js";
import { actionButton, commandForm } from "../form.js";

/** The shell's word for an address that is missing, as an empty field. */
export const unlessUnset = (value) => (value === "not set" ? "" : value);

/** Content that is of no use to a read-only account. */
export const forAdmins = (...content) => (session.may_enable ? content : []);

/** What fields with this list offer. Its method show leaves an open list alone unless the words differ. */
export function suggestions(id) {
  const list = h("datalist", { id });
  list.show = (words) => list.textContent === words.join("") || fill(list, words.map((word) => h("option", null, word)));
  return list;
}

/** Makes several lines all or nothing. */
export const asOneRevision = (lines) => (lines.length > 1 ? ["config begin", ...lines, "config commit"] : lines);

/** A form of independent settings. Each field also has its setting's key and command, and may have a line that takes an emptied setting away. */
export const settingsForm = (fields) => commandForm({
  stored: true,
  fields: fields.map(({ key, command, remove, ...field }) => ({ required: false, ...declared(key), ...field })),
  lines: (values, edited) => asOneRevision(fields.filter(({ name }) => edited(name))
    .map(({ name, command, remove }) => (values[name] === "" && remove ? remove : `${command} ${quote(values[name])}`))),
});

/**
 * @template Row
 * @typedef {{title: string, class?: string, value?: (row: Row) => unknown, cell?: (row: Row) => unknown}} Column
 */

export const column = (title, key, kind = "") => ({ title, class: kind, value: (row) => row[key] });

/** The last column of a table, with a button that deletes its row after a preview. */
export const deleteColumn = (lineOf, stake) =>
  ({ title: "", class: "number", cell: (row) => actionButton("Delete", [lineOf(row)], { danger: true, preview: true, confirm: stake(row) }) });
