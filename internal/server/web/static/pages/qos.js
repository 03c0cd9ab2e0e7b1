import { live, quote } from "../api.js";
import { declared } from "../declared.js";
import { card, fill, h, notice, status } from "../dom.js";
import { previewForm, showWithWarnings } from "../fabric/editor.js";
import { hint, shareBar, tabs, whole } from "../fabric/parts.js";
import { policyView } from "../fabric/policy.js";
import { dataTable } from "../table.js";

const classes = { all: "All ports", adapter: "Adapters", "switch-external": "Switch ports", "switch-port0": "Switch port 0", router: "Routers" };
const levels = [...Array(declared("qos.sl2vl", "index").max + 1).keys()];
const dropLane = declared("qos.sl2vl").max;

const laneColumns = [
  { title: "VL", class: "number", cell: (lane) => lane.vl },
  { title: "Service levels", cell: (lane) => lane.sls.join(", ") },
  {
    title: "Share of a full link", class: "wide",
    cell: ({ vl, share }) => (share ? shareBar(share, `${(share * 100).toFixed(1)}%`) : status("warn", vl === dropLane ? "dropped" : "starved")),
  },
];

const shares = ({ ports, vls, mtu, lanes }) => [
  h("h3", null, `Ports with ${vls} VLs and MTU ${mtu}`), hint(Object.entries(ports).map(([name, n]) => `${classes[name]}: ${whole(n)}`).join("; ")),
  dataTable({ columns: laneColumns }).show(lanes),
];

const tableText = (entries) => (entries ?? []).map(({ vl, weight }) => `${vl}:${weight}`).join(",");

const labels = { ...Object.fromEntries(levels.map((sl) => [`sl${sl}`, `SL ${sl}`])), high: "High table", low: "Low table", limit: "High limit" };

const fieldValues = ({ sl2vl, high, low, high_limit }) =>
  ({ ...Object.fromEntries(levels.map((sl) => [`sl${sl}`, sl2vl[sl] ?? ""])), high: tableText(high), low: tableText(low), limit: high_limit ?? "" });

/** Says where a class does not follow the settings for all ports. */
function overrides({ class: name, own }) {
  const set = Object.entries(fieldValues(own)).filter(([, value]) => value !== "");
  return name !== "all" && set.length > 0 && hint(h("a", { href: `#/qos?class=${name}` }, classes[name]), ` set their own: ${set.map(([field, value]) => `${labels[field]} = ${value}`).join("; ")}.`);
}

function stateOf({ enabled, in_force, not_in_force, notes = [] }) {
  const further = notes.filter((note) => note !== not_in_force).map((note) => notice("warn", note));
  if (in_force) return [h("p", null, status("good", "Enabled: the tables are written to the ports")), further];
  return [enabled ? notice("warn", `Enabled, but not in force: ${not_in_force}`) : [h("p", null, status("muted", "Disabled")), notes.includes(not_in_force) && hint(`But ${not_in_force}.`)], further];
}

async function tablesView(page, chosen, signal) {
  const setOrDelete = (noun, index, value) =>
    ["config qos", noun, value ? "set" : "delete", index, value && quote(value.replace(/\s/g, "")), chosen !== "all" && chosen].filter(Boolean).join(" ");
  const field = (name, more) => ({ name, label: labels[name], required: false, ...more });
  const mode = previewForm("Turn QoS on or off", [{ name: "qos", label: "Quality of service", ...declared("qos.mode") }], ({ qos }, edited) => [edited("qos") && `config qos qos ${qos}`], { stored: true });
  const lanes = previewForm("Change the lanes", levels.map((sl) => field(`sl${sl}`, declared("qos.sl2vl"))),
    (values, edited) => levels.map((sl) => edited(`sl${sl}`) && setOrDelete("sl2vl", String(sl), values[`sl${sl}`])), { subject: chosen, stored: true });
  const arbitration = previewForm("Change the arbitration", [field("high"), field("low"), field("limit", declared("qos.high-limit"))],
    (values, edited) => Object.entries({ high: "vlarb high", low: "vlarb low", limit: "high-limit" }).map(([name, noun]) => edited(name) && setOrDelete(noun, "", values[name])), { subject: chosen, stored: true });
  const [state, bars, overridden] = [h("div"), h("div"), h("div")];
  const forms = h("div", { class: "inheriting" }, h("h3", null, "Virtual lane of each service level"), lanes, h("h3", null, "Arbitration"),
    hint("A table is VL:WEIGHT,… with weights in units of 64 bytes. The high limit counts 4096 bytes, and 255 is unlimited."), arbitration);
  lanes.className = "lanes";

  page.append(h("div", { class: "halves" },
    h("div", null, card("State", state, mode), card("Tables",
      tabs("Port class", Object.entries(classes), chosen, (name) => `#/qos?class=${name}`),
      hint(`A value in italics, in a dashed field, is ${chosen === "all" ? "the factory's" : "inherited from All ports"}. Empty a field to go back to that.`), overridden, forms)),
    card("Shares", bars)));
  await live(signal, async () => {
    const [qos, warnings] = await showWithWarnings("qos show");
    const { own, inherited } = qos.classes.find((each) => each.class === chosen);
    for (const [name, value] of Object.entries(fieldValues(inherited))) {
      forms.querySelector(`[name=${name}]`).placeholder = value === "" ? { high: "empty", low: "all lanes alike" }[name] : value;
    }
    fill(state, stateOf(qos), warnings);
    fill(overridden, chosen === "all" && qos.classes.map(overrides));
    mode.show({ qos: qos.enabled ? "enable" : "disable" });
    lanes.show(fieldValues(own));
    arbitration.show(fieldValues(own));
    fill(bars, !qos.in_force && hint(qos.shares.length ? "As they would be with the tables in force." : "There are none while QoS is disabled."), qos.shares.map(shares));
  });
}

export default function qosPage(page, parameters, signal) {
  const view = parameters.get("view") === "policy" ? "policy" : "tables";
  page.append(tabs("Part of QoS", [["tables", "Lanes and arbitration"], ["policy", "Policy"]], view, (name) => `#/qos?view=${name}`));
  return view === "policy" ? policyView(page, signal) : tablesView(page, Object.hasOwn(classes, parameters.get("class")) ? parameters.get("class") : "all", signal);
}
