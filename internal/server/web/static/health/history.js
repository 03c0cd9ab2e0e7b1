// What happened in a span of time, as the command report tells it.
import { run } from "../api.js";
import { card, h, notice, status, toneOf, when } from "../dom.js";
import { hint } from "../fabric/parts.js";
import { spanPicker, spanQuery, spanWords } from "../span.js";
import { dataTable } from "../table.js";
import { verdictView } from "../verdict.js";
import { placeOf } from "./findings.js";

/** @typedef {{severity: string, state: string, text: string, nodes?: string[]}} Entry */
/** @typedef {{severity: string, code: string, cause: string, nodes?: string[], from: string, to?: string}} PastFinding */
/** @typedef {{time: string, user?: string, message: string}} Change */

/**
 * @typedef {object} Report
 * @property {string} from
 * @property {string} to
 * @property {string} summary
 * @property {{text: string}[]} blind_spots
 * @property {Entry[]} entries
 * @property {PastFinding[]} findings
 * @property {Change[]} configuration
 * @property {Change[]} reroutes
 * @property {Change[]} manager
 */

/** @param {string[]} [nodes] */
const mapLink = (nodes = []) => nodes.length > 0 && [" · ", h("a", { href: placeOf(nodes) + (spanQuery() || "&since=24h") }, "Map")];

/** @type {import("../table.js").Column<Entry>[]} */
const entryColumns = [
  { title: "State", value: (entry) => entry.state, cell: ({ state, severity }) => status(state === "over" ? "muted" : toneOf(severity), state) },
  { title: "What happened", class: "message", value: (entry) => entry.text, cell: ({ text, nodes }) => [text, mapLink(nodes)] },
];

/** @type {import("../table.js").Column<PastFinding>[]} */
const findingColumns = [
  { title: "From", class: "nowrap", value: (finding) => when(finding.from) },
  { title: "To", class: "nowrap", value: ({ to }) => (to ? when(to) : "stands") },
  { title: "Finding", class: "message", value: (finding) => finding.cause, cell: ({ severity, code, cause, nodes }) => [status(toneOf(severity), code), " ", cause, mapLink(nodes)] },
];

/** @type {import("../table.js").Column<Change>[]} */
const changeColumns = [
  { title: "Time", class: "nowrap", value: (change) => when(change.time) },
  { title: "Change", class: "message", value: (change) => change.message },
];

/** @param {Report} report */
function reportCards(report) {
  const changes = [...report.configuration, ...report.reroutes, ...report.manager].sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  return [
    card(null, h("h2", null, `${report.summary[0].toUpperCase()}${report.summary.slice(1)}.`), hint(`From ${when(report.from)} to ${when(report.to)}.`),
      report.blind_spots.map(({ text }) => notice("warn", `Blind spot: ${text}`))),
    report.entries.length > 0 && card("Cables and nodes", dataTable({ columns: entryColumns, search: true }).show(report.entries)),
    report.findings?.length > 0 && card("Findings of the background check", dataTable({ columns: findingColumns }).show(report.findings)),
    changes.length > 0 && card("Settings, routes and the manager", dataTable({ columns: changeColumns }).show(changes)),
  ];
}

/**
 * @param {HTMLElement} page
 * @param {AbortSignal} signal
 */
export async function historyView(page, signal) {
  const view = verdictView(signal);
  const load = () => view.run(async () => {
    const { results, warnings, error } = await run([`report${spanWords()} full`]);
    if (error) throw new Error(error);
    return [warnings.map((/** @type {string} */ text) => notice("warn", text)), reportCards(results[0].result)];
  }, hint("Reading the history…"));
  page.append(h("div", { class: "row toolbar" }, spanPicker(load, "Last 24 hours"), h("span", { class: "spacer" }), h("button", { type: "button", onclick: load }, "Read again")), view.element);
  await load();
}
