import { live, show } from "../api.js";
import { card, h, status, toneOf, when } from "../dom.js";
import { downloadButton, hint, whole } from "../fabric/parts.js";
import { actionButton } from "../form.js";
import { dataTable } from "../table.js";

const severities = ["info", "warning", "critical"];
const mostEvents = 2000;

const eventColumns = [
  { title: "Time", class: "nowrap", value: (event) => event.sequence, cell: (event) => when(event.time) },
  { title: "Severity", value: (event) => severities.indexOf(event.severity), cell: ({ severity }) => status(toneOf(severity), severity) },
  { title: "Event", class: "nowrap", value: (event) => event.name },
  { title: "Category", class: "nowrap", value: (event) => event.category },
  { title: "Message", class: "wide", value: (event) => event.message, cell: ({ message, nodes }) => [message, nodes?.length > 0 && [" · ", h("a", { href: `#/map?node=${nodes[0]}` }, "Map")]] },
];

const alarmColumns = [
  ...eventColumns,
  {
    title: "Acknowledged", class: "nowrap", value: (alarm) => alarm.acknowledged_by,
    cell: (alarm) => (alarm.acknowledged_by ? status("good", `by ${alarm.acknowledged_by}`) : actionButton("Acknowledge", [`alarm acknowledge ${alarm.id}`])),
  },
  { title: "", cell: ({ id }) => actionButton("Clear", [`alarm clear ${id}`], { confirm: "This ends the alarm by hand. It comes back if a sweep or a poll finds the fault again." }) },
];

export default async function alarmsPage(page, _, signal) {
  const severity = h("select", { name: "severity" }, ["All", "Warning and critical", "Critical"].map((title, i) => h("option", { value: severities[i] }, title)));
  const category = h("select", { name: "category" }, h("option", { value: "" }, "All"));
  const text = h("input", { type: "search", name: "text", placeholder: "A node, a port, a word" });
  const alarmTable = dataTable({ columns: alarmColumns, empty: "No alarm stands." });
  const eventTable = dataTable({ columns: eventColumns, empty: "Nothing has happened yet." });
  const acknowledgeAll = actionButton("Acknowledge all", ["alarm acknowledge all"]);
  const cutShort = hint(`These are the latest ${whole(mostEvents)} events of this severity. The logs have the earlier ones.`);
  let [alarms, events] = [[], []];

  function matches(event) {
    const said = `${event.name} ${event.message} ${event.nodes ?? ""}`.toLowerCase();
    return (!category.value || event.category === category.value) && text.value.toLowerCase().split(/\s+/).every((word) => said.includes(word));
  }

  function draw() {
    alarmTable.show(alarms, (alarm) => severities.indexOf(alarm.severity) >= severity.selectedIndex && matches(alarm));
    eventTable.show(events, matches);
  }

  async function load() {
    const asked = severity.value;
    const lists = await show("alarms show", `events show severity ${asked} last ${mostEvents}`);
    if (asked !== severity.value) return;
    [alarms, events] = lists.map((list) => list.reverse());
    for (const name of new Set(lists.flat().map((event) => event.category))) {
      if (![...category.options].some((option) => option.value === name)) category.append(h("option", null, name));
    }
    acknowledgeAll.disabled = alarms.every((alarm) => alarm.acknowledged_by);
    cutShort.hidden = events.length < mostEvents;
    draw();
  }

  severity.onchange = load;
  category.onchange = text.oninput = draw;
  page.append(
    h("div", { class: "row toolbar filters" }, h("label", null, "Severity", severity), h("label", null, "Category", category), h("label", null, "Text", text),
      h("span", { class: "spacer" }), acknowledgeAll, downloadButton("Download logs", "logs.tar.gz")),
    card("Alarms", alarmTable), card("Events", eventTable, cutShort));
  await live(signal, load);
}
