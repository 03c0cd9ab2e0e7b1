import { changed, get, live, session, show } from "../api.js";
import { ask } from "../dialog.js";
import { card, count, fill, h, notice, status, toast, toneOf, when } from "../dom.js";
import { downloadButton, hint, whole } from "../fabric/parts.js";
import { actionButton, perform } from "../form.js";
import { placeOf } from "../health/findings.js";
import { recall, remembered } from "../place.js";
import { spanPicker, spanQuery } from "../span.js";
import { dataTable } from "../table.js";

const severities = ["info", "warning", "critical"];
const mostEvents = 2000;

const eventColumns = [
  { title: "Time", class: "time", value: (event) => event.sequence, text: (event) => when(event.time), cell: (event) => when(event.time).split(" ").map((part) => [h("span", null, part), " "]) },
  { title: "Severity", value: (event) => severities.indexOf(event.severity), text: (event) => event.severity, cell: ({ severity }) => status(toneOf(severity), severity) },
  {
    title: "Event", class: "message", value: (event) => event.name, text: ({ message, name, category, nodes }) => `${message} ${name} ${category} ${nodes ?? ""}`,
    cell: ({ message, name, category, nodes, id, event_id: kind }) => [message, " ", h("div", { class: "muted" }, kind && `alarm ${id} · `, `${name} · ${category}`,
      nodes?.length > 0 && [" · ", h("a", { href: placeOf(nodes) }, "Map")])],
  },
];

const alarmColumns = [
  ...eventColumns,
  {
    title: "Acknowledged", class: "nowrap", value: (alarm) => alarm.acknowledged_by,
    cell: (alarm) => (alarm.acknowledged_by ? status("muted", `by ${alarm.acknowledged_by}`) : session.may_enable ? actionButton("Acknowledge", [`alarm acknowledge ${alarm.id}`]) : "no"),
  },
  { title: "", cell: ({ id, message, after_clear: afterClear }) => actionButton("Clear", [`alarm clear ${id}`], { confirm: [h("p", null, message), notice("warn", `Clearing repairs nothing, and ${afterClear}.`)] }) },
];

/** Takes only alarms that the user has read in the dialog, and that still stand in those words. */
async function acknowledge(alarms) {
  const title = `Acknowledge ${count(alarms.length, "alarm")}`;
  if (!await ask(title, h("ul", { class: "scroll alarm-list" }, alarms.map(({ message }) => h("li", null, message))), "Acknowledge")) return;
  const standing = new Map((await show("alarms show"))[0].map(({ id, message }) => [id, message]));
  const same = alarms.filter(({ id, message }) => standing.get(id) === message);
  if (same.length < alarms.length) toast("warn", `${count(alarms.length - same.length, "alarm has", "alarms have")} ended or changed meanwhile.`);
  if (same.length === 0) return;
  const { error } = await perform(same.map(({ id }) => `alarm acknowledge ${id}`));
  toast(error ? "bad" : "good", error ?? `Acknowledged ${count(same.length, "alarm")}.`);
}

export default async function alarmsPage(page, _, signal) {
  const severity = remembered(h("select", { name: "severity" }, ["All", "Warning and critical", "Critical"].map((title, i) => h("option", { value: severities[i] }, title))));
  const category = remembered(h("select", { name: "category" }, h("option", { value: "" }, "All"), recall("category") && h("option", null, recall("category"))));
  const text = remembered(h("input", { type: "search", name: "text", placeholder: "A node, a port, a word" }));
  const alarmTable = dataTable({ columns: alarmColumns, name: "alarms", empty: "No alarm stands." });
  const eventTable = dataTable({ columns: eventColumns, name: "events", empty: "There are no such events." });
  const unacknowledged = () => alarmTable.matching().filter((alarm) => !alarm.acknowledged_by);
  const acknowledgeAll = h("button", { type: "button", hidden: !session.may_enable, disabled: true, onclick: () => acknowledge(unacknowledged()) }, "Acknowledge all shown");
  const [alarmNotes, eventNotes] = [h("div"), h("div")];
  let [alarms, events] = [[], []];

  function draw() {
    const inCategory = (event) => !category.value || event.category === category.value;
    alarmTable.show(alarms, (alarm) => severities.indexOf(alarm.severity) >= severity.selectedIndex && inCategory(alarm), text.value);
    eventTable.show(events, inCategory, text.value);
    acknowledgeAll.disabled = unacknowledged().length === 0;
  }

  async function load() {
    const query = () => `severity=${severity.value || "info"}&limit=${mostEvents}${spanQuery()}`;
    const asked = query();
    const [standing, logged] = await Promise.all([get("alarms"), get(`events-log?${asked}`).catch((error) => ({ error, items: [], warnings: [] }))]);
    if (asked !== query()) return;
    [alarms, events] = [standing.items.reverse(), logged.items.reverse()];
    for (const name of new Set([...alarms, ...events].map((event) => event.category))) {
      if (![...category.options].some((option) => option.value === name)) category.append(h("option", null, name));
    }
    fill(alarmNotes, standing.warnings.map((warning) => notice("muted", warning)));
    fill(eventNotes, logged.error && notice("bad", logged.error.message), logged.warnings.filter((warning) => !standing.warnings.includes(warning)).map((warning) => notice("warn", warning)),
      logged.total > events.length && hint(`These are the latest ${whole(events.length)} of ${whole(logged.total)} events of this severity. A span finds the earlier ones.`));
    eventTable.hidden = Boolean(logged.error);
    draw();
  }

  severity.onchange = () => {
    draw();
    changed();
  };
  category.onchange = text.oninput = draw;
  page.append(
    h("div", { class: "row toolbar filters" }, h("label", null, "Severity", severity), h("label", null, "Category", category), h("label", null, "Text", text),
      h("span", { class: "spacer" }), acknowledgeAll),
    card("Alarms", alarmTable, alarmNotes),
    card("Events", h("div", { class: "row" }, spanPicker(changed, "Latest"), h("span", { class: "spacer" }), downloadButton("Download logs", "logs.tar.gz")), eventNotes, eventTable));
  await live(signal, load);
}
