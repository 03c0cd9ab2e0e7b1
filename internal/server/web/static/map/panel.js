// What the side of the map says of the fabric, of what is chosen, and of a path.
import { count, details, h, status } from "../dom.js";
import { countersLink, nodeStatus } from "../fabric.js";
import { cables, linkList, pulledCables } from "./cables.js";
import { undrainButton } from "./questions.js";

export function fabricPanel(fabric, controls) {
  const tally = (kind) => {
    const all = fabric.nodes.filter((node) => node.kind === kind);
    const machinesOf = (nodes) => (kind === "host" ? new Set(nodes.map((node) => node.parts)).size : nodes.length);
    const [machines, absent] = [machinesOf(all), all.filter((node) => !node.present).length];
    const lacking = machines < all.length ? count(absent, "adapter") : absent;
    return all.length > 0 && [machines.toLocaleString("en"), machines < all.length && ` with ${count(all.length, "adapter")}`, absent > 0 && [" ", status("bad", `${lacking} absent`)]];
  };
  const { down = [], beyond = [], troubled = [], erring = [] } = Object.groupBy(fabric.links, (link) => {
    if (link.pulled || controls.isHeld(link)) return "down";
    if (link.state === "down") return link.ends.some((end) => end.node.present) ? "down" : "beyond";
    return link.tone !== "good" ? "troubled" : link.errors ? "erring" : "well";
  });
  return [h("h2", null, "Fabric"),
    details([["Switches", tally("switch")], ["Hosts", tally("host")], ["Routers", tally("router")], ["Links", fabric.links.length.toLocaleString("en")]]),
    fabric.gaps?.map((gap) => h("p", null, status("warn", gap))),
    !fabric.polled && !fabric.span && h("p", null, status("warn", "The counters have not been polled, so errors and load are unknown.")),
    !fabric.gaps && fabric.links.length > 0 && fabric.links.every((link) => link.tone === "good") && h("p", null, status("good", fabric.span ? "All links were active." : "All links are active.")),
    linkList(`${count(down.filter((link) => link.state === "down").length, "link")} down`, down, controls),
    beyond.length > 0 && h("p", { class: "muted" }, `${count(beyond.length, "more link")} between absent nodes cannot be seen.`),
    linkList(`${count(troubled.length, "link")} to look at`, troubled, controls),
    linkList(`${count(erring.length, "link")} with errors`, erring.sort((a, b) => b.errors - a.errors), controls),
    h("p", { class: "muted" }, "Choose a switch, host or link for its details. A stacked box is a group, which opens. Drag or use the arrow keys to move, and the wheel or + and − to zoom.")];
}

const nodeDetails = (node) => details([["State", [nodeStatus(node), node.drained && [" ", status("warn", "drained")]]], ["Kind", node.kind + (node.home ? ", where this manager sits" : "")],
  ["Description", node.description !== node.name && node.description], ["GUID", h("span", { class: "mono" }, node.guid)], ["LID", node.present && node.lid || undefined], ["Group", node.group], ["Rack", node.rack]]);

function pathButtons(text, controls) {
  const button = (title, which) => h("button", { type: "button", "data-key": `${which} ${text}`, onclick: () => controls.setEnd(which, text) }, title);
  return controls.mayAct && h("p", { class: "row" }, button("Path from here", "from"), button("Path to here", "to"));
}

const uncabledPorts = (node, ends) => ends.map((end) => h("p", null, countersLink({ ...end, node }, end.panel ?? `port ${end.port}`), " has no cable", end.errors && `, and ${count(end.errors, "error")}`));

function portSection(node, port, controls) {
  const end = node.ends.find((each) => each.port === port);
  return h("div", { class: "chosen-port" }, h("h3", null, `Port ${port} of ${node.name}`),
    end ? cables([end], controls, false) : port > node.ports ? h("p", null, "It has no such port.") : uncabledPorts(node, [node.uncabled.find((each) => each.port === port) ?? { port }]));
}

/** A host is shown with all its adapters. Check is the place of a pull check, if one was asked for. */
export function nodePanel(fabric, node, port, check, controls) {
  const isWhole = node.kind !== "switch" && node.parts.length > 1;
  const own = (part) => [cables(part.ends.filter((end) => part !== node || end.port !== port), controls, false), uncabledPorts(part, part.uncabled.filter((end) => part !== node || end.port !== port))];
  const chosen = [port > 0 && portSection(node, port, controls), check && [h("h3", null, port ? "Before draining this link" : "Before draining this switch"), check]];
  const others = node.parts.filter((part) => part !== node);
  const drainButton = () => (node.drained ? undrainButton(node) : node.present && h("button", { type: "button", "data-key": "drain", onclick: () => controls.askToDrain(node.guid) }, "Drain the switch…"));
  return [h("h2", null, isWhole ? node.machine : node.name),
    isWhole ? [pathButtons(node.machine, controls), chosen, h("h3", null, `${node.machine} has ${count(node.parts.length, "adapter")}`),
      node.parts.map((part) => h("section", { class: "host-adapter" }, h("h3", null, part.name), nodeDetails(part), own(part)))]
      : [nodeDetails(node), node.kind === "switch" ? controls.mayAct && h("p", null, drainButton()) : pathButtons(node.handle, controls), chosen,
        h("h3", null, count(node.ends.length, "cable")), own(node),
        others.length > 0 && [h("h3", null, `${node.machine} has ${count(node.parts.length, "chip")}`), cables(others.flatMap((part) => part.ends), controls, true)]],
    node.parts.some((part) => !part.present || part.ends.some((end) => end.link.state === "down")) && pulledCables(fabric, node.parts.flatMap((part) => part.ends), controls)];
}

export const bundlePanel = (bundle, controls) => [h("h2", null, count(bundle.links.length, "cable")), cables(bundle.links.map((link) => link.ends[0]), controls, true)];

export const pathPanel = (fabric, question, there, controls) => [question.element,
  there.length > 0 && [h("h3", null, `There, on SL ${question.result.sl}`), cables(there, controls, true)], pulledCables(fabric, there, controls)];
