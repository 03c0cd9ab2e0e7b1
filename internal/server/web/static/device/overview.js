// What the side panel shows while no part is chosen.
import { session } from "../api.js";
import { card, details, h, status } from "../dom.js";
import { temperatureStatus } from "./sensors.js";

function moduleSummary({ modelled, modules }) {
  const named = (state) => modules.filter((module) => module.state === state).map((module) => module.name).join(", ");
  if (named("failed")) return h("span", { class: "bad" }, `✕ ${named("failed")} failed`);
  if (named("unseen")) return h("span", { class: "warn" }, `▲ ${named("unseen")} empty or dead`);
  return modelled ? "none has failed (modelled)" : modules.length > 0 && "only their chips can be seen";
}

export function overviewCards({ faces, inventory, heat, version, firmware, management, manager }, model, pair) {
  const ports = faces.flatMap((face) => face.ports ?? []);
  const active = ports.filter((port) => port.lanes.some((lane) => lane.status?.state === "Active"));
  const hottest = heat.temperatures?.toSorted((a, b) => b.celsius - a.celsius)[0];
  return [
    card("Device", details([
      ["Name", session.name], ["Model", model], ["Software", `${version.version}, build ${version.build}`], ["Firmware", firmware.self?.firmware],
      ["Ports", ports.length > 0 && `${active.length} of ${ports.length} active`],
      ["Modules", moduleSummary(inventory)],
      ["Hottest", hottest && [temperatureStatus(hottest), ` ${hottest.module} (modelled)`]],
    ])),
    card("Local subnet manager", details([
      ["State", status({ master: "good", standby: "good" }[manager.state] ?? "muted", manager.state)], ["Pair", pair], ["Priority", manager.priority],
      ["Port GUID", manager.port_guid && h("code", null, manager.port_guid)], ["Routing", manager.active_algorithm], ["Topology", manager.active_topology],
      ["Sweeps", manager.state === "master" && (manager.sweep_interval ? `every ${manager.sweep_interval} s` : "only on a change")], ["LMC", manager.lmc],
    ]), h("a", { href: "#/routing" }, "Routing settings")),
    card("Management", details([
      ["sMB1", management.smb1], ["sMB2", management.smb2], ["Up since", management.up_since],
      ["CPU", `${management.cpu}, ${management.cpu_cores} cores`], ["CPU time", `${management.cpu_seconds} s`], ["Memory", `${management.memory_mib} MiB`],
    ])),
  ];
}
