// The pair of managers: how it stands, its peers and its key.
import { live, quote, show } from "../api.js";
import { declared } from "../declared.js";
import { card, details, h, notice, refill, status, when } from "../dom.js";
import { hint } from "../fabric/parts.js";
import { actionButton, commandForm } from "../form.js";
import { dataTable } from "../table.js";
import { actions } from "./actions.js";
import { column, deleteColumn, forAdmins } from "./forms.js";

/** @typedef {{address: string, name: string, state: string, priority: number, settings: string, last_heard?: string}} Peer */
/** @typedef {{name: string, state: string, paired: boolean, peers: Peer[], ok: boolean, problems: string[], verdict: string}} Report */

const pause = 3000;

/**
 * Calls draw whenever the pair stands otherwise. It keeps asking, since no event tells of every change in a peer.
 * @param {AbortSignal} signal
 * @param {(report: Report) => void} draw
 */
function followPair(signal, draw) {
  let drawn = "";
  return live(signal, async () => {
    /** @type {Report[]} */
    const [report] = await show("ha show");
    for (const peer of report.peers) if (peer.state) delete peer.last_heard;
    if (JSON.stringify(report) !== drawn) draw(report);
    drawn = JSON.stringify(report);
  }, () => pause);
}

/** @param {Report} report */
function toneOf({ ok, paired, peers, problems }) {
  if (ok) return "good";
  if (paired && problems.length > 0) return "bad";
  return peers.length + problems.length > 0 ? "warn" : "muted";
}

/**
 * A few words on the pair that stay up to date, and lead to its page.
 * @param {AbortSignal} signal
 */
export function pairLine(signal) {
  const line = h("a", { href: "#/settings?view=pair", class: "pair-line" }, "asking…");
  followPair(signal, (report) => {
    const words = report.ok ? "sound" : !report.paired ? "not paired" : report.problems.length > 0 ? "not sound" : "failover not assured";
    line.title = [report.verdict, ...report.problems].join("\n");
    refill(line, status(toneOf(report), words));
  });
  return line;
}

/** @type {import("./forms.js").Column<Peer>[]} */
const peerColumns = [
  column("Peer", "address"), column("Name", "name"), column("Manager", "state"), { title: "Priority", class: "number", cell: (peer) => peer.state && peer.priority },
  { ...column("Settings", "settings"), cell: ({ settings }) => status(settings === "in step" ? "good" : "bad", settings) },
  { title: "Last heard", class: "nowrap", cell: (peer) => (peer.state ? "now" : peer.last_heard ? when(peer.last_heard) : "never") },
  deleteColumn((/** @type {Peer} */ peer) => `config ha peer delete ${quote(peer.address)}`, (/** @type {Peer} */ peer) => `${peer.address} gets no more changes. Each switch keeps the settings that it has.`),
];

const peerForm = () => commandForm({
  button: "Add peer",
  fields: [{ name: "peer", label: "Its SSH listener", placeholder: "HOST[:PORT]", ...declared("ha.peers", "index") }],
  lines: (/** @type {{peer: string}} */ { peer }) => [peer && `config ha peer add ${quote(peer)}`],
});

const keyForm = () => commandForm({
  button: "Set the key",
  fields: [{ name: "key", label: "New key", type: "password", ...declared("ha.key") }],
  lines: (/** @type {{key: string}} */ { key }) => [key && `config ha key set ${quote(key)}`],
});

/** @param {AbortSignal} signal */
export async function pairCards(signal) {
  const [standing, unpair, peers] = [h("div", { class: "pair-state" }), h("div", null), dataTable({ columns: peerColumns, empty: "This switch has no peer." })];
  await followPair(signal, (report) => {
    refill(standing, details([["This switch", `${report.name}, ${report.state}`]]), notice(toneOf(report), report.verdict), report.problems.map((problem) => notice("warn", problem)));
    peers.show(report.peers);
    refill(unpair, report.paired && actions(actionButton("Forget the key", ['config ha key set ""'],
      { danger: true, preview: true, confirm: "The pairing ends. Each switch keeps the settings that it has." })));
  });
  return {
    above: card("The pair", standing, peers),
    columns: [
      forAdmins(card("Add a peer", peerForm(), hint("Name this switch there too. When the two first meet, the master's settings of the fabric replace the other's."))),
      forAdmins(card("Key", keyForm(), unpair, hint("Give all peers the same long key. It is stored, and shown nowhere."))),
    ],
  };
}
