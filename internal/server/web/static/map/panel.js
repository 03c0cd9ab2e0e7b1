// What the side of the map says of the fabric, of what is chosen, and of a path.
import { session } from "../api.js";
import { count, details, h, notice, rate, status } from "../dom.js";
import { countersLink, linkRate, linkStatus, nodeStatus, portWords } from "../fabric.js";
import { actionButton, cli } from "../form.js";

const mostRows = 100;

function cableButton(end) {
  const { link, node, far } = end;
  if (!session.emulated || !session.may_enable) return undefined;
  if (link.state !== "down") return actionButton("Pull", [`emulator link down ${portWords(end)}`], { danger: true });
  return [node, far.node].every((each) => each.present || each.kind !== "switch") && actionButton("Plug in", [`emulator link up ${portWords(end)}`]);
}

const nodeButton = (node, pick) => h("button", { type: "button", class: "plain link", onclick: () => pick(node.guid) }, node.name);

function cableRow(end, pick, withNear) {
  const { link, far } = end;
  const place = (at) => countersLink(at, at.panel ?? `port ${at.port}`);
  return h("li", null,
    h("div", null, withNear && [nodeButton(end.node, pick), " "], place(end), " to ", nodeButton(far.node, pick), " ", place(far),
      h("div", { class: "muted" }, linkStatus(link), " ", linkRate(link), link.load > 0 && `, ${rate(Math.max(end.sends ?? 0, far.sends ?? 0))} (${Math.round(100 * link.load)}%)`),
      link.faults?.map((fault) => h("div", { class: "warn" }, fault))),
    cableButton(end));
}

function cables(ends, pick, withNear) {
  const troubledFirst = ends.toSorted((a, b) => (a.link.tone === "good") - (b.link.tone === "good"));
  return [h("ul", { class: "cables" }, troubledFirst.slice(0, mostRows).map((end) => cableRow(end, pick, withNear))),
    ends.length > mostRows && h("p", { class: "muted" }, `and ${ends.length - mostRows} more`)];
}

export function fabricPanel(fabric, pick) {
  const tally = (kind) => {
    const all = fabric.nodes.filter((node) => node.kind === kind);
    const absent = all.filter((node) => !node.present).length;
    const machines = kind === "host" ? new Set(all.map((node) => node.parts)).size : all.length;
    return all.length > 0 && [machines.toLocaleString("en"), machines < all.length && ` with ${count(all.length, "adapter")}`, absent > 0 && [" ", status("bad", `${absent} absent`)]];
  };
  const troubled = fabric.links.filter((link) => link.tone !== "good");
  return [h("h2", null, "Fabric"),
    details([["Switches", tally("switch")], ["Hosts", tally("host")], ["Routers", tally("router")], ["Links", fabric.links.length.toLocaleString("en")]]),
    troubled.length ? [h("h3", null, `${count(troubled.length, "link")} to look at`), cables(troubled.map((link) => link.ends[0]), pick, true)] : h("p", null, status("good", "All links are active.")),
    h("p", { class: "muted" }, "Choose a switch, host or link for its details. A stacked box is a group, which opens. Drag or use the arrow keys to move, and the wheel or + and − to zoom.")];
}

export function nodePanel(node, pick, setEnd) {
  const endButton = (title, which) => h("button", { type: "button", "data-key": which, onclick: () => setEnd(which, node) }, title);
  return [h("h2", null, node.name),
    details([["State", nodeStatus(node)], ["Kind", node.kind + (node.home ? ", where this manager sits" : "")], ["Description", node.description !== node.name && node.description],
      ["GUID", h("span", { class: "mono" }, node.guid)], ["LID", node.lid || undefined], ["Group", node.group], ["Rack", node.rack]]),
    node.kind !== "switch" && h("p", { class: "row" }, endButton("Path from here", "from"), endButton("Path to here", "to")),
    h("h3", null, count(node.ends.length, "cable")), cables(node.ends, pick, false),
    node.parts.length > 1 && [h("h3", null, `${node.machine} has ${count(node.parts.length, node.kind === "switch" ? "chip" : "adapter")}`),
      cables(node.parts.filter((part) => part !== node).flatMap((part) => part.ends), pick, true)]];
}

export const bundlePanel = (bundle, pick) => [h("h2", null, count(bundle.links.length, "cable")), cables(bundle.links.map((link) => link.ends[0]), pick, true)];

export function pathPanel({ line, explanation, error, forwardEnds }, pick) {
  if (!explanation) return [cli([line]), notice("bad", error)];
  const { verdict, findings } = explanation;
  const toneOf = (finding) => ({ ok: "good", slow: "warn", fails: "bad" })[finding.outcome];
  return [notice(toneOf(verdict), `${verdict.outcome.toUpperCase()}: ${verdict.cause}`),
    verdict.remedy && h("p", null, "To mend it: ", h("code", null, verdict.remedy)), cli([line]),
    forwardEnds.length > 0 && [h("h3", null, `There, on SL ${explanation.sl}`), cables(forwardEnds, pick, true)],
    h("details", null, h("summary", null, "Checks"), findings.map((finding) => h("p", null, status(toneOf(finding), finding.check), `: ${finding.cause}`)))];
}
