// The verdict on the fabric. It follows the daemon's own check, and makes a full one only when asked.
import { changed, enable, get, live, news, session } from "../api.js";
import { card, count, details, fill, h, notice, refill, signs, when } from "../dom.js";
import { downloadButton, hint } from "../fabric/parts.js";
import { onFabricChange } from "../verdict.js";
import { findingCards, findingList } from "./findings.js";

/** @typedef {import("./findings.js").Finding} Finding */
/** @typedef {{severity: string}} Alarm */

/**
 * @typedef {object} Check
 * @property {string} time
 * @property {"now" | "background"} source
 * @property {boolean} ok
 * @property {boolean} stale
 * @property {string} summary
 * @property {string} size
 * @property {string[]} warnings
 * @property {Finding[]} items
 * @property {Finding[]} waived
 * @property {string[]} checked
 * @property {{check: string, reason: string}[]} skipped
 */

// No event tells that a background check is over. Asking for its result costs the fabric nothing.
const [pauseWhileDue, usualPause, fullCheckLasts] = [1500, 15_000, 300_000];

const isFault = (/** @type {{severity: string}} */ { severity }) => severity !== "info";

const sentence = (/** @type {string} */ text) => text[0].toUpperCase() + text.slice(1);

/**
 * The faults that a check does not have.
 * @param {Finding[]} findings
 * @param {Check} [other]
 */
function faultsBeyond(findings, other) {
  const keyOf = (/** @type {Finding} */ { code, subject }) => `${code} ${subject}`;
  const known = new Set([...other?.items ?? [], ...other?.waived ?? []].map(keyOf));
  return findings.filter((finding) => isFault(finding) && !known.has(keyOf(finding)));
}

/**
 * @param {Check | undefined} check
 * @param {string} doubt why there is none, or why it may no longer hold
 * @param {Alarm[]} alarms
 * @param {Finding[]} unconfirmed
 * @returns {[keyof typeof signs, string]}
 */
function headline(check, doubt, alarms, unconfirmed) {
  if (!check) return ["muted", "The fabric's health is not known."];
  const tone = [...check.items, ...alarms].some(({ severity }) => severity === "critical") ? "bad" : "warn";
  if (check.items.some(isFault)) return [tone, check.summary];
  if (doubt) return ["muted", "The last check is out of date."];
  if (!check.ok || check.checked.length === 0) return ["muted", check.summary];
  if (alarms.length > 0) return [tone, `The check found no fault, but ${count(alarms.length, "alarm stands", "alarms stand")}.`];
  if (unconfirmed.length > 0) return ["warn", "The last full check found faults that may still stand."];
  return ["good", `No ${check.waived.length > 0 ? "other " : ""}fault was found in what was checked.`];
}

/** @param {Check} check */
function coverage({ checked, skipped }) {
  const gaps = Map.groupBy(skipped, ({ check, reason }) => `${checked.includes(check)} ${reason}`);
  return card("What was checked", details([
    ["Checked", checked.join(", ") || "nothing"],
    ...[...gaps.values()].map((gap) => [checked.includes(gap[0].check) ? "Only in part" : "Not checked", [gap.map(({ check }) => check).join(", "), h("span", { class: "muted" }, ` (${gap[0].reason})`)]]),
  ]));
}

/**
 * @param {HTMLElement} page
 * @param {AbortSignal} signal
 */
