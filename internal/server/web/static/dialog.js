import { h } from "./dom.js";

/** Shows a modal question. Accept may return false to keep it open. Resolves to whether it was accepted. */
export function ask(title, content, button, accept = () => true) {
  const dialog = h("dialog", { "aria-label": title }, h("form", {
    async onsubmit(event) {
      event.preventDefault();
      if (await accept()) dialog.close("yes");
    },
  },
  h("h2", null, title), content,
  h("div", { class: "row" }, h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"), h("button", { type: "submit", class: "primary" }, button))));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes");
  }));
}
