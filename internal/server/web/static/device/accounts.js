// The settings of accounts, passwords and logins.
import { live, quote, show } from "../api.js";
import { card, h } from "../dom.js";
import { hint } from "../fabric/parts.js";
import { commandForm } from "../form.js";
import { dataTable } from "../table.js";
import { column, deleteColumn, settingsForm } from "./forms.js";

const role = { name: "role", label: "Role", options: ["read-only", "admin", "privileged", "disabled"] };

const addForm = () => commandForm({
  button: "Add account",
  fields: [{ name: "user", label: "User" }, role, { name: "password", label: "Password", type: "password" }],
  lines: (values) => [values.user && values.password && `config security account add ${quote(values.user)} ${values.role} password ${quote(values.password)}`],
});

const roleForm = () => commandForm({
  button: "Change role",
  fields: [{ name: "user", label: "User", list: "account-names" }, role],
  lines: (values) => [values.user && `config security account set ${quote(values.user)} ${values.role}`],
});

function passwordForm() {
  const form = commandForm({
    button: "Change password",
    fields: [{ name: "user", label: "User, or enable", list: "account-names" }, { name: "password", label: "New password", type: "password" }, { name: "again", label: "Once more", type: "password" }],
    lines: ({ user, password }) => [user && password && `password update ${quote(user)} ${quote(password)}`],
  });
  const { password, again } = form.elements;
  form.addEventListener("input", () => again.setCustomValidity(again.value === password.value ? "" : "The passwords differ."));
  return form;
}

function loginForm(security) {
  const number = (name, label, min, max) =>
    ({ name, label, type: "number", min, max, required: true, value: security[name], command: `config security ${name.replace("_", "-")} set` });
  return settingsForm([
    number("idle_timeout", "Idle timeout (s)", 0, 604800), number("login_timeout", "Time to log in (s)", 1, 3600), number("max_logins", "Most logins at once", 1, 10000),
    { name: "metrics", label: "Access to /metrics", options: ["account", "open"], value: security.metrics_access, command: "config security metrics-access set" },
  ]);
}

export async function accountCards(signal) {
  const names = h("datalist", { id: "account-names" });
  const accounts = dataTable({
    columns: [column("User", "user"), column("Role", "role"),
      deleteColumn((row) => `config security account delete ${quote(row.user)}`, (row) => `${row.user} is removed, with its password and keys.`)],
  });
  const [security] = await show("security show");
  await live(signal, async () => {
    const [rows] = await show("account show");
    accounts.show(rows);
    if (names.textContent !== rows.map(({ user }) => user).join("")) names.replaceChildren(...rows.map(({ user }) => h("option", null, user)));
  });
  return [
    [card("Accounts", accounts, names, hint("An admin makes changes after giving the enable password. A privileged account needs none."),
      h("h3", null, "Add an account"), addForm(), h("h3", null, "Change a role"), roleForm())],
    [card("Passwords", passwordForm(), hint("A new password logs its account out of every browser, this one too.")), card("Logins", loginForm(security))],
  ];
}
