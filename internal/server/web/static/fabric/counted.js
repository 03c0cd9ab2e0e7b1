// What the polls have counted, as /api/v1/counters gives it.
import { h, notice, rate, status, when } from "../dom.js";
import { spanQuery } from "../span.js";
import { errorsColumn } from "./columns.js";
import { hint, numberColumn, shareBar, whole } from "./parts.js";

/** @typedef {{node: string, guid: string, port: number, panel?: string}} Socket */
/** @typedef {{name: string, is_error: boolean, count: number, saturated?: boolean, at_least?: boolean}} Counter */
/** @typedef {Socket & {state: string, peer?: Socket, sends: number, receives: number, load: number, errors: number, counters: Counter[]}} CountedPort */
/** @typedef {import("../table.js").Column<CountedPort>} Column */

/** @param {Socket} socket */
export const mapLink = ({ node, guid, port }) => h("a", { href: `#/map?node=${guid}&port=${port}${spanQuery()}` }, node);

/** @param {Socket} socket */
export const portLink = ({ guid, port, panel }) => h("a", { href: `#/counters?node=${guid}&port=${port}${spanQuery()}` }, port, panel && ` (${panel})`);

/** @param {CountedPort} port */
export const portStatus = ({ state }) => status({ Active: "good", Down: "bad", absent: "bad", unknown: "muted" }[state] ?? "warn", state.toLowerCase());

/**
 * Says which time the numbers are of, and what they may lack.
 * @param {{from?: string, to?: string, warnings: string[]}} sheet
 */
export function sheetHeading({ from, to, warnings }) {
  if (!to) return notice("warn", "The counters have not been polled yet.");
  return [
    hint(from ? `Counted from ${when(from)} to ${when(to)}; rates are means.` : `Totals and rates as of the poll of ${when(to)}.`),
    warnings.map((text) => notice("warn", text)),
  ];
}

/** @type {Column[]} */
const placeColumns = [
  { title: "Node", class: "node-name", value: (port) => port.node, cell: mapLink },
  { title: "Port", class: "nowrap", value: (port) => port.port, cell: portLink },
  { title: "Cabled to", class: "node-name", value: (port) => port.peer?.node, cell: ({ peer }) => peer && mapLink(peer) },
];

/** @type {Column[]} */
export const worstColumns = [
  ...placeColumns,
  { title: "State now", value: (port) => port.state, cell: portStatus },
  errorsColumn((/** @type {CountedPort} */ port) => port.errors),
  {
    title: "Counters",
    cell: ({ counters, errors }) => counters.filter((each) => each.is_error && each.count > 0)
      .map(({ name, count, at_least: atLeast }) => h("div", { class: "muted" }, name, count < errors && ` ${whole(count)}`, atLeast && " (has saturated)")),
  },
];

/** @type {Column[]} */
export const busiestColumns = [
  ...placeColumns,
  numberColumn("Sends", (/** @type {CountedPort} */ port) => port.sends, rate),
  numberColumn("Receives", (/** @type {CountedPort} */ port) => port.receives, rate),
  { title: "Load", value: (port) => port.load, cell: (port) => shareBar(port.load) },
];
