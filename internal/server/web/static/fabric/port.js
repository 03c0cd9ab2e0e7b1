// One port: its graphs and its counters.
import { get, quote } from "../api.js";
import { card, fill, h, notice, rate, refill, status } from "../dom.js";
import { linkRate, linkStatus, loadFabric } from "../fabric.js";
import { actionButton } from "../form.js";
import { spanQuery } from "../span.js";
import { dataTable } from "../table.js";
import { mapLink, portLink, portStatus } from "./counted.js";
import { graph } from "./graph.js";
import { force, hint, numberColumn, pollingPace, whole } from "./parts.js";

const perSecond = (n) => `${Number(n.toPrecision(3)).toLocaleString("en", { maximumFractionDigits: 6 })}/s`;

function graphs(samples, pm) {
  if (samples.length < 2) {
    return hint(`A graph needs two polls, and this port has had ${samples.length ? "one" : "none"}${spanQuery() && " in this span"}. `,
      pm.mode === "enable" ? `The switch polls ${pollingPace(pm)}.` : "Polling is disabled, so only Poll now adds to it.");
  }
  return h("div", { class: "cards" },
    graph("Traffic", samples, { series: [["sends", "Sends"], ["receives", "Receives"]], format: rate, idle: 1000 }),
    graph("Errors", samples, { series: [["errors", "All error counters"]], format: perSecond, idle: 1 }));
}

const counterColumns = [
  { title: "Counter", value: (row) => row.name },
  { ...numberColumn("Count", (row) => row.count), cell: (row) => [row.saturated && [status("warn", "saturated"), " "], whole(row.count), row.at_least && !row.saturated && " or more"] },
  numberColumn("Rate", (row) => row.rate, perSecond),
];

/** Draw shows what has been polled, also of a port that has no cable or has left the fabric. */
export function portView(guid, port) {
  const [heading, drawn, zero] = [h("div"), h("div"), h("span")];
  const [traffic, errors] = [dataTable({ columns: counterColumns }), dataTable({ columns: counterColumns })];
  const counters = card("Counters", h("div", { class: "cards" }, h("div", null, traffic, hint("Data counters count words of 4 bytes.")), errors));
  const query = `node=${encodeURIComponent(guid)}&port=${port}`;

  async function draw({ port: seen }, pm) {
    const [fabric, samples] = await Promise.all([loadFabric().catch(() => {}), get(`history?${query}${spanQuery()}`)]);
    const node = fabric?.byGUID.get(guid);
    const link = node?.ends.find((each) => each.port === port)?.link;
    refill(heading, h("h2", null, mapLink(seen ?? { node: node?.name ?? guid, guid, port }), ` port ${port}`, seen?.panel && ` (${seen.panel})`),
      seen ? h("p", null, link && seen.state === "Active" ? [linkStatus(link), ` ${linkRate(link)}`] : portStatus(seen), seen.peer && [seen.state === "Active" ? " to " : ", cabled last to ", mapLink(seen.peer), " port ", portLink(seen.peer)])
        : notice("warn", spanQuery() ? "The history has no such port in this span." : "No poll of the last day has read such a port."),
      seen?.unread && notice("warn", "This port could not always be read, and may have counted more."),
      link?.faults?.map((fault) => notice("warn", fault)));
    fill(drawn, (seen || samples.length > 0) && graphs(samples, pm));
    refill(zero, seen && seen.state !== "absent" && actionButton("Zero this port", [`utilities zero-counters ${quote(node?.handle ?? guid)} ${port}${force()}`],
      { danger: true, confirm: "This clears the port's counters and ends their alarms." }));
    const rows = (seen?.counters ?? []).toSorted((a, b) => Boolean(b.count) - Boolean(a.count));
    traffic.show(rows.filter((row) => !row.is_error));
    errors.show(rows.filter((row) => row.is_error));
    counters.hidden = !seen;
  }

  return { query, draw, zero, content: [card(null, heading, drawn), counters] };
}
