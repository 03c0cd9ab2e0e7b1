// Forms and buttons that show the CLI lines that they will run, and run just those.
import { changed, run, session } from "./api.js";
import { ignoreSecondClick } from "./clicks.js";
import { ask } from "./dialog.js";
import { fill, h, notice, toast } from "./dom.js";
import { currentVisit, draftOf } from "./place.js";

export const cli = (lines) => h("pre", { class: "cli", "aria-label": "Command line" }, lines.map((line) => `# ${line}`).join("\n"));

const textOf = (outcome) => outcome.results.map((each) => each.text).join("").trimEnd();

const remarksOf = (outcome) => [outcome.warnings.map((text) => notice("warn", text)), outcome.error && notice("bad", outcome.error)];

const inCandidate = (lines, ...last) => ["config begin", ...lines, ...last];

/** A fabric that cannot be scanned must not bar a change, which may be just what brings it back. */
const lacksOnlyPreview = ({ results, error }) => results.at(-1)?.command === "config compare" && !error.includes("commit would be refused");

const failure = (error) => ({ results: [], warnings: [], error: error.message });

/** A success with a warning gets no tick. */
const successTone = (outcome) => (outcome.warnings.length ? "muted" : "good");

function announce(outcome, lines, words = textOf) {
  for (const text of outcome.warnings) toast("warn", text);
  toast(outcome.error ? "bad" : successTone(outcome), outcome.error ?? (words(outcome) || `# ${lines.join("; ")}`));
}

// What a form said of its success, which the next change may make untrue.
let lastSaid = [];

/**
 * Runs lines, and resolves to the outcome, or to undefined if the user draws back.
 * With preview they are settings: the user sees what they would do, and just that becomes one revision.
 * Confirm says what is at stake. Shown stands for the lines where those hold a secret.
 */
export async function perform(lines, { title = "Run", preview, confirm, shown = lines } = {}) {
  const visit = currentVisit();
  let sent = lines;
  ignoreSecondClick();
  if (preview) {
    const forecast = await run(inCandidate(lines, "config candidate show", "config compare", "config preview", "config abort"));
    if (forecast.error && !lacksOnlyPreview(forecast)) return forecast;
    const [{ result }] = forecast.results.splice(forecast.results.findIndex((each) => each.result?.digest), 1);
    const warnings = [...forecast.warnings, ...forecast.error ? [`There is no preview of what this does to the fabric, and warnings come only afterwards: ${forecast.error}`] : []];
    const content = [confirm && h("div", null, confirm), cli(shown), remarksOf({ warnings }),
      h("h3", null, forecast.error ? "Changes" : "Preview"), h("pre", { class: "forecast" }, textOf(forecast))];
    if (visit.aborted || !await ask(title, content, forecast.error ? "Apply without a preview" : "Apply")) return undefined;
    sent = inCandidate(lines, `config commit matching ${result.digest}`);
  } else if (confirm && !await ask(title, [h("div", null, confirm), cli(shown)], title)) {
    return undefined;
  }
  const outcome = await run(sent).finally(changed);
  if (!outcome.error) for (const each of lastSaid.splice(0)) each.remove();
  return { ...outcome, warnings: [...new Set(outcome.warnings)] };
}

// A page may draw a button anew while its lines run.
const underWay = new Set();

/**
 * A button for fixed lines, which a read-only account does not see unless forAnyone is set.
 * Further options are those of perform, danger, and done, which is called after a success.
 */
