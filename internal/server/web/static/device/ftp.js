// The settings of the FTP server.
import { live, show } from "../api.js";
import { card, h } from "../dom.js";
import { hint } from "../fabric/parts.js";
import { actionButton } from "../form.js";
import { actions } from "./actions.js";
import { settingsForm } from "./forms.js";

const field = (name, label, more) => ({ name, label, key: `ftp.${name}`, command: `config ftp ${name}`, ...more });

export async function ftpCards(signal) {
  const form = settingsForm([
    field("server", "Server", { placeholder: "HOST[:PORT]" }), field("username", "User", { required: true }),
    field("password", "Password", { type: "password", placeholder: "unchanged" }), field("tls", "TLS"),
    field("fingerprint", "Certificate's SHA-256"), field("timeout", "Timeout (s)", { required: true }),
  ]);
  await live(signal, async () => form.show((await show("ftp show"))[0]));
  const server = card("FTP server",
    hint(h("a", { href: "#/maintenance" }, "Updates and backups"), " use this server. Without TLS its password travels in the clear."), form,
    actions(actionButton("Forget the password", ['config ftp password ""'], { danger: true, confirm: "The switch then logs in to the FTP server with no password." })));
  return { columns: [server, []] };
}
