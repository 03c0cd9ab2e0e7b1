// The result of a check, which holds only until the fabric changes.
import { news } from "./api.js";
import { fill, h, notice, refill } from "./dom.js";

const leaveFabricAlone = ["security", "system", "fabric-check"];

/**
 * Calls back with the reason whenever something has happened that may make a result untrue.
 * @param {AbortSignal} signal
 * @param {(reason: string) => void} outdate
 */
export function onFabricChange(signal, outdate) {
  news.addEventListener("event", (event) => {
    const { category, name, message } = /** @type {CustomEvent} */ (event).detail;
    if (name === "resolved" || !leaveFabricAlone.includes(category)) outdate(message);
  }, { signal });
  news.addEventListener("connection", (event) => /** @type {CustomEvent} */ (event).detail || outdate("the connection to the switch was lost"), { signal });
}

/**
 * A place for such a result. Once that is out of date, it says so and loses its ticks.
 * @param {AbortSignal} signal
 */
export function verdictView(signal) {
  const [warning, content] = [h("div", null), h("div", null)];
  /** @type {HTMLElement} */
  const element = h("div", { class: "verdict" }, warning, content);
  let [reason, isShown, runs] = ["", false, 0];

  function mark() {
    const isOutdated = isShown && reason !== "";
    element.classList.toggle("outdated", isOutdated);
    fill(warning, isOutdated && notice("warn", `This result is out of date: ${reason}.`));
    if (isOutdated) for (const tick of content.querySelectorAll(".notice.good")) tick.remove();
  }

  /**
   * Shows the content that check resolves to. What happens while it runs counts against it, and a later check wins.
   * @param {() => Promise<unknown>} check
   * @param {unknown} [meanwhile]
   */
  async function run(check, meanwhile) {
    const own = ++runs;
    reason = "";
    if (meanwhile) {
      isShown = false;
      mark();
      fill(content, meanwhile);
    }
    const result = await check().catch((/** @type {Error} */ error) => {
      if (error.name !== "Error") reportError(error);
      return notice("bad", error.message);
    });
    if (own !== runs) return;
    isShown = Boolean(result);
    refill(content, result);
    mark();
  }

  onFabricChange(signal, (why) => {
    reason ||= why;
    mark();
  });
  return { element, run };
}
