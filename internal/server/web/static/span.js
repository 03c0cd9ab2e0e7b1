// A span of time, as the shell's since and until take it. The address holds it.
import { quote } from "./api.js";
import { h } from "./dom.js";
import { recall, remember } from "./place.js";

const ends = ["since", "until"];

/** @returns {[string, string][]} nothing while the page shows the present */
const chosen = () => (recall("since") ? ends.filter(recall).map((end) => [end, recall(end)]) : []);

/** For a command: " since 2h until 1h", or "". */
export const spanWords = () => chosen().map(([end, time]) => ` ${end} ${quote(time)}`).join("");

/** For a route or a link: "&since=2h&until=1h", or "". */
export const spanQuery = () => chosen().map(([end, time]) => `&${end}=${encodeURIComponent(time)}`).join("");

/**
 * @param {() => unknown} changed
 * @param {string} [none] what the page shows without a span
 * @returns {HTMLFormElement}
 */
export function spanPicker(changed, none = "Now") {
  const title = "So long ago (90s, 10m, 2h, 7d), the last such time (18:00), or a date (2030-12-31T13:45) in the switch's zone";
  const inputs = ends.map((name) => h("input", { name, value: recall(name), size: 12, list: "span-times", autocomplete: "off", title, required: name === "since", placeholder: name === "since" ? "2h, 18:00" : "now" }));
  const reset = h("button", { type: "button", hidden: !recall("since"), onclick: clear }, none);

  function apply() {
    for (const input of inputs) remember(input.name, input.value.trim());
    reset.hidden = !recall("since");
    changed();
  }

  function clear() {
    for (const input of inputs) input.value = "";
    apply();
  }

  return h("form", { class: "row span", onsubmit(/** @type {Event} */ event) { event.preventDefault(); apply(); } },
    h("label", null, "Since", inputs[0]), h("label", null, "Until", inputs[1]), h("button", null, "Show"), reset,
    h("datalist", { id: "span-times" }, ["10m", "1h", "12h", "1d", "7d", "30d"].map((value) => h("option", { value }))));
}
