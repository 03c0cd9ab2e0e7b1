import { live, quote, show } from "../api.js";
import { card, fill, h, status } from "../dom.js";
import { numberField, previewForm, toggle } from "../fabric/editor.js";
import { hint, shareBar, tabs, whole } from "../fabric/parts.js";
import { dataTable } from "../table.js";

const classes = { all: "All ports", adapter: "Adapters", "switch-external": "Switch ports", "switch-port0": "Switch port 0", router: "Routers" };
const levels = [...Array(16).keys()];
const dropLane = 15;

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

/** The values of the fields, left blank where the classes differ. */
function commonValues(rules) {
  const each = rules.map(({ sl2vl, high, low, high_limit }) =>
    ({ ...Object.fromEntries(levels.map((sl) => [`sl${sl}`, sl2vl[sl]])), high: tableText(high), low: tableText(low), limit: high_limit }));
  return Object.fromEntries(Object.entries(each[0]).filter(([name, value]) => each.every((other) => other[name] === value)));
}

export default async function qosPage(page, parameters, signal) {
  const chosen = Object.hasOwn(classes, parameters.get("class")) ? parameters.get("class") : "all";
  const setOrDelete = (noun, index, value) =>
    ["config qos", noun, value ? "set" : "delete", index, value && quote(value.replace(/\s/g, "")), chosen !== "all" && chosen].filter(Boolean).join(" ");
  const optional = { required: false };
  const mode = previewForm("Turn QoS on or off", [{ name: "qos", label: "Quality of service", options: toggle }], ({ qos }, edited) => [edited("qos") && `config qos qos ${qos}`]);
  const lanes = previewForm("Change the lanes", levels.map((sl) => numberField(`sl${sl}`, `SL ${sl}`, 0, 15, optional)),
    (values, edited) => levels.map((sl) => edited(`sl${sl}`) && setOrDelete("sl2vl", String(sl), values[`sl${sl}`])));
  const arbitration = previewForm("Change the arbitration", [
    { name: "high", label: "High table", placeholder: "VL:WEIGHT,…", ...optional }, { name: "low", label: "Low table", placeholder: "VL:WEIGHT,…", ...optional },
    numberField("limit", "High limit (× 4096 bytes)", 0, 255, optional),
  ], (values, edited) => Object.entries({ high: "vlarb high", low: "vlarb low", limit: "high-limit" }).map(([name, noun]) => edited(name) && setOrDelete(noun, "", values[name])));
  const [state, bars] = [h("p"), h("div")];
  lanes.className = "lanes";

  page.append(h("div", { class: "halves" },
    h("div", null, card("Tables",
      tabs("Port class", Object.entries(classes), chosen, (name) => `#/qos?class=${name}`),
      hint(chosen === "all" ? "These hold for every class without a setting of its own. A field is blank where the classes differ." : "What this class does not set, it inherits.",
        " Empty a field to unset it."),
      h("h3", null, "Virtual lane of each service level"), lanes,
      h("h3", null, "Arbitration"), hint("Weights go from 0 to 255, in units of 64 bytes. A high limit of 255 is unlimited."), arbitration)),
    h("div", null, card("State", state, mode), card("Shares", bars))));
  await live(signal, async () => {
    const [qos, rules] = await show("qos show", "vlarb show");
    const values = commonValues(rules.filter((each) => chosen === "all" || each.class === chosen));
    fill(state, qos.enabled ? status("good", "Enabled: the tables are written to the ports") : status("muted", "Disabled: the tables do not reach the ports"));
    mode.show({ qos: qos.enabled ? "enable" : "disable" });
    lanes.show(values);
    arbitration.show(values);
    fill(bars, !qos.enabled && hint("As they would be with QoS enabled."), qos.shares?.map(shares));
  });
}
