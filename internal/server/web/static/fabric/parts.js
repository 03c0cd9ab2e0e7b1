// Small pieces that the Fabric Manager's pages share.
import { enable, session } from "../api.js";
import { h, svg, toast } from "../dom.js";

export const whole = (n = 0) => n.toLocaleString("en");

/** A real fabric wants this word where a terminal would ask. The pages ask in a dialog. */
export const force = () => (session.live ? " force" : "");

export const pollingPace = ({ interval }) => (interval === 1 ? "every second" : `every ${whole(interval)} seconds`);

export const hint = (...text) => h("p", { class: "muted" }, text);

/** Links between the views of one page. Choices are [name, title]. */
export const tabs = (label, choices, current, hrefOf) => h("div", { class: "tabs", role: "navigation", "aria-label": label },
  choices.map(([name, title]) => h("a", { href: hrefOf(name), "aria-current": name === current && "page" }, title)));

/** A share from 0 to 1, as a bar and in words. */
export const shareBar = (share = 0, text = `${Math.round(share * 100)}%`) => h("span", { class: "share" },
  svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" }, svg("rect", { width: share, height: 1 })), h("span", null, text));

/** Headline figures, each [label, value]. */
export const figures = (pairs) => h("div", { class: "figures" }, pairs.map(([label, value]) => h("div", null, h("strong", null, value), h("span", { class: "muted" }, label))));

export const numberColumn = (title, value, format = whole) => ({ title, class: "number", value: (row) => value(row) ?? 0, cell: (row) => format(value(row)) });

/** Saves a file of the API. It is fetched first, so that a failure is a message and not a page of JSON. Only forAnyone needs no privilege. */
export function downloadButton(title, file, { forAnyone = false } = {}) {
  const button = h("button", { type: "button", hidden: !session.may_enable && !forAnyone, onclick: download }, title);
  async function download() {
    if (!forAnyone && !await enable()) return;
    button.disabled = true;
    try {
      const response = await fetch(`/api/v1/${file}`);
      if (!response.ok) return toast("bad", (await response.json()).error);
      const href = URL.createObjectURL(await response.blob());
      h("a", { href, download: file.split("?")[0] }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } finally {
      button.disabled = false;
    }
  }
  return button;
}
