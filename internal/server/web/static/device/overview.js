// What the side panel shows while no part is chosen.
import { session } from "../api.js";
import { card, details, h, status } from "../dom.js";
import { temperatureStatus } from "./sensors.js";

export function overviewCards({ faces, inventory, heat, version, firmware, management, manager }, model) {
  const ports = faces.flatMap((face) => face.ports ?? []);
  const active = ports.filter((port) => port.lanes.some((lane) => lane.status?.state === "Active"));
  const failed = inventory.modules.filter((module) => module.state === "failed").map((module) => module.name);
  const hottest = heat.temperatures?.toSorted((a, b) => b.celsius - a.celsius)[0];
  return [
    card("Device", details([
      ["Name", session.name], ["Model", model], ["Software", `${version.version}, build ${version.build}`], ["Firmware", firmware.self?.firmware],
      ["Ports", `${active.length} of ${ports.length} active`],
      ["Modules", failed.length ? h("span", { class: "bad" }, `✕ ${failed.join(", ")} failed`) : status("good", "none has failed")],
      ["Hottest", hottest && [temperatureStatus(hottest), ` ${hottest.module} (modelled)`]],
    ])),
    card("Local subnet manager", details([
      ["State", status({ master: "good", standby: "good" }[manager.state] ?? "muted", manager.state)], ["Priority", manager.priority],
      ["Port GUID", manager.port_guid && h("code", null, manager.port_guid)], ["Routing", manager.active_algorithm], ["Topology", manager.active_topology],
      ["Sweeps", manager.sweep_interval ? `every ${manager.sweep_interval} s` : "only on a change"], ["LMC", manager.lmc],
    ]), h("a", { href: "#/routing" }, "Routing settings")),
    card("Management", details([
      ["sMB1", management.smb1], ["sMB2", management.smb2], ["Up since", management.up_since],
      ["CPU", `${management.cpu}, ${management.cpu_cores} cores`], ["CPU time", `${management.cpu_seconds} s`], ["Memory", `${management.memory_mib} MiB`],
    ])),
  ];
}
