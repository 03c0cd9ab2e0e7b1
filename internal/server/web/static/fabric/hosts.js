// A table of hosts: one row for each, with a line for each port of its adapters.
import { h, status } from "../dom.js";
import { countersLink, linkState, linkStatus, nodeLink, nodeState, nodeStatus } from "../fabric.js";
import { placeOf } from "../health/findings.js";
import { errorsColumn } from "./columns.js";

/** @typedef {{node: Node, port: number, panel?: string, guid?: string, lid?: number, errors?: number, far: End, link: {state: string}}} End */
/** @typedef {{guid: string, name: string, kind: string, lid: number, machine?: string, rack?: string, present: boolean, tone: string, ends: End[], uncabled: {errors?: number}[], parts: Node[]}} Node */
/** @typedef {{name: string, adapters: Node[], ends: End[]}} Host */

const mostUnfolded = 2;

/**
 * @param {Node[]} nodes
 * @returns {Host[]}
 */
export const hostsOf = (nodes) => nodes.filter((node) => node.kind !== "switch" && node === node.parts[0])
  .map(({ machine, name, parts }) => ({ name: machine ?? name, adapters: parts, ends: parts.flatMap((adapter) => adapter.ends) }));

/**
 * The adapter that speaks for its host, or nothing if only some are absent.
 * @param {Host} host
 */
function speaker({ adapters }) {
  if (adapters.some(({ present }) => present !== adapters[0].present)) return undefined;
  return adapters.find(({ tone }) => tone !== "good") ?? adapters[0];
}

/** @param {Host} host */
const hostState = (host) => (speaker(host) ? nodeState(speaker(host)) : "adapter absent");

/**
 * @param {Host} host
 * @param {Node} adapter
 */
const shortName = (host, { name, kind }) => (name.startsWith(`${host.name} `) ? name.slice(host.name.length + 1) : kind === "host" ? "adapter" : kind);

/**
 * @param {Host} host
 * @param {Node} adapter
 * @param {End} [end]
 */
const portLine = (host, adapter, end) => h("div", { class: "adapter" },
  h("span", null, h("a", { href: `#/map?node=${adapter.guid}` }, shortName(host, adapter)), " ",
    end && countersLink(end, `port ${end.port}`)), " ",
  h("span", null, h("code", { title: `The adapter's own GUID is ${adapter.guid}` }, end?.guid ?? adapter.guid), end?.lid && ` LID ${end.lid}`), " ",
  h("span", null, end ? ["to ", linkState(end.link) !== "active" && [linkStatus(end.link), " "], nodeLink(end.far.node), " ", countersLink(end.far, end.far.panel ?? `port ${end.far.port}`)] : "no cable"), " ");

/** @param {Host} host */
function adapterList(host) {
  const lines = host.adapters.map((adapter) => (adapter.ends.length > 0 ? adapter.ends.map((end) => portLine(host, adapter, end)) : portLine(host, adapter)));
  if (lines.length <= mostUnfolded) return lines;
  return h("details", { "data-key": host.adapters[0].guid, open: speaker(host)?.tone !== "good" },
    h("summary", null, `${lines.length} adapters: ${host.adapters.map((adapter) => shortName(host, adapter)).join(", ")} `), lines);
}

/** @type {import("../table.js").Column<Host>[]} */
export const hostColumns = [
  {
    title: "Host", class: "node-name", value: (host) => host.name,
    cell: ({ name, adapters }) => h("a", { href: placeOf(adapters.map(({ guid }) => guid)) }, name),
  },
  { title: "State", value: hostState, cell: (host) => (speaker(host) ? nodeStatus(speaker(host)) : status("warn", hostState(host))) },
  { title: "Rack", value: ({ adapters }) => adapters.find(({ rack }) => rack)?.rack ?? "" },
  {
    title: "Adapters, and where they are cabled", class: "message", value: ({ ends }) => ends[0]?.far.node.name,
    text: ({ adapters, ends }) => [
      ...adapters.map(({ name, kind, guid, lid }) => `${name} ${kind} ${guid} LID ${lid}`),
      ...ends.map(({ guid = "", lid = "", port, far, link }) => `${guid} LID ${lid} port ${port} ${linkState(link)} ${far.node.name} ${far.panel ?? `port ${far.port}`}`),
    ].join(" "),
    cell: adapterList,
  },
  errorsColumn((/** @type {Host} */ { adapters, ends }) => [...ends, ...adapters.flatMap(({ uncabled }) => uncabled)].reduce((sum, end) => sum + (end.errors ?? 0), 0)),
];
