// Columns for tables of nodes and of ports.
import { h, rate } from "../dom.js";
import { countersLink, linkRate, linkState, linkStatus, nodeLink, nodeState, nodeStatus } from "../fabric.js";
import { numberColumn, shareBar, whole } from "./parts.js";

const portLabel = (end) => `${end.port}${end.panel ? ` (${end.panel})` : ""}`;

export const nodeColumn = (title, nodeOf = (row) => row) =>
  ({ title, class: "node-name", value: (row) => nodeOf(row)?.name, text: (row) => nodeOf(row) && `${nodeOf(row).name} ${nodeOf(row).guid}`, cell: (row) => nodeOf(row) && nodeLink(nodeOf(row)) });

/** The filter also finds an adapter's port by its GUID and its LID. */
export const portColumn = (title, endOf = (row) => row) => ({
  title, class: "nowrap", value: (row) => endOf(row) && portLabel(endOf(row)), cell: (row) => endOf(row) && countersLink(endOf(row), portLabel(endOf(row))),
  text: (row) => endOf(row) && `${portLabel(endOf(row))} ${endOf(row).guid ?? ""} ${endOf(row).lid ?? ""}`,
});

export const guidColumn = { title: "GUID", value: (row) => row.guid, cell: (row) => h("code", null, row.guid) };

export const lidColumn = numberColumn("LID", (row) => row.lid, (lid) => lid || "");

export const nodeStateColumn = { title: "State", value: nodeState, cell: nodeStatus };

export const linkColumns = (linkOf) => [
  { title: "State", value: (row) => linkState(linkOf(row)), cell: (row) => linkStatus(linkOf(row)) },
  { title: "Rate", class: "nowrap", value: (row) => linkRate(linkOf(row)) },
];

export const errorsColumn = (errorsOf) => numberColumn("Errors", errorsOf, (n) => (n ? h("strong", { class: "warn" }, whole(n)) : "0"));

export const loadColumn = (linkOf) => ({ title: "Link load", value: (row) => linkOf(row).load ?? 0, cell: (row) => shareBar(linkOf(row).load) });

/** These are for rows that are the ends of links. */
export const endColumns = [nodeColumn("Node", (end) => end.node), portColumn("Port"), nodeColumn("Cabled to", (end) => end.far.node)];

export const trafficColumns = [numberColumn("Sends", (end) => end.sends, rate), numberColumn("Receives", (end) => end.far.sends, rate)];
