// The forms and buttons of the editors, all of which show a preview before they apply.
import { run, session } from "../api.js";
import { notice } from "../dom.js";
import { actionButton, commandForm } from "../form.js";

/** Elements that a read-only account has no use for. */
export const forEditors = (...elements) => session.may_enable && elements;

/** Is show for one command, and resolves to its result and its warnings as notices. */
export async function showWithWarnings(command) {
  const { results, warnings, error } = await run([command]);
  if (error) throw new Error(error);
  return [results[0].result, warnings.map((text) => notice("warn", text))];
}

export const previewForm = (button, fields, lines, more) => commandForm({ button, fields, lines, preview: true, ...more });

export const previewButton = (title, line) => actionButton(title, [line], { preview: true, danger: true });
