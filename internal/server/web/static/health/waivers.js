// Findings that someone has accepted.
import { live, quote, session, show } from "../api.js";
import { declared } from "../declared.js";
import { ask } from "../dialog.js";
import { card, count, fill, h, notice, status, toast, when } from "../dom.js";
import { hint } from "../fabric/parts.js";
import { actionButton, cli, perform } from "../form.js";
import { dataTable } from "../table.js";

/** @typedef {{code: string, node: string, guid?: string, reason: string, until?: string, expired: boolean}} Waiver */

/**
 * Resolves to whether the user has added a waiver.
 * @param {import("./findings.js").Finding} finding
 * @returns {Promise<boolean>}
 */
function askForWaiver({ code, cause, waiver_nodes: nodes }) {
  const reason = h("input", { name: "reason", required: true, autofocus: true, autocomplete: "off", ...declared("health.waivers", "reason") });
  const until = h("input", { name: "until", autocomplete: "off", placeholder: "For good; or 12h, 30d, 2030-12-31" });
  const scope = h("select", { name: "scope" },
    nodes.length > 0 && h("option", { value: nodes.join() }, `Each ${code} finding at ${nodes.length === 1 ? "this node" : `these ${count(nodes.length, "node")}`}`),
    h("option", { value: "all" }, `Each ${code} finding in the fabric`));
  const [shown, complaint] = [h("div", null), h("div", null)];
  const lines = () => [`config health waiver add ${code} ${scope.value} reason ${quote(reason.value.trim())}${until.value.trim() && ` until ${quote(until.value.trim())}`}`];
  const update = () => fill(shown, cli(lines()));
  update();
  return ask("Waive", [
    h("p", null, cause), hint("A waived finding fails no check, and the check raises no alarm for it."),
    h("div", { class: "waiver", oninput: update }, h("label", null, "Reason", reason), h("label", null, "Until", until), h("label", null, "Covers", scope)), shown, complaint,
  ], "Waive", /** @type {() => never} */ (async () => {
    const outcome = await perform(lines());
    fill(complaint, outcome?.error && notice("bad", outcome.error));
    for (const warning of outcome?.warnings ?? []) toast("warn", warning);
    return Boolean(outcome && !outcome.error);
  }));
}

/**
 * @param {import("./findings.js").Finding} finding
 * @param {() => void} done
 */
export const waiveButton = (finding, done) => session.may_enable &&
  h("button", { type: "button", "data-key": `waive ${finding.code} ${finding.subject}`, onclick: async () => await askForWaiver(finding) && done() }, "Waive…");

/** @type {import("../table.js").Column<Waiver>[]} */
const columns = [
  { title: "Finding", class: "nowrap", value: (waiver) => waiver.code },
  { title: "Node", class: "node-name", value: (waiver) => waiver.node, cell: ({ node, guid }) => (guid ? h("a", { href: `#/map?node=${guid}` }, node) : node) },
  { title: "Reason", class: "wide", value: (waiver) => waiver.reason },
  { title: "Until", class: "nowrap", value: (waiver) => waiver.until ?? "", cell: ({ until, expired }) => [until ? when(until) : "For good", expired && [" ", status("muted", "expired")]] },
  {
    title: "",
    cell: ({ code, node, guid }) => actionButton("Delete", [`config health waiver delete ${code} ${guid ?? "all"}`],
      { danger: true, confirm: `Findings of ${code} at ${guid ? node : "all nodes"} count again, unless another waiver covers them.` }),
  },
];

/**
 * @param {HTMLElement} page
 * @param {AbortSignal} signal
 */
export async function waiversView(page, signal) {
  const table = dataTable({ columns, search: true, empty: "No finding is waived." });
  page.append(card(null, table));
  await live(signal, async () => table.show((await show("waiver show"))[0]));
}
