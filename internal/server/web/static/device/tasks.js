// The switch's tasks, whoever started them: a bar for each that runs, and how the latest ended.
import { live, show } from "../api.js";
import { h, status, when } from "../dom.js";
import { actionButton } from "../form.js";
import { dataTable } from "../table.js";
import { column } from "./forms.js";

/** @typedef {{label: string, done: number, total: number, unit: string}} Progress */
/**
 * @typedef {{id: number, command: string, user: string, state: string, started: string,
 *   progress?: Progress, cancellable: boolean, outcome?: string, warnings?: string[]}} Task
 */

const shownEnded = 4;
/** @type {Record<string, string>} */
const tones = { done: "good", running: "warn", cancelled: "muted" };

/** @param {Progress} progress */
function amount({ done, total, unit }) {
  const figure = (/** @type {number} */ n) => (unit === "bytes" ? (n / 1e6).toFixed(1) : n);
  return `${figure(done)}${total > 0 ? ` of ${figure(total)}` : ""} ${unit === "bytes" ? "MB" : unit}`;
}

/** @param {Progress} [progress] */
const meter = (progress) => h("div", { class: "transfer" },
  h("progress", { "aria-label": "Progress", value: progress && progress.total > 0 && String(progress.done / progress.total) }),
  h("span", { class: "muted" }, progress ? `${progress.label}: ${amount(progress)}` : "Working…"));

/** @param {Task} task */
const outcome = (task) => [task.outcome, (task.warnings ?? []).map((text) => h("div", null, status("warn", text)))];

/** @type {import("./forms.js").Column<Task>[]} */
const columns = [
  column("Task", "id", "number"), { title: "Started", class: "nowrap", value: (task) => when(task.started) }, column("User", "user", "nowrap"), column("Command", "command", "command"),
  { ...column("State", "state", "nowrap"), cell: (task) => status(tones[task.state] ?? "bad", task.state) },
  { title: "Progress or outcome", class: "outcome", cell: (task) => (task.state === "running" ? meter(task.progress) : outcome(task)) },
  { title: "", class: "number", cell: (task) => task.cancellable && actionButton("Cancel", [`tasks cancel ${task.id}`],
    { danger: true, title: "Stop the task", confirm: "A transfer stops at once, and a flash after the board in hand." }) },
];

/**
 * Resolves to a table that stays up to date until signal ends the page.
 * @param {AbortSignal} signal
 */
export async function taskTable(signal) {
  const table = dataTable({ columns, empty: "Transfers, reloads and work on modules show here. They go on if you leave the page." });
  let isBusy = false;
  await live(signal, async () => {
    /** @type {Task[]} */
    const tasks = (await show("tasks show"))[0].toReversed();
    const running = tasks.filter((task) => task.state === "running");
    table.show([...running, ...tasks.filter((task) => task.state !== "running").slice(0, shownEnded)]);
    isBusy = running.length > 0;
  }, () => (isBusy ? 1000 : 0));
  return table;
}
