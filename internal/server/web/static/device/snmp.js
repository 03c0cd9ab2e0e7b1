// The settings of SNMP.
import { live, quote, show } from "../api.js";
import { declared } from "../declared.js";
import { card, details, fill, h } from "../dom.js";
import { hint } from "../fabric/parts.js";
import { actionButton, commandForm } from "../form.js";
import { dataTable } from "../table.js";
import { actions } from "./actions.js";
import { column, deleteColumn, forAdmins, settingsForm } from "./forms.js";

const setting = (name, label, more) =>
  ({ name, label, key: `snmp.${name.replace("_", "-")}`, command: `config snmp ${name.replace("_", " ")} set`, ...more });

const agentForm = () => settingsForm([
  setting("community", "Community", { type: "password", placeholder: "unchanged" }), setting("community_access", "Access by v1 and v2c"),
  setting("heartbeat", "Heartbeat (s; 0 for none)", { required: true }), setting("contact", "Contact"), setting("location", "Location"),
]);

const userField = { name: "user", label: "User", ...declared("snmp.users", "index") };

const managerForm = () => commandForm({
  button: "Add manager",
  fields: [
    { name: "address", label: "Address", placeholder: "HOST[:PORT]" }, { name: "version", label: "Version", ...declared("snmp.managers", "version"), value: "v2c" },
    { name: "community", label: "Community (v1, v2c)", type: "password", placeholder: "the switch's", required: false, ...declared("snmp.manager-communities") },
    { ...userField, label: "User (v3)", required: false }, { name: "inform", label: "Send informs", type: "checkbox" },
  ],
  lines: ({ address, version, community, user, inform }) => [address && [
    "config snmp manager add", quote(address), version, version === "v3" ? user && `user ${quote(user)}` : community && `community ${quote(community)}`, inform && "inform",
  ].filter(Boolean).join(" ")],
});

const userForm = () => commandForm({
  button: "Add user",
  fields: [
    userField, { name: "hash", label: "Authentication", ...declared("snmp.users", "hash"), value: "sha256" },
    { name: "authKey", label: "Authentication key", type: "password" },
    { name: "cipher", label: "Encryption", options: ["none", ...declared("snmp.users", "cipher").options], value: "aes" },
    { name: "privKey", label: "Encryption key", type: "password", required: false },
  ],
  lines: ({ user, hash, authKey, cipher, privKey }) =>
    [user && authKey && `config snmp user add ${quote(user)} auth ${hash} ${quote(authKey)}${cipher === "none" ? "" : ` priv ${cipher} ${quote(privKey)}`}`],
});

export async function snmpCards(signal) {
  const managers = dataTable({
    empty: "No manager gets this switch's events.",
    columns: [column("Address", "address"), { title: "Sent as", value: (row) => `${row.version} ${row.inform ? "informs" : "traps"}${row.user ? `, ${row.user}` : ""}` },
      column("Sent", "sent", "number"), { title: "Lost", class: "number", value: (row) => row.failed + row.dropped },
      deleteColumn((row) => `config snmp manager delete ${quote(row.address)}`, (row) => `${row.address} gets no more events.`)],
  });
  const users = dataTable({
    empty: "There is no SNMPv3 user.",
    columns: [column("User", "user"), column("Authentication", "auth"), column("Encryption", "priv"),
      deleteColumn((row) => `config snmp user delete ${quote(row.user)}`, (row) => `${row.user} is no longer let in, and its keys are forgotten.`)],
  });
  const [engine, agent, test] = [h("code"), agentForm(), h("div", null, actions(actionButton("Send a test trap", ["config snmp trap test"])))];
  await live(signal, async () => {
    const [snmp] = await show("snmp show");
    if (engine.textContent !== snmp.engine_id) fill(engine, snmp.engine_id);
    agent.show(snmp);
    managers.show(snmp.managers);
    users.show(snmp.users);
    test.hidden = snmp.managers.length === 0;
  });
  return {
    columns: [
      [card("Agent", details([["Engine id", engine]]), agent), card("SNMPv3 users", users, forAdmins(h("h3", null, "Add a user, or give one new keys"), userForm()))],
      card("Managers", managers, test, forAdmins(h("h3", null, "Add or replace a manager"), managerForm()), hint("Communities and keys are stored, and shown nowhere.")),
    ],
  };
}
