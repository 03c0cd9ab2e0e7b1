// One port: its graphs and its counters.
import { get, show } from "../api.js";
import { card, fill, h, notice, rate, refill, status } from "../dom.js";
import { countersLink, linkRate, linkStatus, nodeLink, portWords } from "../fabric.js";
import { actionButton } from "../form.js";
import { dataTable } from "../table.js";
import { graph } from "./graph.js";
import { force, hint, numberColumn, pollingPace, whole } from "./parts.js";

const perSecond = (n) => `${Number(n.toPrecision(3)).toLocaleString("en", { maximumFractionDigits: 6 })}/s`;

function graphs(samples, pm) {
  if (samples.length < 2) {
    return hint(`A graph needs two polls, and this port has had ${samples.length ? "one" : "none"}. `,
      pm.mode === "enable" ? `The switch polls ${pollingPace(pm)}.` : "Polling is disabled, so only Poll now adds to it.");
  }
  return h("div", { class: "cards" },
    graph("Traffic", samples, { series: [["sends", "Sends"], ["receives", "Receives"]], format: rate, idle: 1000 }),
    graph("Errors", samples, { series: [["errors", "All error counters"]], format: perSecond, idle: 1 }));
}

const counterColumns = [
  { title: "Counter", value: (row) => row.name },
  { ...numberColumn("Total", (row) => row.total), cell: (row) => [row.saturated && [status("warn", "saturated"), " "], whole(row.total), row.atLeast && " or more"] },
  numberColumn("Rate", (row) => row.rate, perSecond),
];

/** Read polls the fabric, so it is for the user to ask for. Draw only looks at what has been polled. */
export function portView(end) {
  const [heading, drawn, totals] = [h("div"), h("div"), h("div", null, hint("Reading…"))];
  const { node: { guid }, port } = end;
  let { present } = end.node;

  async function read() {
    if (!present) return fill(totals, hint("The node is absent, so its counters cannot be read."));
    try {
      const [seen] = await show(`counters show ${portWords(end)}`);
      const rows = Object.entries(seen.counters).map(([name, total]) =>
        ({ name, total, rate: seen.rates[name], saturated: seen.saturated?.includes(name), atLeast: seen.at_least?.includes(name) }));
      rows.sort((a, b) => Boolean(b.total) - Boolean(a.total));
      const table = (isTraffic) => dataTable({ columns: counterColumns }).show(rows.filter(({ name }) => /(Data|Pkts|Wait)$/.test(name) === isTraffic));
      fill(totals, h("div", { class: "cards" },
        h("div", null, table(true), hint("Data counters count words of 4 bytes. These totals are read when the page opens, and by Poll now.")), table(false)));
    } catch (error) {
      fill(totals, notice("warn", error.message));
    }
  }

  async function draw(fabric, pm) {
    const { link, far, node, panel } = fabric.byGUID.get(guid)?.ends.find((each) => each.port === port) ?? end;
    present = node.present;
    zero.disabled = !present;
    refill(heading, h("h2", null, nodeLink(node), ` port ${port}`, panel && ` (${panel})`),
      h("p", null, linkStatus(link), ` ${linkRate(link)} to `, nodeLink(far.node), " ", countersLink(far, `port ${far.port}`)),
      link.faults?.map((fault) => notice("warn", fault)));
    fill(drawn, graphs(await get(`history?node=${guid}&port=${port}`), pm));
  }

  const zero = actionButton("Zero this port", [`utilities zero-counters ${portWords(end)}${force()}`],
    { danger: true, confirm: "This clears the port's counters and ends their alarms.", done: read });
  return { read, draw, zero, content: [card(null, heading, drawn), card("Counters", totals)] };
}