export async function checkView(page, signal) {
  const [verdict, actions, lists, complaint] = [h("div", { class: "spacer", role: "status" }), h("div", { class: "row" }), h("div", null), h("div", null)];
  const checkButton = h("button", { type: "button", class: "primary", title: "utilities fabric check", hidden: !session.may_enable, onclick: checkNow }, "Check now");
  const downloads = { now: downloadButton("Download report", "report.html?source=now"), background: downloadButton("Download report", "report.html?source=background", { forAnyone: true }) };
  /** @type {{background?: Check, full?: Check, alarms: Alarm[], sight: {complete: boolean, warnings: string[]}, unconfirmed: Finding[]}} */
  const known = { alarms: [], sight: { complete: true, warnings: [] }, unconfirmed: [] };
  let [failure, fullIsOld, isConnected, listed] = ["", "", true, ""];
  let pause = pauseWhileDue / 2;
  let expiry = 0;

  /** @returns {[Check | undefined, string]} the check to show, and the doubt about it */
  function current() {
    const { background, full } = known;
    if (full && (!fullIsOld || !background || background.stale)) return [full, fullIsOld && `these findings are old: ${fullIsOld}`];
    return [background, failure || (background?.stale ? background.warnings[0] : "")];
  }

  function draw() {
    const [check, ownDoubt] = current();
    const doubt = isConnected ? ownDoubt : "there is no connection to the switch";
    const unconfirmed = check === known.full ? [] : known.unconfirmed;
    const [tone, words] = headline(check, doubt, known.alarms, unconfirmed);
    refill(verdict, h("h2", { class: `headline ${tone}` }, `${signs[tone]} ${words}`), doubt && notice("warn", sentence(doubt)),
      // A doubt already tells why the alarms are incomplete.
      (known.sight.complete || !doubt) && known.sight.warnings.map((text) => notice("muted", sentence(text))),
      check && hint(`${check.source === "now" ? "Full" : "Background"} check of ${when(check.time)}: ${check.size}.`,
        check.skipped.length > 0 && ` ${count(new Set(check.skipped.map((gap) => gap.check)).size, "check was", "checks were")} left out or made only in part.`),
      known.alarms.length > 0 && h("p", null, h("a", { href: "#/alarms" }, count(known.alarms.length, "alarm stands", "alarms stand"))));
    for (const [source, button] of Object.entries(downloads)) button.hidden = check?.source !== source;
    const contents = JSON.stringify([check?.items, check?.waived, check?.checked, check?.skipped, unconfirmed]);
    if (contents === listed) return;
    listed = contents;
    refill(lists, unconfirmed.length > 0 && card("Found only by the last full check", hint("Check now tells whether these still stand."), findingList(unconfirmed, recheck)),
      check && [findingCards(check.items, recheck), check.waived.length > 0 && card(`Waived: ${check.waived.length}`, findingList(check.waived)), coverage(check)]);
  }

  /** @param {string} reason */
  function outdateFull(reason) {
    if (fullIsOld) return;
    fullIsOld = reason;
    if (!known.full) return;
    known.background = undefined;
    draw();
  }

  async function look() {
    const asked = get("findings?source=latest").catch((/** @type {Error} */ error) => error);
    const [found, alarms] = await Promise.all([asked, get("alarms")]).catch((/** @type {Error} */ error) => {
      outdateFull(error.message);
      return [error, { ...known.sight, items: known.alarms }];
    });
    [known.background, failure] = found instanceof Error ? [undefined, found.message] : [found, ""];
    pause = failure ? Math.min(2 * pause, usualPause) : known.background?.stale ? pauseWhileDue : usualPause;
    [known.alarms, known.sight] = [alarms.items.filter(isFault), alarms];
    known.unconfirmed = faultsBeyond(known.unconfirmed, known.background);
    if (known.full && !fullIsOld && known.background && !known.background.stale) {
      known.unconfirmed = faultsBeyond(known.full.items, known.background);
      if (faultsBeyond(known.background.items, known.full).length > 0) fullIsOld = "the background check has found more";
    }
    draw();
  }

  async function checkNow() {
    if (checkButton.disabled || !await enable()) return;
    fill(checkButton, "Checking…").disabled = true;
    fill(complaint);
    let meanwhile = "";
    const running = new AbortController();
    onFabricChange(running.signal, (reason) => { meanwhile ||= reason; });
    try {
      const full = await get("findings?source=now");
      Object.assign(known, { full, unconfirmed: faultsBeyond(full.items, known.background) });
      fullIsOld = meanwhile;
      clearTimeout(expiry);
      expiry = setTimeout(() => { fullIsOld ||= "the check was made more than five minutes ago"; }, fullCheckLasts);
      draw();
    } catch (error) {
      fill(complaint, notice("bad", `The check failed: ${/** @type {Error} */ (error).message}`));
    }
    running.abort();
    fill(checkButton, "Check now").disabled = false;
    changed();
  }

  // Only a full check can show that a waiver covers what only it finds.
  function recheck() {
    if (known.full) checkNow();
  }

  onFabricChange(signal, outdateFull);
  news.addEventListener("connection", (event) => {
    isConnected = /** @type {CustomEvent} */ (event).detail;
    if (!isConnected) draw();
  }, { signal });
  page.append(card(null, h("div", { class: "summary" }, verdict, fill(actions, checkButton, Object.values(downloads))), complaint), lists);
  draw();
  await live(signal, look, () => pause);
}
