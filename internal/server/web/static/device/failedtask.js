// The frame imports this, so it may import nothing that waits for the switch.
import { news } from "../api.js";
import { fill, h, status } from "../dom.js";

/** A link for the header, which tells of a task that failed until its page has been opened. */
export function failedTaskLink() {
  const [page, key] = ["#/maintenance", "failed task"];
  const link = h("a", { id: "failed-task", href: page, "aria-live": "polite" });
  function draw() {
    if (location.hash.startsWith(page)) sessionStorage.removeItem(key);
    link.title = sessionStorage.getItem(key) ?? "";
    fill(link, status("bad", "A task did not finish")).hidden = !link.title;
  }
  news.addEventListener("event", (event) => {
    const { name, message } = /** @type {CustomEvent} */ (event).detail;
    if (name !== "task-failed") return;
    sessionStorage.setItem(key, message);
    draw();
  });
  addEventListener("hashchange", draw);
  draw();
  return link;
}
