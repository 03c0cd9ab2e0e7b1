import { live, quote, run, show } from "../api.js";
import { card, count, details, fill, h, notice, status } from "../dom.js";
import { guidColumn } from "../fabric/columns.js";
import { numberField, previewButton, previewForm, toggle } from "../fabric/editor.js";
import { hint, numberColumn, whole } from "../fabric/parts.js";
import { actionButton, cli } from "../form.js";
import { dataTable } from "../table.js";

const few = (names) => names.slice(0, 4).join(", ") + (names.length > 4 ? ` and ${whole(names.length - 4)} more` : "");

function routeState(routes) {
  return [
    details([
      ["Subnet manager", status(routes.sm_state === "master" ? "good" : "muted", routes.sm_state)],
      ["Engine in force", routes.active_engine], ["Engine asked for", routes.requested_engine !== routes.active_engine && routes.requested_engine],
      ["Topology", routes.topology], ["Roots", few(routes.roots ?? [])], ["Outside the engine's rule", few(routes.outside_rule ?? [])],
      ["Busiest link", routes.pairs > 0 && `${whole(routes.max_load)} of ${count(routes.pairs, "host pair")}`],
      ["Lower bound", routes.load_lower_bound > 0 && `${count(routes.load_lower_bound, "host pair")}${routes.mixed_link_rates ? "; links differ in rate" : ""}`],
      ["Last change", `${count(routes.last_change_entries, "entry", "entries")} in ${count(routes.last_change_blocks, "block")}`],
      ["Drained switches", routes.drained_switches?.length > 0 && routes.drained_switches.map((s) => h("div", null, s.name + (s.in_use ? " (in use)" : s.present ? "" : " (not in the fabric)")))],
      ["Drained", routes.drained?.length > 0 && routes.drained.map((link) => h("div", null, link))],
    ]),
    [routes.reason, ...routes.problems ?? []].filter(Boolean).map((text) => notice("warn", text)),
    routes.max_load_if_recomputed && notice("warn", `Recomputing would leave ${count(routes.max_load_if_recomputed, "host pair")} on the busiest link.`),
  ];
}

function verifyButton(report) {
  const lines = ["utilities route verify"];
  return h("button", {
    type: "button", title: lines[0],
    async onclick() {
      fill(report, cli(lines), hint("Reading the forwarding tables…"));
      const { results, error } = await run(lines);
      fill(report, cli(lines), results.map(({ text }) => h("pre", { class: "report" }, text)), error ? notice("bad", error) : notice("good", "No fault was found."));
    },
  }, "Verify routes");
}

/** The fields are named as sm-info show names them. */
const managerForm = (title, fields) => previewForm(title, fields, (values, edited) =>
  fields.map(({ name }) => edited(name) && `config sm sm-info ${name.replaceAll("_", "-")} set ${quote(values[name])}`));

const spineColumns = [
  numberColumn("Place", (spine) => spine.number),
  { title: "Switch", cell: (spine) => (spine.present ? h("a", { href: `#/map?node=${spine.guid}` }, spine.name) : status("bad", "absent")) }, guidColumn,
  { title: "", cell: (spine) => previewButton("Remove", `config sm spines ${spine.number} delete`) },
];

export default async function routingPage(page, _, signal) {
  const [state, report, capable] = [h("div"), h("div"), hint()];
  const manager = managerForm("Change the subnet manager", [
    numberField("priority", "Priority", 0, 15), { name: "mode", label: "Manager", options: toggle }, numberField("sweep_interval", "Sweep every (s)", 0, 86400),
    numberField("lmc", "LMC", 0, 7), { name: "mopvl", label: "Most lanes", options: ["vl0", "vl0-1", "vl0-3", "vl0-7", "vl0-14"] },
    numberField("hoq", "Head-of-queue life", 0, 31), numberField("slv", "Packet life in a switch", 0, 31),
    numberField("polling_interval", "Standby polls every (s)", 1, 3600), numberField("polling_retries", "Standby's retries", 1, 1000),
  ]);
  const engine = managerForm("Change the routing engine", [
    { name: "algorithm", label: "Engine", options: ["balanced-routing", "rearrangeable", "up-down", "deadlock-free"] },
    { name: "topology", label: "Expected topology", options: ["auto", "3-stage-CLOS", "5-stage-CLOS"] },
    { name: "fallback", label: "Fall back if it fails", options: toggle }, { name: "bad_ports", label: "Avoid bad links", options: toggle },
  ]);
  const adaptive = previewForm("Change adaptive routing",
    [{ name: "adaptive", label: "Adaptive routing", options: toggle }, { name: "mask", label: "SL mask", required: false, placeholder: "all SLs" }],
    ({ adaptive: mode, mask }, edited) => [(edited("adaptive") || edited("mask") && mode === "enable")
      && `config sm adaptive-routing ${mode}${mode === "enable" && mask ? ` sl-mask ${quote(mask)}` : ""}`]);
  const spines = dataTable({ columns: spineColumns, empty: "The list is empty, so up-down routing finds its own roots." });
  const addSpine = previewForm("Put a switch in the spine list", [numberField("place", "Place", 1, 9999), { name: "spine", label: "Switch (name or GUID)" }],
    ({ place, spine }) => [place && spine && `config sm spines ${place} set ${quote(spine)}`]);
  const recompute = actionButton("Recompute routes", ["config sm sm-info sm-initiate-fabric-configuration set"],
    { confirm: "This discovers the fabric again and computes all routes from scratch. Traffic may move to other links." });

  page.append(h("div", { class: "halves" },
    h("div", null, card("Subnet manager", manager), card("Engine", engine)),
    h("div", null, card("Routes", state, h("div", { class: "row" }, verifyButton(report), recompute), report),
      card("Spine list", spines, h("h3", null, "Add a switch"), addSpine), card("Adaptive routing", capable, adaptive))));
  await live(signal, async () => {
    const [routes, settings, ar, list] = await show("routing show", "sm-info show", "adaptive-routing show", "spines show");
    fill(state, routeState(routes));
    manager.show(settings);
    engine.show(settings);
    adaptive.show({ adaptive: ar.mode, mask: ar.mode === "enable" ? ar.sl_mask : "" });
    fill(capable, `Of ${count(ar.switches, "switch", "switches")}: ${whole(ar.capable_switches)} capable, ${whole(ar.enabled_switches)} enabled.`);
    spines.show(list);
  });
}
