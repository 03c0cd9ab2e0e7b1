// Lists of cables, each with what can be done to it.
import { session } from "../api.js";
import { count, h, rate } from "../dom.js";
import { countersLink, linkRate, linkStatus, portWords } from "../fabric.js";
import { actionButton } from "../form.js";

/**
 * @typedef {{guid: string, name: string, handle: string, kind: string, machine?: string, present: boolean, drained?: boolean, ends: End[], parts: FabricNode[]}} FabricNode
 * @typedef {{node: FabricNode, port: number, panel?: string, sends?: number, drained?: boolean, link: Link, far: End}} End
 * @typedef {{ends: End[], state: string, tone: string, errors: number, load?: number, pulled?: boolean, causes?: string[], faults?: string[]}} Link
 * @typedef {{links: Link[], byGUID: Map<string, FabricNode>}} Fabric
 */

/**
 * What a panel can ask of the page.
 * @typedef {object} Controls
 * @property {(guid: string, port?: number) => void} pick
 * @property {(guid: string, port?: number) => void} askToDrain
 * @property {boolean} mayAct is false for the past, and for a read-only account
 * @property {(link: Link) => boolean} isHeld tells the cable that was just worked on, which stays in its list
 */

export const mostRows = 100;

/** @param {Link} link */
export const linkKey = (link) => link.ends.map((end) => `${end.node.guid}/${end.port}`).sort().join(" ");

/**
 * @param {string} text
 * @param {string} key
 * @param {() => void} onclick
 */
export const linkButton = (text, key, onclick) => h("button", { type: "button", class: "plain link", "data-key": key, onclick }, text);

/**
 * @param {End} end
 * @param {Controls} controls
 */
function buttons(end, controls) {
  const { link, node, far } = end;
  const drained = link.ends.find((each) => each.drained);
  const canBeDrained = link.state !== "down" && link.ends.every((each) => each.node.kind === "switch" && !each.node.drained);
  return h("div", { class: "actions" },
    link.pulled && actionButton("Plug in", [`emulator link up ${portWords(end)}`]),
    session.emulated && link.state !== "down" && actionButton("Pull", [`emulator link down ${portWords(end)}`], { danger: true }),
    drained ? actionButton("Undrain", [`utilities port undrain ${portWords(drained)}`], { preview: true })
      : canBeDrained && h("button", { type: "button", "data-key": `drain ${far.node.guid} ${far.port}`, onclick: () => controls.askToDrain(node.guid, end.port) }, "Drain…"));
}

/**
 * @param {End} end
 * @param {Controls} controls
 * @param {boolean} withNear
 */
function cableRow(end, controls, withNear) {
  const { link, far } = end;
  const key = linkKey(link);
  const name = (/** @type {End} */ at) => [linkButton(at.node.name, `${key} ${at.node.guid}`, () => controls.pick(at.node.guid)), " "];
  const place = (/** @type {End} */ at) => countersLink(at, at.panel ?? `port ${at.port}`);
  const load = link.load && `${rate(Math.max(end.sends ?? 0, far.sends ?? 0))} (${Math.round(100 * link.load)}%)`;
  return h("li", { "data-row": key },
    h("div", null, withNear && name(end), place(end), " to ", name(far), place(far),
      h("div", { class: "muted" }, linkStatus(link), " ", [linkRate(link), load, link.errors && count(link.errors, "error"), ...link.causes ?? []].filter(Boolean).join(", ")),
      link.faults?.map((fault) => h("div", { class: "warn" }, fault))),
    controls.mayAct && buttons(end, controls));
}

/**
 * The order stays whatever the cables' states are. Of a list that is too long, those in trouble are shown.
 * @param {End[]} ends
 * @param {Controls} controls
 * @param {boolean} withNear
 */
export function cables(ends, controls, withNear) {
  const urgency = (/** @type {End} */ { link }) => (controls.isHeld(link) ? 3 : link.pulled ? 2 : Number(link.tone !== "good"));
  const shown = new Set(ends.toSorted((a, b) => urgency(b) - urgency(a)).slice(0, mostRows));
  return [h("ul", { class: "cables" }, ends.filter((end) => shown.has(end)).map((end) => cableRow(end, controls, withNear))),
    ends.length > mostRows && h("p", { class: "muted" }, `and ${ends.length - mostRows} more`)];
}

/**
 * A list under a heading, or nothing if it is empty.
 * @param {string} title
 * @param {Link[]} links
 * @param {Controls} controls
 */
export const linkList = (title, links, controls) =>
  links.length > 0 && [h("h3", null, title), cables(links.map(({ ends }) => ends.find((end) => end.node.present) ?? ends[0]), controls, true)];

/**
 * The pulled cables that a panel does not list otherwise. Any of them may be why something is missing.
 * @param {Fabric} fabric
 * @param {End[]} listed
 * @param {Controls} controls
 */
export function pulledCables(fabric, listed, controls) {
  const others = fabric.links.filter((link) => (link.pulled || controls.isHeld(link)) && !listed.some((end) => end.link === link));
  return linkList("Cables pulled in the fabric", others, controls);
}
