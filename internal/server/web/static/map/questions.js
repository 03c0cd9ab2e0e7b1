// What the map asks the shell: about a path, a job, and pulling a switch or a cable.
import { changed, enable, quote, run, session } from "../api.js";
import { count, details, h, notice, status, toneOf } from "../dom.js";
import { actionButton, cli } from "../form.js";
import { spanWords } from "../span.js";
import { verdictView } from "../verdict.js";
import { linkButton } from "./cables.js";

/**
 * @typedef {import("./cables.js").FabricNode} FabricNode
 * @typedef {{check: string, outcome: string, cause: string, remedy?: string}} Check
 * @typedef {{out: {guid: string, port: number}}} Hop
 * @typedef {{verdict: Check, findings: Check[], sl: number, forward?: Hop[], back?: Hop[], pairs?: {from: string, to: string, verdict: Check}[]}} Path
 * @typedef {{severity: string, cause: string, nodes: string[], subject: string}} Finding
 * @typedef {{verdict: Check & {drop?: string, gain?: string, drop_gain?: string}, findings: Finding[], skipped: {check: string, reason: string}[]}} Job
 * @typedef {{verdict: string, reasons: string[]}} Pull
 */

/** @type {Record<string, string>} */
const tones = { ok: "good", safe: "good", fails: "bad", unsafe: "bad" };

/** @param {string} outcome */
const toneOfOutcome = (outcome) => tones[outcome] ?? "warn";

/** @param {Check} verdict */
const verdictLines = ({ outcome, cause, remedy }) =>
  [notice(toneOfOutcome(outcome), `${outcome.toUpperCase().replace("-", " ")}: ${cause}`), remedy && h("p", null, "To mend it: ", h("code", null, remedy))];

/**
 * A privileged command, and the place of its answer.
 * @template Result
 * @param {AbortSignal} signal ends the watch for changes that outdate the answer
 * @param {string} line
 * @param {(result: Result, text: string) => unknown} render
 */
function question(signal, line, render) {
  const view = verdictView(signal);
  const again = h("button", { type: "button", hidden: !session.may_enable, onclick: () => enable().then(() => ask(true)).then(changed) }, "Ask again");
  const state = { line, element: h("div", null, view.element, cli([line]), again), ask, result: /** @type {Result | undefined} */ (undefined) };

  async function answer() {
    again.textContent = session.enabled ? "Ask again" : "Enable and ask";
    if (!session.enabled) return notice("muted", session.may_enable ? "The verdict needs the enable password." : "A read-only account cannot ask for the verdict.");
    const { results: [first], warnings, error } = await run([line]).catch((/** @type {Error} */ { message }) => ({ results: [], warnings: [], error: message }));
    state.result = first?.result;
    return [warnings.map((/** @type {string} */ text) => notice("warn", text)), first?.result ? render(first.result, first.text) : notice("bad", error)];
  }

  /** @param {boolean} [clears] takes the old answer away meanwhile */
  function ask(clears) {
    return view.run(answer, clears && h("p", { class: "muted" }, "Asking…"));
  }
  return state;
}

/**
 * @param {AbortSignal} signal
 * @param {string[]} ends
 */
export const pathQuestion = (signal, ends) => question(signal, `utilities path explain ${ends.map(quote).join(" ")}`, (/** @type {Path} */ { verdict, findings, pairs }) => {
  const checkLine = (/** @type {string} */ name, /** @type {Check} */ check) => h("p", null, status(toneOfOutcome(check.outcome), name), `: ${check.cause}`);
  return [verdictLines(verdict),
    pairs && h("details", { "data-key": "rails" }, h("summary", null, `The worst of ${count(pairs.length, "rail")} is shown`), pairs.map((pair) => checkLine(`${pair.from} to ${pair.to}`, pair.verdict))),
    h("details", null, h("summary", null, "Checks"), findings.map((check) => checkLine(check.check, check)))];
});

/**
 * @param {AbortSignal} signal
 * @param {string} hostlist
 * @param {(guid: string) => void} pick
 */
export const jobQuestion = (signal, hostlist, pick) => question(signal, `utilities job explain ${quote(hostlist)}${spanWords()}`, (/** @type {Job} */ { verdict, findings, skipped }, text) => [
  verdictLines(verdict),
  details([["That gains", verdict.gain], ["Or drop", verdict.drop], ["That gains", verdict.drop_gain]]),
  findings?.length > 0 && h("details", { "data-key": "faults", open: true }, h("summary", null, count(findings.length, "fault")), findings.map(({ severity, cause, nodes, subject }) =>
    h("p", null, status(toneOf(severity), severity), `: ${cause} `, nodes.length > 0 && linkButton("Show", `fault ${subject}`, () => pick(nodes[0]))))),
  skipped?.length > 0 && h("details", { "data-key": "skipped" }, h("summary", null, `${count(skipped.length, "check")} could not be made`), skipped.map(({ check, reason }) => h("p", null, `${check}: ${reason}`))),
  h("details", null, h("summary", null, "In full"), h("pre", null, text))]);

/** @param {FabricNode} node */
export const undrainButton = (node) => actionButton("Undrain", [`utilities switch undrain ${quote(node.handle)}`], { preview: true });

/**
 * Shows pull check, and only then offers the drain.
 * @param {AbortSignal} signal
 * @param {() => FabricNode} nodeNow
 * @param {number} port is 0 for the whole switch
 */
export function drainQuestion(signal, nodeNow, port) {
  const words = `${quote(nodeNow().handle)}${port ? ` ${port}` : ""}`;
  return question(signal, `utilities pull check ${words}`, (/** @type {Pull} */ { verdict, reasons }, text) => {
    const node = nodeNow();
    const isDrained = node.drained || node.ends.some((end) => end.port === port && (end.drained || end.far.drained));
    const needsForce = !port && node.ends.some(({ far }) => far.node.present && !["switch", "aggregation node"].includes(far.node.kind));
    const line = port ? `utilities port drain ${words}` : `utilities switch drain ${words}${needsForce ? " force" : ""}`;
    const summary = { safe: "SAFE to pull now", unsafe: `NOT SAFE to pull now: ${reasons?.join("; ")}` }[verdict] ?? "UNKNOWN: not all could be checked";
    return [notice(toneOfOutcome(verdict), summary), h("pre", { class: "answer" }, text),
      !isDrained && h("p", null, actionButton(needsForce ? "Drain with force" : "Drain", [line], { preview: true }))];
  });
}
