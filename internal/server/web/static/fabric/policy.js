// The QoS policy: which paths get which service level.
import { live, quote } from "../api.js";
import { declared } from "../declared.js";
import { card, fill, h, status } from "../dom.js";
import { recall, remember } from "../place.js";
import { dataTable } from "../table.js";
import { forEditors, previewButton, previewForm, showWithWarnings } from "./editor.js";
import { downloadButton, hint, whole } from "./parts.js";

/**
 * @typedef {{kind: string, index: string, value: string}} Entry
 * @typedef {{name: string, use?: string, criteria: string, level?: string, effect: string}} Rule
 * @typedef {{in_force: boolean, port_groups: {name: string, ports: number | null}[], rules: Rule[], unused_levels: string[], entries?: Entry[]}} Policy what qos policy show gives
 * @typedef {{kind: string, title: string, noun: string, index: string, example: string, remark?: (name: string, policy: Policy) => unknown}} Kind
 */

/** @type {Kind[]} */
const kinds = [
  {
    kind: "level", title: "Levels", noun: "level", index: "Name", example: "sl: 1; mtu-limit: 4",
    remark: (name, policy) => policy.unused_levels.includes(name) && status("muted", "unused"),
  },
  {
    kind: "port-group", title: "Port groups", noun: "port group", index: "Name", example: "partition: storage",
    remark(name, policy) {
      const ports = policy.port_groups.find((group) => group.name === name)?.ports;
      return typeof ports === "number" && `ports: ${whole(ports)}`;
    },
  },
  { kind: "rule", title: "Match rules", noun: "match rule", index: "Number", example: "destination: Storage; qos-level-name: Bulk" },
  { kind: "ulp", title: "Rules for protocols", noun: "protocol's rule", index: "Number", example: "ipoib, pkey 0x0001 : 2" },
];

const ruleColumns = [
  { title: "Rule", class: "nowrap", cell: (/** @type {Rule} */ rule) => rule.name },
  { title: "To paths with", class: "wide", cell: (/** @type {Rule} */ rule) => [rule.criteria || "anything else", rule.use && ` (${rule.use})`] },
  { title: "Level", cell: (/** @type {Rule} */ rule) => rule.level },
  { title: "Gives", cell: (/** @type {Rule} */ rule) => rule.effect },
];

/**
 * The entries of one kind, and a form that adds one or changes the one that the address names.
 * @param {Kind} kind
 */
function entriesCard({ kind, title, noun, index: indexLabel, example, remark }) {
  const editor = h("div", null);
  const valueField = { name: `${kind}-value`, label: "As in qos-policy.conf", placeholder: example };
  const indexField = { name: `${kind}-index`, label: indexLabel, ...declared(`qos.policy-${kind}s`, "index") };
  const line = (/** @type {string} */ index, /** @type {string} */ value) => `config qos policy ${kind} set ${quote(index)} ${quote(value)}`;
  /** @type {Policy} */
  let policy;
  /** @type {Entry[]} */
  let entries = [];
  let refresh = () => {};

  function addForm() {
    const form = previewForm(`Add a ${noun}`, [indexField, valueField],
      (/** @type {Record<string, string>} */ { [indexField.name]: index, [valueField.name]: value }) => [index && value && line(index, value)], { done: () => form.load({}) });
    form.className = "entry";
    refresh = () => {};
    return [h("h3", null, `Add a ${noun}`), form];
  }

  /** @param {string} index */
  function changeForm(index) {
    const form = previewForm(`Change the ${noun} ${index}`, [valueField],
      (/** @type {Record<string, string>} */ { [valueField.name]: value }, /** @type {(name: string) => boolean} */ edited) => [edited(valueField.name) && value && line(index, value)],
      { subject: index });
    const gone = h("p", { class: "notice warn", hidden: true }, `There is no ${noun} ${index} now.`);
    form.className = "one-field";
    refresh = () => {
      const entry = entries.find((each) => each.index === index);
      gone.hidden = Boolean(entry);
      form.show({ [valueField.name]: entry?.value });
    };
    return [h("h3", null, `Change the ${noun} ${index}`), gone, form, h("p", null, h("button", { type: "button", onclick: () => edit("") }, `New ${noun}`))];
  }

  /** @param {string} index is empty for a new entry */
  function edit(index) {
    remember(kind, index);
    fill(editor, index ? changeForm(index) : addForm());
    if (!policy) return;
    refresh();
    editor.querySelector("input")?.focus();
  }

  const table = dataTable({
    columns: [
      { title: indexLabel, cell: (/** @type {Entry} */ entry) => entry.index },
      { title: "Definition", class: "wide mono", cell: (/** @type {Entry} */ entry) => entry.value },
      { title: "", class: "nowrap", cell: (/** @type {Entry} */ entry) => remark?.(entry.index, policy) },
      {
        title: "", class: "number",
        cell: (/** @type {Entry} */ { index }) => forEditors(h("button", { type: "button", "data-key": `edit ${index}`, onclick: () => edit(index) }, "Edit"), " ",
          previewButton("Delete", `config qos policy ${kind} delete ${quote(index)}`)),
      },
    ],
  });

  /** @param {Policy} now */
  function show(now) {
    [policy, entries] = [now, (now.entries ?? []).filter((entry) => entry.kind === kind)];
    table.show(entries);
    refresh();
  }
  edit(recall(kind));
  return { element: card(title, table, forEditors(editor)), show };
}

/**
 * @param {Policy} policy
 * @param {boolean} hasWarnings
 */
function stateOf(policy, hasWarnings) {
  if (!policy.entries) return hint("There is no QoS policy: a path has its partition's SL. A policy begins with a level called DEFAULT.");
  return h("p", null, policy.in_force ? status(hasWarnings ? "muted" : "good", "In force: the first rule that matches a path gives it its level") : status("warn", "Not in force"));
}

/**
 * @param {HTMLElement} page
 * @param {AbortSignal} signal
 */
export async function policyView(page, signal) {
  const [state, rules, cards] = [h("div", null), dataTable({ columns: ruleColumns }), kinds.map(entriesCard)];
  const existing = h("div", { hidden: true }, rules,
    forEditors(h("p", { class: "row" }, downloadButton("Download qos-policy.conf", "qos-policy.conf"), previewButton("Delete the policy", "config qos policy delete"))));
  const fromFile = previewForm("Import a policy", [{ name: "file", label: "File on the switch", placeholder: "qos-policy.conf" }],
    (/** @type {{file: string}} */ { file }) => [file && `config qos policy import ${quote(file)}`]);
  page.append(card("Rules, in the order in which they are tried", state, existing), h("div", { class: "halves" }, cards.map(({ element }) => element),
    forEditors(card("Replace the policy by a file", hint("First copy the file into files/ in the switch's state folder, and give its name there."), fromFile))));
  await live(signal, async () => {
    const [policy, warnings] = await showWithWarnings("qos policy show");
    fill(state, stateOf(policy, warnings.length > 0), warnings);
    existing.hidden = !policy.entries;
    rules.show(policy.rules);
    for (const each of cards) each.show(policy);
  });
}
