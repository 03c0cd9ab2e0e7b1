// A form whose command is a transfer, with a bar that follows it.
import { get, session } from "../api.js";
import { fill, h } from "../dom.js";
import { commandForm } from "../form.js";

const pause = () => new Promise((resolve) => setTimeout(resolve, 250));

const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

const ownTransfer = (progress) => (progress?.unit === "bytes" && progress.user === session.user ? progress : null);

export function transferForm(options, signal) {
  const [bar, words] = [h("progress", { "aria-label": "Transfer" }), h("span", { class: "muted" })];
  const meter = h("div", { class: "transfer", hidden: true }, bar, words);
  const form = commandForm(options);

  function draw(progress) {
    if (progress?.total > 0) bar.value = progress.done / progress.total;
    else bar.removeAttribute("value");
    fill(words, progress ? `${progress.label}: ${megabytes(progress.done)}${progress.total > 0 ? ` of ${megabytes(progress.total)}` : ""} MB` : "Working…");
    meter.hidden = false;
  }

  form.addEventListener("submit", async () => {
    try {
      for (await pause(); form.ariaBusy && !signal.aborted; await pause()) {
        // While a dialog asks, nothing runs yet.
        if (!document.querySelector("dialog[open]")) draw(ownTransfer(await get("progress")));
      }
    } finally {
      meter.hidden = true;
    }
  });
  return [form, meter];
}
