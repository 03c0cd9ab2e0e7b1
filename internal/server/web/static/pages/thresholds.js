import { live, show } from "../api.js";
import { declared } from "../declared.js";
import { card, count, fill, h, notice } from "../dom.js";
import { forEditors, previewButton, previewForm } from "../fabric/editor.js";
import { force, hint, numberColumn, whole } from "../fabric/parts.js";
import { remember, remembered } from "../place.js";
import { dataTable } from "../table.js";

const columnsFor = (edit) => [
  { title: "Counter", value: ({ counter }) => counter }, numberColumn("Alarm at", (row) => row.count), numberColumn("Within", ({ seconds }) => seconds, (n) => `${whole(n)} s`),
  {
    title: "", class: "number",
    cell: ({ counter }) => forEditors(h("button", { type: "button", "data-key": counter, onclick: () => edit(counter) }, "Edit"), " ", previewButton("Delete", `config pm threshold delete ${counter}`)),
  },
];

const thresholdForm = (counter) => previewForm("Set a threshold", [
  { name: "count", label: "Alarm at", ...declared("pm.thresholds", "count") },
  { name: "seconds", label: "Within (s)", required: false, placeholder: "an hour", ...declared("pm.thresholds", "seconds") },
], ({ count: most, seconds }, edited) => [most && (edited("count") || edited("seconds")) && `config pm threshold set ${counter} ${most}${seconds && ` per ${seconds}`}`], { subject: counter });

/** A choice of counter, and the form of its threshold. */
function thresholdEditor() {
  const choice = remembered(h("select", { name: "counter", onchange: open }, declared("pm.thresholds", "index").options.map((name) => h("option", null, name))));
  const slot = h("div");
  let stored;
  const refresh = () => stored && slot.firstChild.show(stored.find(({ counter }) => counter === choice.value) ?? {});
  function open() {
    choice.selectedIndex = Math.max(choice.selectedIndex, 0);
    fill(slot, thresholdForm(choice.value));
    refresh();
  }
  open();
  return {
    content: [h("h3", null, "Add or change one"), h("p", null, h("label", null, "Counter", choice)), slot],
    show(thresholds) {
      stored = thresholds;
      refresh();
    },
    edit(counter) {
      remember("counter", choice.value = counter);
      open();
      slot.querySelector("input").focus();
    },
  };
}

export default async function thresholdsPage(page, _, signal) {
  const editor = thresholdEditor();
  const table = dataTable({ columns: columnsFor(editor.edit), empty: "No counter raises an alarm." });
  const polling = previewForm("Change the polling",
    [{ name: "mode", label: "Polling", ...declared("pm.mode") }, { name: "interval", label: "Every (s)", ...declared("pm.interval") },
      { name: "auto_clear", label: "Clear before saturation", ...declared("pm.auto-clear") }],
    (values, edited) => [
      edited("mode") && `config pm pm ${values.mode}`, edited("interval") && `config pm interval set ${values.interval}`,
      edited("auto_clear") && `config pm auto-clear set ${values.auto_clear}${values.auto_clear === "enable" ? force() : ""}`,
    ], { stored: true });
  const flapping = previewForm("Change the flapping alarm",
    [{ name: "downs", label: "Times down", required: false, ...declared("pm.flapping", "count") }, { name: "within", label: "Within (s)", required: false, ...declared("pm.flapping", "seconds") }],
    ({ downs, within }, edited) => [(edited("downs") || edited("within")) && `config pm flapping ${downs ? `set ${downs}${within && ` per ${within}`}` : "delete"}`], { stored: true });
  const [lastPoll, idle] = [hint(), h("div")];

  page.append(idle, h("div", { class: "halves" },
    card("Counter thresholds", hint("An alarm stands while a port has counted so many within the time."), table, forEditors(editor.content)),
    h("div", null, card("Polling", lastPoll, polling), card("Flapping", hint("A link that goes down so often raises a critical alarm. Leave the count empty for none."), flapping))));
  await live(signal, async () => {
    const [thresholds, pm] = await show("threshold show", "pm show");
    const [downs, within] = pm.flapping.match(/\d+/g) ?? [];
    fill(idle, pm.mode === "disable" && notice("warn", "Polling is disabled, so no counter raises an alarm."));
    table.show(thresholds);
    editor.show(thresholds);
    polling.show(pm);
    flapping.show({ downs, within });
    fill(lastPoll, pm.ports ? `The last poll, at ${pm.last_poll}, read ${count(pm.ports, "port")} in ${whole(pm.poll_ms)} ms.` : "There has been no poll yet.");
  });
}
