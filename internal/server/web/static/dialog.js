import { ignoreSecondClick } from "./clicks.js";
import { h } from "./dom.js";
import { currentVisit } from "./place.js";

/** Shows a modal question. Accept may return false to keep it open. Resolves to whether it was accepted. Leaving the page cancels it. */
export function ask(title, content, button, accept = () => true) {
  const dialog = h("dialog", { "aria-label": title }, h("form", {
    async onsubmit(event) {
      event.preventDefault();
      if (dialog.ariaBusy) return;
      ignoreSecondClick();
      dialog.ariaBusy = "true";
      try {
        if (await accept()) dialog.close("yes");
      } finally {
        dialog.ariaBusy = null;
      }
    },
  },
  h("h2", null, title), content,
  h("div", { class: "row" }, h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"), h("button", { type: "submit", class: "primary" }, button))));
  document.body.append(dialog);
  dialog.showModal();
  currentVisit().addEventListener("abort", () => dialog.close());
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes");
  }));
}
