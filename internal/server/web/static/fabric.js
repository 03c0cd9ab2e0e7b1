// The fabric as /api/v1/fabric gives it, joined up for the pages.
import { get, quote } from "./api.js";
import { h, status } from "./dom.js";
import { spanQuery } from "./span.js";

/**
 * Resolves to {nodes, links, byGUID, polled}. Each end of a link has its node, its link and its far end,
 * each node the ends at it and the parts of its machine, and both nodes and links a tone.
 * A node's uncabled has its ports that are in no link but have errors, as ends without link and far.
 * Span is that of spanQuery, for the past. With withErrors, a link that has counted errors is in trouble.
 */
export async function loadFabric(span = "", withErrors = false) {
  const fabric = await get(`fabric?${span}`);
  for (const node of fabric.nodes) Object.assign(node, { ends: [], uncabled: (node.uncabled ?? []).map((end) => ({ ...end, node })) });
  for (const parts of Map.groupBy(fabric.nodes, (node) => (node.machine ? `${node.kind} ${node.machine}` : node.guid)).values()) {
    parts.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    for (const node of parts) node.parts = parts;
  }
  for (const link of fabric.links) {
    link.errors = (link.ends[0].errors ?? 0) + (link.ends[1].errors ?? 0);
    link.tone = link.state === "down" ? "bad" : link.state !== "active" || link.faults || link.drained || withErrors && link.errors ? "warn" : "good";
    link.ends.forEach((end, i) => {
      Object.assign(end, { node: fabric.nodes[end.node], link, far: link.ends[1 - i] });
      end.node.ends.push(end);
    });
  }
  for (const node of fabric.nodes) {
    node.ends.sort((a, b) => a.port - b.port);
    node.tone = !node.present ? "bad" : node.ends.some(({ link }) => link.tone !== "good") ? "warn" : "good";
  }
  return { ...fabric, byGUID: new Map(fabric.nodes.map((node) => [node.guid, node])) };
}

export const portName = (end) => `${end.node.name} port ${end.port}${end.panel ? ` (${end.panel})` : ""}`;

/** The words that a command takes for a port. */
export const portWords = (end) => `${quote(end.node.handle)} ${end.port}`;

export const linkState = (link) => (link.faults && link.state !== "down" ? "faulty" : link.drained && link.state === "active" ? "drained" : link.state);

export const nodeState = (node) => ({ good: "up", warn: "link trouble", bad: "absent" })[node.tone];

export const linkStatus = (link) => status(link.tone, linkState(link));

export const nodeStatus = (node) => status(node.tone, nodeState(node));

export const linkRate = (link) => (link.width ? `${link.width} ${link.speed}` : "");

/** A node's name, leading to its place on the map. */
export const nodeLink = (node) => h("a", { href: `#/map?node=${node.guid}` }, node.name);

/** Leads to a port's graphs. */
export const countersLink = (end, text) => h("a", { href: `#/counters?node=${end.node.guid}&port=${end.port}${spanQuery()}` }, text);
