import { live, quote, run, show } from "../api.js";
import { declared } from "../declared.js";
import { card, count, details, fill, h, notice, status } from "../dom.js";
import { guidColumn } from "../fabric/columns.js";
import { drainsView } from "../fabric/drains.js";
import { forEditors, previewButton, previewForm } from "../fabric/editor.js";
import { hint, numberColumn, whole } from "../fabric/parts.js";
import { actionButton, cli } from "../form.js";
import { dataTable } from "../table.js";
import { verdictView } from "../verdict.js";

const few = (names) => names.slice(0, 4).join(", ") + (names.length > 4 ? ` and ${whole(names.length - 4)} more` : "");

function routeState(routes) {
  return [
    details([
      ["Subnet manager", status(routes.sm_state === "master" ? "good" : "muted", routes.sm_state)],
      ["Engine in force", routes.active_engine], ["Engine asked for", routes.requested_engine !== routes.active_engine && routes.requested_engine],
      ["Topology", routes.topology], ["Roots", few(routes.roots ?? [])], ["Outside the engine's rule", few(routes.outside_rule ?? [])],
      ["Busiest link", routes.pairs > 0 && `${whole(routes.max_load)} of ${count(routes.pairs, "host pair")}`],
      ["Lower bound", routes.load_lower_bound > 0 && `${count(routes.load_lower_bound, "host pair")}${routes.mixed_link_rates ? "; links differ in rate" : ""}`],
      ["Last change", routes.sm_state === "master" && `${count(routes.last_change_entries, "entry", "entries")} in ${count(routes.last_change_blocks, "block")}`],
    ]),
    routes.pairs_without_route > 0 && notice("bad", `No route for ${whole(routes.pairs_without_route)} of ${count(routes.pairs, "host pair")}.`),
    routes.tables_stale && notice("bad", "Until an engine serves, no failure is repaired and no new drain takes effect."),
    [routes.reason, ...routes.problems ?? []].filter(Boolean).map((text) => notice("warn", text)),
    routes.max_load_if_recomputed && notice("warn", `Recomputing would leave ${count(routes.max_load_if_recomputed, "host pair")} on the busiest link.`),
  ];
}

function verifyButton(verdict) {
  const lines = ["utilities route verify"];
  async function check() {
    const { results, warnings, error } = await run(lines);
    return [cli(lines), results.map(({ text }) => h("pre", { class: "report" }, text)), warnings.map((text) => notice("warn", text)),
      error ? notice("bad", error) : warnings.length === 0 && notice("good", "No fault was found.")];
  }
  return h("button", { type: "button", title: lines[0], onclick: () => verdict.run(check, [cli(lines), hint("Reading the forwarding tables…")]) }, "Verify routes");
}

/** The labels are by the names that sm-info show gives the settings. */
function managerForm(title, labels) {
  const noun = (name) => name.replaceAll("_", "-");
  return previewForm(title, Object.entries(labels).map(([name, label]) => ({ name, label, ...declared(`sm.${noun(name)}`) })),
    (values, edited) => Object.keys(labels).map((name) => edited(name) && `config sm sm-info ${noun(name)} set ${quote(values[name])}`), { stored: true });
}

const capability = (ar) => (ar.switches === undefined ? "A real fabric's switches cannot be asked whether they route adaptively."
  : `Of ${count(ar.switches, "switch", "switches")}: ${whole(ar.capable_switches)} capable, ${whole(ar.enabled_switches)} enabled.`);

const spineColumns = [
  numberColumn("Place", (spine) => spine.number),
  { title: "Switch", cell: (spine) => (spine.present ? h("a", { href: `#/map?node=${spine.guid}` }, spine.name) : status("bad", "absent")) }, guidColumn,
  { title: "", cell: (spine) => previewButton("Remove", `config sm spines ${spine.number} delete`) },
];

export default async function routingPage(page, _, signal) {
  const [state, verdict, capable, drains] = [h("div"), verdictView(signal), hint(), drainsView()];
  const manager = managerForm("Change the subnet manager", {
    priority: "Priority", mode: "Manager", sweep_interval: "Sweep every (s)", lmc: "LMC", mopvl: "Most lanes", hoq: "Head-of-queue life", slv: "Packet life in a switch",
    polling_interval: "Standby polls every (s)", polling_retries: "Standby's retries",
  });
  const engine = managerForm("Change the routing engine", { algorithm: "Engine", topology: "Expected topology", fallback: "Fall back if it fails", bad_ports: "Avoid bad links" });
  const adaptive = previewForm("Change adaptive routing",
    [{ name: "adaptive", label: "Adaptive routing", ...declared("sm.adaptive-routing", "mode") }, { name: "mask", label: "SL mask", required: false, placeholder: "all SLs" }],
    ({ adaptive: mode, mask }, edited) => [(edited("adaptive") || edited("mask") && mode === "enable")
      && `config sm adaptive-routing ${mode}${mode === "enable" && mask ? ` sl-mask ${quote(mask)}` : ""}`], { stored: true });
  const spines = dataTable({ columns: spineColumns, empty: "The list is empty, so up-down routing finds its own roots." });
  const addSpine = previewForm("Put a switch in the spine list", [{ name: "place", label: "Place", ...declared("sm.spines", "index") }, { name: "spine", label: "Switch (name or GUID)" }],
    ({ place, spine }) => [place && spine && `config sm spines ${place} set ${quote(spine)}`]);
  const recompute = actionButton("Recompute routes", ["config sm sm-info sm-initiate-fabric-configuration set"],
    { confirm: "This discovers the fabric again and computes all routes from scratch. Traffic may move to other links." });
  const offered = h("span", { hidden: true }, recompute);

  page.append(h("div", { class: "halves" },
    h("div", null, card("Subnet manager", manager), card("Engine", engine)),
    h("div", null, card("Routes", state, forEditors(h("div", { class: "row" }, verifyButton(verdict), offered), verdict.element)), card("Drained", drains.element),
      card("Spine list", hint("Only up-down routing uses it."), spines, forEditors(h("h3", null, "Add a switch"), addSpine)), card("Adaptive routing", capable, adaptive))));
  // These two need no scan, so the manager can be seen and set while the fabric is lost.
  const stored = live(signal, async () => {
    const [routes, settings] = await show("routing show", "sm-info show");
    fill(state, routeState(routes));
    offered.hidden = routes.sm_state !== "master";
    drains.show(routes);
    manager.show(settings);
    engine.show(settings);
  });
  const scanned = live(signal, async () => {
    const [ar, list] = await show("adaptive-routing show", "spines show");
    adaptive.show({ adaptive: ar.mode, mask: ar.mode === "enable" ? ar.sl_mask : "" });
    fill(capable, capability(ar));
    spines.show(list);
  });
  await Promise.all([stored, scanned]);
}
