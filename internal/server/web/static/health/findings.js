// The findings of a check, by kind and worst first.
import { card, count, h, status, toneOf } from "../dom.js";
import { hint } from "../fabric/parts.js";
import { waiveButton } from "./waivers.js";

/**
 * @typedef {object} Finding
 * @property {string} code
 * @property {string} title
 * @property {string} severity
 * @property {string} subject
 * @property {string[]} nodes
 * @property {{guid: string, port: number}} [at]
 * @property {string} cause
 * @property {string} remedy
 * @property {string} [waiver]
 * @property {string[]} waiver_nodes
 */

const [shownFirst, shownAtMost, mostLit] = [5, 200, 500];

/**
 * The address of some nodes on the map.
 * @param {string[]} nodes
 */
export const placeOf = (nodes) => (nodes.length === 1 ? `#/map?node=${nodes[0]}` : `#/map?nodes=${nodes.slice(0, mostLit)}`);

/** @param {Finding} finding */
function mapLink({ at, nodes }) {
  if (at) return h("a", { href: `#/map?node=${at.guid}&port=${at.port}` }, "Map");
  return nodes.length > 0 && h("a", { href: placeOf(nodes) }, "Map");
}

/**
 * @param {Finding} finding
 * @param {() => void} waived
 */
const findingItem = (finding, waived) => h("li", null,
  h("div", null, h("p", null, finding.cause), finding.waiver ? hint(`Waived: ${finding.waiver}`) : finding.remedy && hint(`Cure: ${finding.remedy}`)),
  mapLink(finding), !finding.waiver && waiveButton(finding, waived));

/**
 * @param {Finding[]} findings
 * @param {() => void} [waived] is called when one has got a waiver
 */
export function findingList(findings, waived = () => {}) {
  const list = (/** @type {number} */ from, /** @type {number} */ to) =>
    h("ul", { class: "findings" }, findings.slice(from, to).map((finding) => findingItem(finding, waived)));
  const [{ code, severity, waiver }] = findings;
  return [
    list(0, shownFirst),
    findings.length > shownFirst && h("details", { "data-key": `${code} ${severity} ${Boolean(waiver)}` }, h("summary", null, `${(findings.length - shownFirst).toLocaleString("en")} more`),
      list(shownFirst, shownAtMost), findings.length > shownAtMost && hint(`The report has ${count(findings.length - shownAtMost, "further finding")} of this kind.`)),
  ];
}

/**
 * @param {Finding[]} findings are ranked
 * @param {() => void} waived
 */
export const findingCards = (findings, waived) => [...Map.groupBy(findings, ({ code, severity }) => `${code} ${severity}`).values()].map((group) => {
  const [{ code, severity, title }] = group;
  const nodes = [...new Set(group.flatMap((finding) => finding.nodes))];
  return card(null,
    h("div", { class: "row kind" }, status(toneOf(severity), severity), h("h2", null, `${title}: ${group.length.toLocaleString("en")}`), h("code", { class: "muted spacer" }, code),
      group.length > 1 && nodes.length > 0 && nodes.length <= mostLit && h("a", { href: placeOf(nodes) }, "All on the map")),
    findingList(group, waived));
});
