import { live, show } from "../api.js";
import { card, compareNames, fill, h, notice, status } from "../dom.js";
import { loadFabric } from "../fabric.js";
import {
  endColumns, errorsColumn, guidColumn, lidColumn, linkColumns, loadColumn, nodeColumn, nodeStateColumn, portColumn, trafficColumns,
} from "../fabric/columns.js";
import { hostColumns, hostsOf } from "../fabric/hosts.js";
import { numberColumn, tabs } from "../fabric/parts.js";
import { rackColumns } from "../fabric/rack.js";
import { dataTable } from "../table.js";

const caveats = h("div");

async function nodesInOrder() {
  const { nodes, polled, gaps = [] } = await loadFabric();
  fill(caveats, gaps.map((gap) => notice("warn", gap)), !polled && notice("warn", "The counters have not been polled, so errors and load are unknown."));
  return nodes.sort((a, b) => compareNames(a.name, b.name));
}

const endsInOrder = async () => (await nodesInOrder()).flatMap((node) => node.ends);
const portsOf = (node) => [...node.ends, ...node.uncabled.map((end) => ({ ...end, link: { state: "no cable", tone: "muted" }, far: {} }))].sort((a, b) => a.port - b.port);
const linksUp = (node) => node.ends.filter(({ link }) => link.state !== "down").length;
const rackColumn = { title: "Rack", value: (node) => node.rack };
const nodeErrors = errorsColumn((node) => [...node.ends, ...node.uncabled].reduce((sum, end) => sum + (end.errors ?? 0), 0));

const views = {
  switches: {
    title: "Switches",
    rows: async () => (await nodesInOrder()).filter((node) => node.kind === "switch"),
    columns: [
      nodeColumn("Name"), nodeStateColumn, guidColumn, lidColumn, numberColumn("Level", (node) => node.level), { title: "Group", value: (node) => node.group },
      rackColumn, numberColumn("Links up", linksUp), numberColumn("Ports", (node) => node.ports), nodeErrors,
    ],
  },
  hosts: {
    title: "Hosts",
    rows: async () => hostsOf(await nodesInOrder()),
    columns: hostColumns,
  },
  ports: {
    title: "Ports",
    rows: async () => (await nodesInOrder()).flatMap(portsOf),
    columns: [...endColumns, ...linkColumns((end) => end.link), ...trafficColumns, errorsColumn((end) => end.errors)],
  },
  links: {
    title: "Links",
    rows: async () => (await endsInOrder()).filter((end) => end === end.link.ends[0]),
    columns: [
      nodeColumn("From", (end) => end.node), portColumn("Port"), nodeColumn("To", (end) => end.far.node), portColumn("Far port", (end) => end.far),
      ...linkColumns((end) => end.link), loadColumn((end) => end.link), errorsColumn((end) => (end.errors ?? 0) + (end.far.errors ?? 0)),
    ],
  },
  racks: {
    title: "Racks",
    empty: ["There are no racks yet. ", h("a", { href: "#/racks" }, "Add one.")],
    rows: async () => (await show("rack show"))[0],
    columns: rackColumns,
  },
  managers: {
    title: "Managers",
    empty: "The fabric has no subnet manager.",
    async rows() {
      const [{ nodes }, [managers]] = await Promise.all([loadFabric(), show("sm-list show")]);
      return managers.map((manager) => ({ ...manager, node: nodes.find((node) => node.lid && node.lid === manager.lid) }));
    },
    columns: [
      nodeColumn("Node", (manager) => manager.node), { title: "Description", value: (manager) => manager.description },
      { title: "State", value: (manager) => manager.state, cell: ({ state }) => status(state === "master" ? "good" : "muted", state) },
      numberColumn("Priority", (manager) => manager.priority), guidColumn, lidColumn, numberColumn("Port", (manager) => manager.port),
    ],
  },
};

export default async function inventoryPage(page, parameters, signal) {
  const tab = Object.hasOwn(views, parameters.get("tab")) ? parameters.get("tab") : "switches";
  const table = dataTable({ ...views[tab], search: true });
  page.append(tabs("Tables", Object.entries(views).map(([name, { title }]) => [name, title]), tab, (name) => `#/inventory?tab=${name}`), fill(caveats), card(null, table));
  await live(signal, async () => table.show(await views[tab].rows()));
}
