import { live, show } from "../api.js";
import { card, count, fill, h } from "../dom.js";
import { numberField, previewButton, previewForm, toggle } from "../fabric/editor.js";
import { force, hint, numberColumn, whole } from "../fabric/parts.js";
import { dataTable } from "../table.js";

const counters = [
  "SymbolErrorCounter", "LinkErrorRecoveryCounter", "LinkDownedCounter", "PortRcvErrors", "PortRcvRemotePhysicalErrors", "PortRcvSwitchRelayErrors",
  "PortXmitDiscards", "PortXmitConstraintErrors", "PortRcvConstraintErrors", "LocalLinkIntegrityErrors", "ExcessiveBufferOverrunErrors", "VL15Dropped",
  "PortXmitData", "PortRcvData", "PortXmitPkts", "PortRcvPkts", "PortXmitWait",
];

const windowField = (more) => numberField("seconds", "Within (s)", 1, 604800, more);

const columns = [
  { title: "Counter", value: ({ counter }) => counter }, numberColumn("Alarm at", (row) => row.count), numberColumn("Within", ({ seconds }) => seconds, (n) => `${whole(n)} s`),
  { title: "", class: "number", cell: ({ counter }) => previewButton("Delete", `config pm threshold delete ${counter}`) },
];

export default async function thresholdsPage(page, _, signal) {
  const table = dataTable({ columns, empty: "No counter raises an alarm." });
  const threshold = previewForm("Set a threshold",
    [{ name: "counter", label: "Counter", options: counters }, numberField("count", "Alarm at", 1), windowField({ value: 3600 })],
    (values) => [values.count && values.seconds && `config pm threshold set ${values.counter} ${values.count} per ${values.seconds}`]);
  const polling = previewForm("Change the polling",
    [{ name: "mode", label: "Polling", options: toggle }, numberField("interval", "Every (s)", 1, 86400), { name: "auto_clear", label: "Clear before saturation", options: toggle }],
    (values, edited) => [
      edited("mode") && `config pm pm ${values.mode}`, edited("interval") && `config pm interval set ${values.interval}`,
      edited("auto_clear") && `config pm auto-clear set ${values.auto_clear}${values.auto_clear === "enable" ? force() : ""}`,
    ]);
  const flapping = previewForm("Change the flapping alarm", [numberField("downs", "Times down", 1, undefined, { required: false }), windowField({ required: false })],
    ({ downs, seconds }, edited) => [(edited("downs") || edited("seconds")) && `config pm flapping ${downs ? `set ${downs}${seconds && ` per ${seconds}`}` : "delete"}`]);
  const lastPoll = hint();
  threshold.classList.add("wide-first");

  page.append(h("div", { class: "halves" },
    card("Counter thresholds", hint("An alarm stands while a port has counted so many within the time."), table, h("h3", null, "Add or change one"), threshold),
    h("div", null, card("Polling", lastPoll, polling), card("Flapping", hint("A link that goes down so often raises a critical alarm. Leave the count empty for none."), flapping))));
  await live(signal, async () => {
    const [thresholds, pm] = await show("threshold show", "pm show");
    const [downs, seconds] = pm.flapping.match(/\d+/g) ?? [];
    table.show(thresholds);
    polling.show(pm);
    flapping.show({ downs, seconds });
    fill(lastPoll, pm.ports ? `The last poll, at ${pm.last_poll}, read ${count(pm.ports, "port")} in ${whole(pm.poll_ms)} ms.` : "There has been no poll yet.");
  });
}
