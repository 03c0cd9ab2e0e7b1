// The details of a front port, and what can be done to it.
import { session } from "../api.js";
import { details, h, notice, rate } from "../dom.js";
import { countersLink } from "../fabric.js";
import { force } from "../fabric/parts.js";
import { actionButton } from "../form.js";
import { actions, emulatorActions } from "./actions.js";
import { stateStatus } from "./lights.js";
import { mapLink, moduleHands } from "./module.js";

function laneDetails({ light, status: port }, isOnlyLane, fabric, adapterButtons) {
  if (!port) return details([["State", stateStatus(light)]]);
  const { peer } = port;
  const end = fabric.byGUID.get(port.guid)?.ends.find((each) => each.port === port.port);
  // The label of a 12X port does not tell its lanes apart.
  const words = isOnlyLane && port.panel ? port.panel : `${port.guid} ${port.port}`;
  const manage = (flag) => [`utilities port-manage ${words} ${flag}${flag === "-e" ? "" : force()}`];
  return [
    details([
      ["State", stateStatus(light)], ["Link", `${port.state}, ${port.physical_state}`], ["Rate", port.width && `${port.width} ${port.speed}`],
      ["Chip", [mapLink(port.guid, port.node), ` port ${port.port}`]], ["LID", port.lid],
      ["Cabled to", peer ? [mapLink(peer.guid, peer.node), ` port ${peer.port}`] : end && [mapLink(end.far.node.guid, end.far.node.name), ` port ${end.far.port}`]],
      ["Its GUID", peer && h("code", null, peer.guid)], ["Its LID", peer?.lid],
      ["Sends", peer && end && fabric.polled && rate(end.sends)], ["Receives", peer && end && fabric.polled && rate(end.far.sends)], ["Errors", end && fabric.polled && (end.errors ?? 0).toLocaleString("en")],
    ]),
    end?.link.faults?.map((fault) => notice("warn", fault)),
    end && h("p", null, countersLink(end, "Counter graphs")),
    actions(light === "disabled" ? actionButton("Enable port", manage("-e")) : [
      actionButton("Disable port", manage("-d"), { danger: true, confirm: "The link goes down, and stays so until the port is enabled." }),
      peer && actionButton("Reset port", manage("-r"), { confirm: "The link goes down for a moment, and trains anew." }),
    ]),
    emulatorActions(
      peer ? actionButton("Pull cable", [`emulator link down ${words}`]) : end && light === "down" && actionButton("Insert cable", [`emulator link up ${words}`]),
      adapterButtons),
  ];
}

export function portDetails(port, { inventory, fabric }) {
  const isOnlyLane = port.lanes.length === 1;
  const adapter = inventory.modules.find((module) => module.name === port.label);
  const adapterButtons = session.emulated && inventory.modelled && isOnlyLane
    && (adapter ? moduleHands(adapter, "adapter") : actionButton("Fit optical adapter", [`emulator module insert ${port.label} optical`]));
  return [
    adapter && details([["Optical adapter", stateStatus(adapter.state)], ["Serial number", adapter.serial]]),
    port.lanes.map((lane, i) => [!isOnlyLane && h("h3", null, `Lane ${i + 1} of this 12X port`), laneDetails(lane, isOnlyLane, fabric, adapterButtons)]),
  ];
}
