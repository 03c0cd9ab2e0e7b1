// The switches and links that routes are to avoid, each with the way back.
import { h, status } from "../dom.js";
import { actionButton } from "../form.js";
import { dataTable } from "../table.js";

/**
 * @typedef {{guid: string, name: string, present: boolean, in_use: boolean}} DrainedSwitch
 * @typedef {{guid: string, port: number, link: string, by_hand: boolean}} DrainedLink
 * @typedef {{sm_state: string, tables_stale: boolean, drained_switches: DrainedSwitch[], drained_links?: DrainedLink[]}} Routes what routing show gives
 * @typedef {{what: unknown, state: unknown, undo: unknown}} Row
 */

/** @param {string} line */
const undrain = (line) => actionButton("Undrain", [line], { preview: true });

/**
 * @param {DrainedSwitch} drained
 * @returns {Row}
 */
const switchRow = ({ guid, name, present, in_use: inUse }) => ({
  what: ["Switch ", present ? h("a", { href: `#/map?node=${guid}` }, name) : name],
  state: inUse ? status("warn", "still in use") : !present && status("muted", "not in the fabric"),
  undo: undrain(`utilities switch undrain ${guid}`),
});

/**
 * @param {DrainedLink} drained
 * @returns {Row}
 */
const linkRow = ({ guid, port, link, by_hand: byHand }) => ({
  what: ["Link ", h("a", { href: `#/map?node=${guid}&port=${port}` }, link)],
  state: !byHand && status("warn", "found bad"),
  undo: byHand ? undrain(`utilities port undrain ${guid} ${port}`)
    : actionButton("Restore", [`config sm bad-ports restore ${guid} ${port}`], { confirm: "This forgets the link's faults, and lets routes use it again." }),
});

export function drainsView() {
  const table = dataTable({
    columns: [
      { title: "What", cell: (/** @type {Row} */ row) => row.what }, { title: "", cell: (/** @type {Row} */ row) => row.state },
      { title: "", class: "number", cell: (/** @type {Row} */ row) => row.undo },
    ],
    empty: "No switch or link is drained.",
  });
  const caveat = h("p", { class: "notice warn", hidden: true }, "This switch is not routing the fabric now, so traffic may still cross these.");

  /** @param {Routes} routes */
  function show(routes) {
    const rows = [...routes.drained_switches.map(switchRow), ...(routes.drained_links ?? []).map(linkRow)];
    caveat.hidden = rows.length === 0 || routes.sm_state === "master" && !routes.tables_stale;
    table.show(rows);
  }
  return { element: h("div", null, caveat, table), show };
}
