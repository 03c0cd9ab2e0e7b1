// Images and updates, restarts, backups and revisions.
import { live, quote, session, show } from "../api.js";
import { actions, failoverButton } from "../device/actions.js";
import { column, forAdmins } from "../device/forms.js";
import { taskTable } from "../device/tasks.js";
import { card, h, notice, refill, status, when } from "../dom.js";
import { downloadButton, hint } from "../fabric/parts.js";
import { actionButton, commandForm } from "../form.js";
import { dataTable } from "../table.js";

const bankTones = { active: "good", damaged: "bad", idle: "muted", empty: "muted" };

/** Only the emulator's chips run the firmware of these banks. */
const bankTone = ({ kind, state }) => (kind === "firmware" && state === "active" && !session.emulated ? "muted" : bankTones[state] ?? "warn");

const imageColumns = [
  column("Kind", "kind"), column("Bank", "bank"), { ...column("State", "state"), cell: (row) => status(bankTone(row), row.state) },
  column("Version", "version", "nowrap"), { title: "Build", value: (row) => row.build || "" }, { title: "Date", class: "nowrap", value: (row) => row.date && new Date(row.date).toISOString().slice(0, 10) }, column("Note", "note", "summary"),
];

function currentStatus({ confirm_by: deadline, unstored }) {
  if (deadline) return status("warn", `undone at ${when(deadline).slice(11)} unless confirmed`);
  return unstored ? status("warn", "in force, but not on disk") : status("good", "in force");
}

const revisionColumns = [
  column("Revision", "number", "number"), { title: "Time", class: "nowrap", value: (row) => row.time && when(row.time) }, column("Author", "author", "nowrap"), column("Change", "summary", "summary"),
  { title: "", class: "number", cell: (row) => (row.isCurrent ? currentStatus(row) : actionButton("Roll back", [`config rollback ${row.number}`],
    { preview: true, confirm: `The whole configuration, passwords too, becomes that of revision ${row.number}, as a new revision.` })) },
];

const updateForm = () => commandForm({
  button: "Update",
  fields: [
    { name: "kind", label: "Image", options: session.emulated ? ["software", "firmware"] : ["software"] }, { name: "path", label: "File or folder on the server" },
    session.emulated && { name: "module", label: "Board (firmware only)", placeholder: "all", required: false },
  ].filter(Boolean),
  lines: ({ kind, path, module }) => [path && `update ${kind} ${quote(path)}${kind === "firmware" && module ? ` ${quote(module)}` : ""}`],
});

const exportForm = () => commandForm({
  button: "Back up",
  fields: [{ name: "what", label: "What", options: ["configuration", "logs"] }, { name: "path", label: "File or folder on the server" }],
  lines: ({ what, path }) => [path && `${what === "logs" ? "exportLogs" : "exportCONF"} ${quote(path)}`],
});

const importForm = () => commandForm({
  button: "Restore", preview: true, confirm: "The backup replaces the whole configuration, passwords too, as one revision.",
  fields: [{ name: "path", label: "Backup on the server" }],
  lines: ({ path }) => [path && `importCONF ${quote(path)}`],
});

function rollbackButton(kind, banks) {
  const other = banks.find((bank) => bank.kind === kind && ["next", "idle"].includes(bank.state));
  return other && actionButton(`Roll back ${kind}`, [`image rollback ${kind}`],
    { danger: true, confirm: `An update that waits is withdrawn. Otherwise the switch goes back to its earlier ${kind} at once.` });
}

const restartButtons = (banks, hasStandby) => actions(
  actionButton("Reload", ["reload"], { danger: true, confirm: "Management restarts, and images that wait are activated. New firmware resets each board in turn, which cuts off its hosts meanwhile." }),
  rollbackButton("software", banks), rollbackButton("firmware", banks), hasStandby && failoverButton(),
  actionButton("Factory default", ["factory-default"], { danger: true, preview: true, confirm: "Every setting, passwords too, goes back to the factory's, as one revision. Logs, images and earlier revisions stay." }));

export default async function maintenancePage(main, parameters, signal) {
  const [images, revisions] = [dataTable({ columns: imageColumns }), dataTable({ columns: revisionColumns, search: true })];
  const [server, restarts] = [h("div"), h("div")];
  const update = session.live ? hint("This is a real fabric, and real hardware is never flashed: use its maker's tools.")
    : [hint("The image waits in the idle bank until a reload. Tasks, above, shows how far it is."), updateForm()];
  const transfers = [card("Update", update),
    card("Backups", hint("A backup of the configuration goes to the FTP server with its secrets."), exportForm(), h("h3", null, "Restore the configuration"), importForm())];
  await live(signal, async () => {
    const [banks, history, ftp, management] = await show("images show", "revisions show", "ftp show", "smb-state show");
    const settings = (text) => h("a", { href: "#/settings?view=ftp" }, text);
    images.show(banks);
    revisions.show(history.toReversed().map((row, i) => ({ ...row, isCurrent: i === 0 })));
    refill(server, ftp.server ? hint("Updates and backups use the FTP server ", settings(ftp.server), ".")
      : notice("warn", ["Updates and backups need an FTP server. ", settings("Name one"), "."]));
    for (const each of transfers) each.hidden = !ftp.server;
    refill(restarts, restartButtons(banks, [management.smb1, management.smb2].includes("standby")));
  });
  main.append(
    h("div", { class: "tasks" }, card("Tasks", await taskTable(signal))),
    card("Images", images, forAdmins(server)),
    ...forAdmins(h("div", { class: "cards" },
      h("div", null, transfers[0], card("Restart and reset", restarts)),
      h("div", null, transfers[1],
        card("Logs", hint("One archive of the logs, alarms, counters, topology and routes, with no secrets."), downloadButton("Download logs.tar.gz", "logs.tar.gz"))))),
    card("Revisions", revisions));
}
