// Forms and buttons that show the CLI lines that they will run, and run just those.
import { changed, run } from "./api.js";
import { ask } from "./dialog.js";
import { fill, h, notice, toast } from "./dom.js";

export const cli = (lines) => h("pre", { class: "cli", "aria-label": "Command line" }, lines.map((line) => `# ${line}`).join("\n"));

const textOf = (outcome) => outcome.results.map((each) => each.text).join("").trimEnd();

const remarksOf = (outcome) => [outcome.warnings.map((text) => notice("warn", text)), outcome.error && notice("bad", outcome.error)];

const inCandidate = (lines, ...last) => ["config begin", ...lines, ...last];

/**
 * Runs lines, and resolves to the outcome, or to undefined if the user draws back.
 * With preview they are settings: the user sees what they would do, and they become one revision.
 * Confirm is a sentence that says what is at stake. Shown stands for the lines where those hold a secret.
 */
export async function perform(lines, { title = "Run", preview, confirm, shown = lines } = {}) {
  if (preview) {
    const forecast = await run(inCandidate(lines, "config compare", "config preview", "config abort"));
    if (forecast.error) return forecast;
    const content = [cli(shown), h("h3", null, "Preview"), h("pre", null, textOf(forecast)), remarksOf(forecast)];
    if (!await ask(title, content, "Apply")) return undefined;
  } else if (confirm && !await ask(title, [h("p", null, confirm), cli(shown)], title)) {
    return undefined;
  }
  const outcome = await run(preview ? inCandidate(lines, "config commit") : lines);
  changed();
  return outcome;
}

/** A button for fixed lines. Options are those of perform, danger, and done, which is called after a success. */
export function actionButton(title, lines, options = {}) {
  return h("button", {
    type: "button", class: options.danger && "danger", title: lines.join("\n"), "data-key": lines.join(),
    async onclick() {
      const outcome = await perform(lines, { title, ...options });
      if (!outcome) return;
      for (const text of outcome.warnings) toast("warn", text);
      toast(outcome.error ? "bad" : "good", outcome.error ?? (textOf(outcome) || `# ${lines.join("; ")}`));
      if (!outcome.error) options.done?.();
    },
  }, title);
}

function control({ name, type = "text", value = "", options, label, required = true, ...attributes }) {
  if (type === "checkbox") return h("label", { class: "check" }, h("input", { type, name, checked: Boolean(value) }), label);
  return h("label", null, label, options
    ? h("select", { name }, options.map((option) => h("option", { selected: String(option) === String(value) }, option)))
    : h("input", { type, name, value, required, autocomplete: type === "password" ? "new-password" : "off", spellcheck: "false", ...attributes }));
}

/**
 * A form. Each field is {name, label, value, type, options, required} and any further attributes of an input.
 * Lines gets the values by name, and a test for whether a field has been edited, and returns the command lines.
 * The other options are those of perform.
 */
export function commandForm({ fields, lines, button = "Apply", ...options }) {
  const [shown, said] = [h("div"), h("div")];
  const submit = h("button", { type: "submit", class: "primary" }, options.preview ? "Preview…" : button);
  const form = h("form", { oninput: update, onsubmit }, h("div", { class: "fields" }, fields.map(control)), shown, submit, said);
  const valueOf = ({ name, type }) => form.elements.namedItem(name)[type === "checkbox" ? "checked" : "value"];
  const read = () => Object.fromEntries(fields.map((field) => [field.name, valueOf(field)]));
  let applied = read();

  function linesNow(masked) {
    const values = read();
    const edited = (name) => read()[name] !== applied[name];
    for (const { name, type } of fields) {
      if (masked && type === "password" && values[name]) values[name] = "********";
    }
    return lines(values, edited).filter(Boolean);
  }

  function update() {
    const now = linesNow(true);
    submit.disabled = now.length === 0 || Boolean(form.ariaBusy);
    fill(shown, now.length ? cli(now) : h("pre", { class: "cli" }, "Edit a field to see its command."));
  }

  async function onsubmit(event) {
    event.preventDefault();
    const sent = [linesNow(false), { title: button, shown: linesNow(true), ...options }];
    submit.disabled = true;
    form.ariaBusy = "true";
    fill(said);
    const outcome = await perform(...sent).catch((error) => ({ results: [], warnings: [], error: error.message }));
    form.ariaBusy = null;
    if (outcome && !outcome.error) {
      for (const input of form.querySelectorAll("[type=password]")) input.value = "";
      applied = read();
    }
    if (outcome) fill(said, remarksOf(outcome), !outcome.error && notice("good", textOf(outcome) || "Done."));
    update();
    if (document.activeElement === document.body) (submit.disabled ? form.elements[0] : submit).focus();
  }

  update();
  return form;
}
