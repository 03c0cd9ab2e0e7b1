// The details of a slot, and what can be done to it.
import { session } from "../api.js";
import { details, h } from "../dom.js";
import { actionButton } from "../form.js";
import { actions, emulatorActions, failoverButton } from "./actions.js";
import { isFitted } from "./hardware.js";
import { stateStatus } from "./lights.js";
import { temperatureStatus } from "./sensors.js";

export const mapLink = (guid, text) => h("a", { href: `#/map?node=${guid}` }, text);

/** Pulling and failing a fitted module. */
export const moduleHands = ({ name, state }, noun = "module") => [
  actionButton(`Pull ${noun}`, [`emulator module pull ${name}`], { danger: true, confirm: `${name} leaves the switch with no warning to the fabric.` }),
  state === "ok" && actionButton(`Fail ${noun}`, [`emulator module fail ${name}`], { danger: true, confirm: `${name} dies in its slot with no warning to the fabric.` }),
];

const insertButtons = ({ name, takes = [] }) => takes.map((type) => actionButton(`Insert ${type}`, [`emulator module insert ${name} ${type}`]));

function serviceButtons({ name, state, chips, active }, { inventory }) {
  const hasStandby = inventory.modules.some((other) => other.kind === "management board" && other.state === "ok" && !other.active);
  return [
    chips && state === "ok" && actionButton("Reset", [`module reset ${name}`],
      { danger: true, confirm: `Traffic is routed round ${name} while it resets. Hosts that are cabled to it are cut off meanwhile.` }),
    inventory.modelled && actionButton("Replace", [`module replace ${name}`],
      { danger: true, confirm: `${name} is swapped for a new one, which takes over its settings. Whatever is cabled to it is cut off meanwhile.` }),
    active && hasStandby && failoverButton(),
  ];
}

export function moduleDetails(module, state) {
  const own = (rows) => rows?.find((row) => row.module === module.name);
  const [heat, fans, supply] = [state.heat.temperatures, state.fans, state.power?.supplies].map(own);
  const chips = [state.firmware.self, ...state.firmware.chips ?? []];
  const chipRow = (guid, i) => {
    const chip = chips.find((each) => each?.guid === guid);
    return [`Chip ${i + 1}`, [mapLink(guid, h("code", null, guid)), chip && h("div", { class: "muted" }, `LID ${chip.lid}, firmware ${chip.firmware}`)]];
  };
  const lanes = state.faces.find((face) => face.name === module.name)?.ports?.map((port) => port.lanes);
  return [
    details([
      ["Kind", module.kind], ["Type", module.type], ["State", stateStatus(module.state)],
      ["Role", module.kind === "management board" && module.state === "ok" && (module.active ? "active" : "standby")],
      ["Serial number", module.serial], ["Software", module.software],
      ["Ports", lanes && `${lanes.filter((port) => port.some((lane) => lane.status?.state === "Active")).length} of ${lanes.length} active`],
      ...(module.chips ?? []).map(chipRow),
      ["Temperature", heat && [temperatureStatus(heat), " (modelled)"]],
      ["Fans", fans?.fans > 0 && `${fans.fans} at ${fans.rpm.toLocaleString("en")} rpm (modelled)`],
      ["Load", supply?.state === "ok" && `${supply.watts} of ${supply.capacity_watts} W (modelled)`],
    ]),
    session.emulated && isFitted(module) && actions(serviceButtons(module, state)),
    state.inventory.modelled && module.kind !== "switch board" && emulatorActions(isFitted(module) ? moduleHands(module) : insertButtons(module)),
  ];
}
