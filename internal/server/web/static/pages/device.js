// The switch itself: its front and rear, the chosen part's details, and its sensors.
import { live, show } from "../api.js";
import { ignoreSecondClick } from "../clicks.js";
import { connector, frontView } from "../device/front.js";
import { legend } from "../device/lights.js";
import { moduleDetails } from "../device/module.js";
import { overviewCards } from "../device/overview.js";
import { pairLine } from "../device/pair.js";
import { picker } from "../device/picker.js";
import { portDetails } from "../device/port.js";
import { rearView } from "../device/rear.js";
import { sensorCards } from "../device/sensors.js";
import { card, h, refill, status } from "../dom.js";
import { loadFabric } from "../fabric.js";
import { recall, remember } from "../place.js";

/** A chassis with more front slots than this leaves no room on the screen for its other side. */
const mostSlotsForBothSides = 4;

async function loadState() {
  const [inventory, front, heat, { fans }, { power }, management, manager, version, firmware] = await show(
    "modules show", "front show", "temperature show", "fans show", "power show", "smb-state show", "sm-info show", "version show", "module-firmware show");
  const faces = front ?? [];
  const hot = new Set(heat.temperatures?.filter((row) => row.level !== "normal").map((row) => row.module));
  for (const module of [...inventory.modules, ...faces, ...faces.flatMap((face) => face.routers ?? [])]) module.hot = hot.has(module.name);
  return { inventory, faces, heat, fans, power, management, manager, version, firmware };
}

export default async function devicePage(main, parameters, signal) {
  let state, chosen = recall("part") || undefined, side = recall("side") === "Rear" ? "Rear" : "Front";
  const [sides, panel, sensors] = [h("div", { class: "row" }), h("aside", { "aria-label": "Details" }), h("div")];
  const [drawing, pair] = [picker(choose), pairLine(signal)];
  const sockets = [["No link", "open"], ["Cable", "copper"], ["Optical adapter", "optical"]].map(([text, kind]) => [text, connector(kind, 3, 3, 34)]);
  const chassis = card(null, sides, drawing, legend(sockets), h("p", { class: "muted" }, "Click a port or a module, or reach it with the arrow keys and press Enter."));
  const noChassis = card(null, h("p", { class: "muted" }, "Management sits on an adapter, which has no front panel."));
  chassis.hidden = noChassis.hidden = true;
  main.append(h("div", { class: "device-layout" }, h("div", null, chassis, noChassis, sensors), panel));

  const isISR = () => state.inventory.model !== "ISR";
  const chosenPort = () => state.faces.flatMap((face) => face.ports ?? []).find((port) => `port ${port.label}` === chosen);

  async function choose(key) {
    chosen = key;
    remember("part", key);
    drawChassis();
    await drawPanel();
    // In a narrow window the details open over the drawing, and perhaps under the pointer.
    if (!key || panel.offsetWidth < chassis.offsetWidth) return;
    ignoreSecondClick();
    drawing.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
  }

  function sideButton(name, modules) {
    const failed = modules.filter((module) => module.state === "failed").length;
    const turn = () => {
      side = name;
      remember("side", name);
      drawChassis();
    };
    return h("button", { type: "button", "data-key": name, "aria-pressed": String(side === name), onclick: turn }, name, failed > 0 && [" ", status("bad", `${failed} failed`)]);
  }

  function drawChassis() {
    const { faces, inventory: { model, modules } } = state;
    [chassis.hidden, noChassis.hidden] = [faces.length === 0, faces.length > 0];
    const rear = modules.filter((module) => module.rear);
    const title = isISR() ? model.replace("ISR", "VOLTAIRE  ISR ") : faces[0]?.ports?.[0]?.lanes[0].status?.node ?? "";
    const views = { Front: () => frontView(title, faces), ...rear.length > 0 && { Rear: () => rearView(rear) } };
    const oneSide = rear.length > 0 && faces.length > mostSlotsForBothSides;
    refill(sides, oneSide && [sideButton("Front", modules.filter((module) => !module.rear)), sideButton("Rear", rear)]);
    drawing.show(oneSide ? views[side]() : Object.entries(views).map(([name, view]) => [h("h2", null, name), view()]), chosen);
  }

  async function drawPanel() {
    // The whole fabric is large, and only a port's details need it.
    const wanted = chosen;
    const fabric = chosenPort() && await loadFabric();
    if (wanted !== chosen) return;
    const [port, module] = [fabric && chosenPort(), state.inventory.modules.find(({ name }) => name === chosen)];
    panel.classList.toggle("chosen", Boolean(port || module));
    if (!port && !module) return refill(panel, overviewCards(state, isISR() ? state.inventory.model : state.faces[0]?.type, pair));
    const close = () => choose(undefined).then(() => drawing.querySelector("[tabindex='0']").focus());
    refill(panel, card(null,
      h("div", { class: "row" }, h("h2", { class: "spacer" }, port ? `Port ${port.label}` : module.name), h("button", { type: "button", "data-key": "close", onclick: close }, "Close")),
      port ? portDetails(port, { ...state, fabric }) : moduleDetails(module, state)));
  }

  await live(signal, async () => {
    state = await loadState();
    drawChassis();
    refill(sensors, sensorCards(state));
    await drawPanel();
  });
}
