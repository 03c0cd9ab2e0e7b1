import { changed, get, live, show } from "../api.js";
import { card, fill, h, notice, rate, refill } from "../dom.js";
import { busiestColumns, sheetHeading, worstColumns } from "../fabric/counted.js";
import { downloadButton, figures, force, hint, pollingPace, whole } from "../fabric/parts.js";
import { portView } from "../fabric/port.js";
import { actionButton } from "../form.js";
import { spanPicker, spanQuery } from "../span.js";
import { dataTable } from "../table.js";

const busiestListed = 10;

function fabricView() {
  const [summary, rest] = [h("div"), hint()];
  const busiest = dataTable({ columns: busiestColumns, name: "busiest", empty: "No port was seen to send anything." });
  const worst = dataTable({ columns: worstColumns, name: "worst", empty: "No port was seen to count an error." });
  return {
    content: [summary, card("Ports with the most errors", worst, rest), card("Busiest ports", busiest, h("p", null, h("a", { href: "#/inventory?tab=ports" }, "All ports")))],
    zero: actionButton("Zero all counters", [`utilities zero-counters${force()}`], { danger: true, confirm: "This clears the counters of every port that is in the fabric, and ends their alarms." }),
    query: "",
    draw(sheet) {
      fill(summary, figures([
        ["sent by hosts", rate(sheet.bytes_per_second_from_hosts)],
        ["ports sending", `${whole(sheet.ports_sending)} of ${whole(sheet.ports)}`],
        ["ports at 90% or more", whole(sheet.ports_loaded)],
        ["ports with errors", whole(sheet.ports_with_errors)],
      ]));
      busiest.show(sheet.busiest.slice(0, busiestListed));
      worst.show(sheet.worst);
      fill(rest, sheet.ports_with_errors > sheet.worst.length && `These are the worst ${sheet.worst.length} of ${whole(sheet.ports_with_errors)}. `,
        !sheet.from && sheet.worst.some(({ state }) => state === "absent") && "A port that has left the fabric is listed for a day. A span finds it later.");
    },
  };
}

export default async function countersPage(page, parameters, signal) {
  const [guid, port] = [parameters.get("node"), Number(parameters.get("port"))];
  const view = guid ? portView(guid, port) : fabricView();
  const [pace, back, heading, unpolled] = [h("span", { class: "spacer" }), h("a", { hidden: !guid }, "← Whole fabric"), h("div"), h("div")];
  const content = h("div", { hidden: true }, view.content);
  const totalsFile = h("span", null, downloadButton("Download PortCounters.csv", "PortCounters.csv"));
  const pollButton = h("button", { type: "button", title: "counters show", onclick: poll }, "Poll now");
  // What has ended is not read from the history again at each poll.
  let endedSpan;

  async function poll() {
    if (pollButton.ariaBusy) return;
    pollButton.ariaBusy = "true";
    fill(unpolled, await show("counters show top 1").then(() => null, (error) => notice("bad", `The poll failed: ${error.message}`)));
    pollButton.ariaBusy = null;
    changed();
  }

  async function draw() {
    const span = spanQuery();
    if (span === endedSpan) return;
    const [sheet, [pm]] = await Promise.all([get(`counters?${view.query}${span}`).catch((error) => ({ error })), show("pm show")]);
    if (span !== spanQuery()) return;
    totalsFile.hidden = Boolean(span);
    back.href = `#/counters${span.replace("&", "?")}`;
    refill(pace, h("a", { href: "#/thresholds" }, pm.mode === "enable" ? `Polls ${pollingPace(pm)}` : "Polling is disabled"));
    fill(heading, sheet.error ? notice("bad", sheet.error.message) : sheetHeading(sheet));
    if (sheet.to) await view.draw(sheet, pm);
    content.hidden = !sheet.to;
    endedSpan = sheet.to && span.includes("&until=") ? span : undefined;
  }

  page.append(
    h("div", { class: "row toolbar" }, back, pace, pollButton, view.zero, totalsFile),
    h("div", { class: "row toolbar" }, spanPicker(() => { endedSpan = undefined; changed(); }, "Totals")), unpolled, heading, content);
  await Promise.all([guid && !spanQuery() && poll(), live(signal, draw)]);
}
