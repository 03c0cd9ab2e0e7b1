// Lists of buttons for fixed commands.
import { session } from "../api.js";
import { h } from "../dom.js";
import { actionButton } from "../form.js";

/** Buttons, each beside the line that it runs. */
export function actions(...buttons) {
  const shown = buttons.flat(Infinity).filter((button) => button && !button.hidden);
  return shown.length > 0 && h("div", { class: "device-actions" }, shown.map((button) => [button, h("code", { class: "muted" }, button.title)]));
}

export function emulatorActions(...buttons) {
  const list = session.emulated && actions(buttons);
  return list && [h("h3", null, "In the emulator"), list];
}

export const failoverButton = () => actionButton("Fail over", ["smb failover"],
  { danger: true, confirm: "Management restarts on the standby board. The fabric goes on forwarding." });
