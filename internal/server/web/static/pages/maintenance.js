// Images and updates, restarts, backups and revisions.
import { live, quote, show } from "../api.js";
import { actions, failoverButton } from "../device/actions.js";
import { column } from "../device/forms.js";
import { transferForm } from "../device/progress.js";
import { taskTable } from "../device/tasks.js";
import { card, h, notice, refill, status, when } from "../dom.js";
import { downloadButton, hint } from "../fabric/parts.js";
import { actionButton } from "../form.js";
import { dataTable } from "../table.js";

const bankTones = { active: "good", damaged: "bad", idle: "muted", empty: "muted" };

const imageColumns = [
  column("Kind", "kind"), column("Bank", "bank"), { ...column("State", "state"), cell: (row) => status(bankTones[row.state] ?? "warn", row.state) },
  column("Version", "version"), { title: "Build", value: (row) => row.build || "" }, { title: "Date", class: "nowrap", value: (row) => row.date?.slice(0, 10) }, column("Note", "note"),
];

const revisionColumns = [
  column("Revision", "number", "number"), { title: "Time", class: "nowrap", value: (row) => row.time && when(row.time) }, column("Author", "author", "nowrap"), column("Change", "summary", "summary"),
  { title: "", class: "number", cell: (row) => (row.isCurrent ? status("good", "in force") : actionButton("Roll back", [`config rollback ${row.number}`],
    { confirm: `The whole configuration, passwords too, becomes that of revision ${row.number}, as a new revision.` })) },
];

const updateForm = (signal) => transferForm({
  button: "Update",
  fields: [
    { name: "kind", label: "Image", options: ["software", "firmware"] }, { name: "path", label: "File or folder on the server" },
    { name: "module", label: "Board (firmware only)", placeholder: "all", required: false },
  ],
  lines: ({ kind, path, module }) => [path && `update ${kind} ${quote(path)}${kind === "firmware" && module ? ` ${quote(module)}` : ""}`],
}, signal);

const exportForm = (signal) => transferForm({
  button: "Back up",
  fields: [{ name: "what", label: "What", options: ["configuration", "logs"] }, { name: "path", label: "File or folder on the server" }],
  lines: ({ what, path }) => [path && `${what === "logs" ? "exportLogs" : "exportCONF"} ${quote(path)}`],
}, signal);

const importForm = (signal) => transferForm({
  button: "Restore", confirm: "The backup replaces the whole configuration, passwords too, as one revision.",
  fields: [{ name: "path", label: "Backup on the server" }],
  lines: ({ path }) => [path && `importCONF ${quote(path)}`],
}, signal);

const rollbackButton = (kind) => actionButton(`Roll back ${kind}`, [`image rollback ${kind}`],
  { danger: true, confirm: `An update that waits is withdrawn. Otherwise the switch goes back to its earlier ${kind} at once.` });

const restartButtons = (hasStandby) => actions(
  actionButton("Reload", ["reload"], { danger: true, confirm: "Management restarts, and images that wait are activated. New firmware resets each board in turn, which cuts off its hosts meanwhile." }),
  rollbackButton("software"), rollbackButton("firmware"), hasStandby && failoverButton(),
  actionButton("Factory default", ["factory-default"], { danger: true, confirm: "Every setting, passwords too, goes back to the factory's, as one revision. Logs, images and earlier revisions stay." }));

export default async function maintenancePage(main, parameters, signal) {
  const [images, revisions] = [dataTable({ columns: imageColumns }), dataTable({ columns: revisionColumns, search: true })];
  const [server, restarts] = [h("div"), h("div")];
  await live(signal, async () => {
    const [banks, history, ftp, management] = await show("images show", "revisions show", "ftp show", "smb-state show");
    const settings = (text) => h("a", { href: "#/settings?view=ftp" }, text);
    images.show(banks);
    revisions.show(history.toReversed().map((row, i) => ({ ...row, isCurrent: i === 0 })));
    refill(server, ftp.server ? hint("From the FTP server ", settings(ftp.server), ". The image waits in the idle bank until a reload.")
      : notice("warn", ["Updates and backups need an FTP server. ", settings("Name one"), "."]));
    refill(restarts, restartButtons([management.smb1, management.smb2].includes("standby")));
  });
  main.append(
    h("div", { class: "tasks" }, card("Tasks", await taskTable(signal))),
    h("div", { class: "cards" },
      h("div", null, card("Images", images), card("Update", server, updateForm(signal)),
        card("Logs", hint("One archive of the logs, alarms, counters, topology and routes, with no secrets."), downloadButton("Download logs.tar.gz", "logs.tar.gz"))),
      h("div", null,
        card("Backups", hint("A backup of the configuration goes to the FTP server with its secrets."), exportForm(signal), h("h3", null, "Restore the configuration"), importForm(signal)),
        card("Restart and reset", restarts))),
    card("Revisions", revisions));
}
