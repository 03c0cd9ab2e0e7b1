// Finding nodes as the shell does.
import { get } from "../api.js";
import { count, h, notice, status } from "../dom.js";
import { nodeStatus } from "../fabric.js";
import { spanQuery } from "../span.js";
import { linkButton, mostRows } from "./cables.js";

/**
 * @typedef {import("./cables.js").FabricNode} FabricNode
 * @typedef {import("./cables.js").Fabric} Fabric
 * @typedef {{node: string, port?: number}} Match
 * @typedef {{matches: Match[], exact: boolean, problem?: string}} Found
 */

/**
 * @param {string} text
 * @returns {Promise<Found>}
 */
export const lookUp = (text) => get(`find?text=${encodeURIComponent(text)}${spanQuery()}`).catch((/** @type {Error} */ error) => ({ matches: [], exact: false, problem: error.message }));

/**
 * @param {Fabric} fabric
 * @param {Found} [found]
 */
export const nodesOf = (fabric, found) => (found?.matches ?? []).flatMap((match) => fabric.byGUID.get(match.node) ?? []);

/**
 * The matches, with the adapters of one host together.
 * @param {Fabric} fabric
 * @param {Found} found
 */
export function thingsOf(fabric, found) {
  const known = found.matches.flatMap(({ node: guid, port }) => {
    const node = fabric.byGUID.get(guid);
    return node ? [{ node, port }] : [];
  });
  return [...Map.groupBy(known, (match) => (match.node.kind === "host" ? match.node.parts : match)).values()].map((matches) => ({ ...matches[0], nodes: matches.map(({ node }) => node) }));
}

/**
 * @param {Fabric} fabric
 * @param {Found} found
 * @param {(guid: string, port?: number) => void} choose
 */
export function matchList(fabric, found, choose) {
  const things = thingsOf(fabric, found);
  const row = (/** @type {typeof things[0]} */ { node, nodes, port }) => {
    const absent = nodes.filter(({ present }) => !present).length;
    const name = nodes.length > 1 ? `${node.machine}` : node.name;
    return h("li", null, h("div", null, linkButton(port ? `${name} port ${port}` : name, `match ${node.guid} ${port}`, () => choose(node.guid, port)),
      h("div", { class: "muted" }, nodes.length === 1 ? [nodeStatus(node), " ", h("span", { class: "mono" }, node.guid)] : [count(nodes.length, "adapter"), " ", absent > 0 && status("bad", `${absent} absent`)])));
  };
  return [found.problem && notice(things.length ? "warn" : "bad", found.problem),
    things.length > 0 && [h("h3", null, count(things.length, "match", "matches")), h("ul", { class: "cables matches" }, things.slice(0, mostRows).map(row))],
    things.length > mostRows && h("p", { class: "muted" }, `and ${things.length - mostRows} more`)];
}

/**
 * What to hand to path explain for one end, or undefined if the text does not name one. A switch's port stands for what is cabled to it.
 * @param {Fabric} fabric
 * @param {string} text
 * @param {Found} found
 */
export function endOfPath(fabric, text, found) {
  const [thing, another] = thingsOf(fabric, found);
  if (!thing || another || found.problem) return undefined;
  const { node, nodes, port } = thing;
  if (port && node.kind === "switch") return node.ends.find((end) => end.port === port)?.far.node.handle;
  if (found.exact && !/[\s,[]/.test(text)) return text;
  return nodes.length > 1 ? node.machine : node.handle;
}
