// The settings of SNMP.
import { live, quote, show } from "../api.js";
import { card, details, h } from "../dom.js";
import { hint } from "../fabric/parts.js";
import { actionButton, commandForm } from "../form.js";
import { dataTable } from "../table.js";
import { actions } from "./actions.js";
import { column, deleteColumn, settingsForm, switchOptions } from "./forms.js";

const agentForm = (snmp) => settingsForm([
  { name: "community", label: "Community", type: "password", placeholder: "unchanged", command: "config snmp community set" },
  { name: "access", label: "Access by v1 and v2c", options: switchOptions, value: snmp.community_access, command: "config snmp community access set" },
  { name: "heartbeat", label: "Heartbeat (s; 0 for none)", type: "number", min: 0, max: 86400, required: true, value: snmp.heartbeat, command: "config snmp heartbeat set" },
  { name: "contact", label: "Contact", value: snmp.contact, command: "config snmp contact set" },
  { name: "location", label: "Location", value: snmp.location, command: "config snmp location set" },
]);

const managerForm = () => commandForm({
  button: "Add manager",
  fields: [
    { name: "address", label: "Address", placeholder: "HOST[:PORT]" }, { name: "version", label: "Version", options: ["v1", "v2c", "v3"], value: "v2c" },
    { name: "community", label: "Community (v1, v2c)", type: "password", placeholder: "the switch's", required: false },
    { name: "user", label: "User (v3)", required: false }, { name: "inform", label: "Send informs", type: "checkbox" },
  ],
  lines: ({ address, version, community, user, inform }) => [address && [
    "config snmp manager add", quote(address), version, version === "v3" ? user && `user ${quote(user)}` : community && `community ${quote(community)}`, inform && "inform",
  ].filter(Boolean).join(" ")],
});

const userForm = () => commandForm({
  button: "Add user",
  fields: [
    { name: "user", label: "User" }, { name: "hash", label: "Authentication", options: ["md5", "sha", "sha224", "sha256", "sha384", "sha512"], value: "sha256" },
    { name: "authKey", label: "Authentication key", type: "password" },
    { name: "cipher", label: "Encryption", options: ["none", "des", "aes", "aes192", "aes256"], value: "aes" },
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
  let snmp;
  await live(signal, async () => {
    [snmp] = await show("snmp show");
    managers.show(snmp.managers);
    users.show(snmp.users);
  });
  return [
    [card("Agent", details([["Engine id", h("code", null, snmp.engine_id)]]), agentForm(snmp)), card("SNMPv3 users", users, h("h3", null, "Add a user, or give one new keys"), userForm())],
    [card("Managers", managers, actions(actionButton("Send a test trap", ["config snmp trap test"])), h("h3", null, "Add or replace a manager"), managerForm(),
      hint("Communities and keys are stored, and shown nowhere."))],
  ];
}
