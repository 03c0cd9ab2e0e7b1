import { tabs } from "../fabric/parts.js";
import { checkView } from "../health/check.js";
import { historyView } from "../health/history.js";
import { waiversView } from "../health/waivers.js";

/** @type {Record<string, {title: string, open: (page: HTMLElement, signal: AbortSignal) => Promise<unknown>}>} */
const views = {
  now: { title: "Now", open: checkView },
  history: { title: "What happened", open: historyView },
  waivers: { title: "Waivers", open: waiversView },
};

/**
 * @param {HTMLElement} page
 * @param {URLSearchParams} parameters
 * @param {AbortSignal} signal
 */
export default async function healthPage(page, parameters, signal) {
  const wanted = parameters.get("tab") ?? (parameters.has("since") ? "history" : "");
  const tab = Object.hasOwn(views, wanted) ? wanted : "now";
  page.append(tabs("Views", Object.entries(views).map(([name, { title }]) => [name, title]), tab, (/** @type {string} */ name) => `#/health?tab=${name}`));
  await views[tab].open(page, signal);
}
