import { changed, live, show } from "../api.js";
import { card, fill, h, notice, rate } from "../dom.js";
import { loadFabric } from "../fabric.js";
import { endColumns, errorsColumn, linkColumns, loadColumn, trafficColumns } from "../fabric/columns.js";
import { downloadButton, figures, force, pollingPace, whole } from "../fabric/parts.js";
import { portView } from "../fabric/port.js";
import { actionButton } from "../form.js";
import { dataTable } from "../table.js";

const listed = 10;

const highest = (ends, key) => ends.filter((end) => end[key]).sort((a, b) => b[key] - a[key]);

function fabricView() {
  const summary = h("div");
  const busiest = dataTable({ columns: [...endColumns, ...trafficColumns, loadColumn((end) => end.link)], empty: "No port sent anything between the last two polls." });
  const worst = dataTable({ columns: [...endColumns, ...linkColumns((end) => end.link), errorsColumn((end) => end.errors)], empty: "No port has counted an error." });
  return {
    content: [summary, card("Ports with the most errors", worst), card("Busiest ports", busiest, h("p", null, h("a", { href: "#/inventory?tab=ports" }, "All ports")))],
    zero: actionButton("Zero all counters", [`utilities zero-counters${force()}`], { danger: true, confirm: "This clears the counters of every port and ends their alarms." }),
    read: () => show("counters show top 1"),
    draw({ links }) {
      const ends = links.flatMap((link) => link.ends);
      const [busy, faulty] = [highest(ends, "sends"), highest(ends, "errors")];
      fill(summary, figures([
        ["sent by hosts", rate(busy.reduce((sum, end) => sum + (end.node.kind === "host" ? end.sends : 0), 0))],
        ["ports sending", `${whole(busy.length)} of ${whole(ends.length)}`],
        ["links at 90% or more", whole(links.filter((link) => link.load >= 0.9).length)],
        ["ports with errors", whole(faulty.length)],
      ]));
      busiest.show(busy.slice(0, listed));
      worst.show(faulty.slice(0, listed));
    },
  };
}

function pollButton(read) {
  let polling = false;
  return h("button", {
    type: "button", title: "counters show",
    async onclick() {
      if (polling) return;
      polling = true;
      await read().finally(() => { polling = false; });
      changed();
    },
  }, "Poll now");
}

export default async function countersPage(page, parameters, signal) {
  const [guid, port] = [parameters.get("node"), Number(parameters.get("port"))];
  const end = guid && (await loadFabric()).byGUID.get(guid)?.ends.find((each) => each.port === port);
  const view = end ? portView(end) : fabricView();
  const polled = h("span", { class: "muted spacer" });
  if (guid && !end) page.append(notice("warn", `The fabric has no cable at port ${port} of ${guid}.`));
  page.append(h("div", { class: "row toolbar" }, end && h("a", { href: "#/counters" }, "← Whole fabric"), polled,
    pollButton(view.read), view.zero, downloadButton("Download PortCounters.csv", "PortCounters.csv")), ...view.content);
  await Promise.all([end && view.read(), live(signal, async () => {
    const [fabric, [pm]] = await Promise.all([loadFabric(), show("pm show")]);
    fill(polled, `Last poll: ${pm.last_poll}. `, h("a", { href: "#/thresholds" }, pm.mode === "enable" ? `Polls ${pollingPace(pm)}` : "Polling is disabled"));
    await view.draw(fabric, pm);
  })]);
}
