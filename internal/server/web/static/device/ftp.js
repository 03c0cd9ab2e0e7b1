// The settings of the FTP server.
import { show } from "../api.js";
import { card, h } from "../dom.js";
import { hint } from "../fabric/parts.js";
import { actionButton } from "../form.js";
import { actions } from "./actions.js";
import { settingsForm, switchOptions } from "./forms.js";

export async function ftpCards() {
  const [ftp] = await show("ftp show");
  const field = (name, label, more) => ({ name, label, value: ftp[name], command: `config ftp ${name}`, ...more });
  return [[card("FTP server",
    hint(h("a", { href: "#/maintenance" }, "Updates and backups"), " use this server. Without TLS its password travels in the clear."),
    settingsForm([
      field("server", "Server", { placeholder: "HOST[:PORT]" }), field("username", "User", { required: true }),
      field("password", "Password", { type: "password", value: "", placeholder: "unchanged" }), field("tls", "TLS", { options: switchOptions }),
      field("fingerprint", "Certificate's SHA-256"), field("timeout", "Timeout (s)", { type: "number", min: 1, max: 3600, required: true }),
    ]),
    actions(actionButton("Forget the password", ['config ftp password ""'], { danger: true, confirm: "The switch then logs in to the FTP server with no password." })))], []];
}