export function actionButton(title, lines, options = {}) {
  const key = lines.join();
  return h("button", {
    type: "button", class: options.danger && "danger", title: lines.join("\n"), "data-key": key, hidden: !session.may_enable && !options.forAnyone,
    async onclick() {
      if (underWay.has(key)) return;
      underWay.add(key);
      const outcome = await perform(lines, { title, ...options }).catch(failure);
      underWay.delete(key);
      if (!outcome) return;
      announce(outcome, options.shown ?? lines);
      if (!outcome.error) options.done?.(outcome);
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
 * Its method show takes the values in force, for the fields that are not being edited; load takes them for all.
 * With stored it is hidden until then, or it would pass off its first choices as those in force.
 * Edits outlast leaving the page; subject tells apart what one page edits with the same fields.
 * Done is called with the values and the outcome after a success, and words gives what to say in place of its text. The other options are those of perform.
 */
export function commandForm({ fields, lines, button = "Apply", subject = "", stored = false, done = /** @type {Function=} */ (undefined), words = textOf, ...options }) {
  const [shown, overtaken, said] = [h("div"), h("div"), h("div")];
  const submit = h("button", { type: "submit", class: "primary" }, options.preview ? "Preview…" : button);
  const discard = h("button", { type: "button", onclick: () => form.load(applied) }, "Discard edits");
  const form = h("form", { hidden: stored, oninput: update, onsubmit },
    h("fieldset", { class: "fields", disabled: !session.may_enable }, fields.map(control)),
    h("div", { hidden: !session.may_enable }, overtaken, shown, h("div", { class: "row" }, submit, discard)), said);
  const inputOf = (name) => form.elements.namedItem(name);
  const valueOf = ({ name, type }) => inputOf(name)[type === "checkbox" ? "checked" : "value"];
  const read = () => Object.fromEntries(fields.map((field) => [field.name, valueOf(field)]));
  const draft = draftOf(`${subject} ${button} ${fields.map(({ name }) => name)}`);
  const [applied, changedElsewhere] = [read(), new Map()];
  // Until the values in force are known, an edit may look like none.
  let restored = session.may_enable ? draft.load() : {};
  let inForce;
  const edited = (name) => read()[name] !== applied[name];

  function put({ name, type, options: choices }, value) {
    const input = inputOf(name);
    if (choices && value !== "" && ![...input.options].some((option) => option.value === value)) input.append(h("option", null, value));
    if (valueOf({ name, type }) !== value) input[type === "checkbox" ? "checked" : "value"] = value;
  }

  function linesNow(masked) {
    const values = read();
    for (const { name, type } of fields) {
      if (masked && type === "password" && values[name]) values[name] = "********";
    }
    return lines(values, edited).filter(Boolean);
  }

  function update() {
    const now = linesNow(true);
    const edits = fields.filter(({ name }) => edited(name));
    submit.disabled = now.length === 0 || Boolean(form.ariaBusy);
    discard.hidden = edits.length === 0;
    fill(shown, now.length ? cli(now) : h("pre", { class: "cli" }, "Edit a field to see its command."));
    fill(overtaken, edits.filter(({ name }) => changedElsewhere.has(name)).map(({ name, label }) => notice("warn", `${label} was changed elsewhere to "${applied[name]}" while you were editing it.`)));
    if (edits.length) said.querySelector(".notice.good")?.remove();
    draft.save(Object.fromEntries(edits.filter(({ type }) => type !== "password").map((field) => [field.name, valueOf(field)])));
  }

  function take(values, keepsEdits) {
    for (const field of fields.filter(({ type }) => type !== "password" || !keepsEdits)) {
      const { name, type } = field;
      const value = type === "checkbox" ? Boolean(values[name]) : String(values[name] ?? "");
      if (!keepsEdits || !edited(name) && !(name in restored)) {
        put(field, value);
        changedElsewhere.delete(name);
      } else if (inForce && inForce[name] !== value && !form.ariaBusy && value !== applied[name]) {
        changedElsewhere.set(name, value);
      }
      applied[name] = value;
    }
    [inForce, restored] = [{ ...applied }, {}];
    if (stored) form.hidden = false;
    update();
  }
  form.show = (values) => take(values, true);
  form.load = (values) => take(values, false);

  async function onsubmit(event) {
    event.preventDefault();
    if (form.ariaBusy) return;
    const [values, masked] = [read(), linesNow(true)];
    const sent = linesNow(false);
    submit.disabled = true;
    form.ariaBusy = "true";
    fill(said);
    const outcome = await perform(sent, { title: button, shown: masked, ...options }).catch(failure);
    form.ariaBusy = null;
    const succeeded = outcome && !outcome.error;
    if (succeeded) {
      for (const { name } of fields.filter(({ type }) => type === "password")) inputOf(name).value = values[name] = "";
      Object.assign(applied, values);
      changedElsewhere.clear();
    }
    update();
    const isTypedOn = fields.some(({ name }) => edited(name));
    if (outcome && !form.isConnected) announce(outcome, masked, words);
    if (outcome) fill(said, remarksOf(outcome), succeeded && notice(isTypedOn ? "muted" : successTone(outcome), words(outcome) || "Done."));
    if (succeeded) lastSaid = [...said.children];
    if (succeeded && isTypedOn) said.append(notice("warn", "What you have typed since is not applied."));
    if (document.activeElement === document.body) (submit.disabled ? inputOf(fields[0].name) : submit).focus();
    if (succeeded && form.isConnected) done?.(values, outcome);
  }

  for (const field of fields.filter(({ name }) => name in restored)) put(field, restored[field.name]);
  update();
  return form;
}
