// What the forms of settings and maintenance share.
import { quote } from "../api.js";
import { actionButton, commandForm } from "../form.js";

/** The shell's word for an address that is missing, as an empty field. */
export const unlessUnset = (value) => (value === "not set" ? "" : value);

export const switchOptions = ["enable", "disable"];

/** Makes several lines all or nothing. */
export const asOneRevision = (lines) => (lines.length > 1 ? ["config begin", ...lines, "config commit"] : lines);

/** A form of independent settings. Each field also has its command, and may have a line that takes an emptied setting away. */
export const settingsForm = (fields) => commandForm({
  fields: fields.map(({ command, remove, ...field }) => ({ required: false, ...field })),
  lines: (values, edited) => asOneRevision(fields.filter(({ name }) => edited(name))
    .map(({ name, command, remove }) => (values[name] === "" && remove ? remove : `${command} ${quote(values[name])}`))),
});

/**
 * @template Row
 * @typedef {{title: string, class?: string, value?: (row: Row) => unknown, cell?: (row: Row) => unknown}} Column
 */

export const column = (title, key, kind = "") => ({ title, class: kind, value: (row) => row[key] });

/** The last column of a table, with a button that deletes its row. */
export const deleteColumn = (lineOf, stake) =>
  ({ title: "", class: "number", cell: (row) => actionButton("Delete", [lineOf(row)], { danger: true, confirm: stake(row) }) });
