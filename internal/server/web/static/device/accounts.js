// The settings of accounts, passwords and logins.
import { live, quote, show } from "../api.js";
import { declared } from "../declared.js";
import { card, h } from "../dom.js";
import { hint } from "../fabric/parts.js";
import { commandForm } from "../form.js";
import { dataTable } from "../table.js";
import { column, deleteColumn, forAdmins, settingsForm, suggestions } from "./forms.js";

const role = { name: "role", label: "Role", value: "read-only", ...declared("security.accounts") };

const addForm = () => commandForm({
  button: "Add account",
  fields: [{ name: "user", label: "User", ...declared("security.accounts", "index") }, role, { name: "password", label: "Password", type: "password" }],
  lines: (values) => [values.user && values.password && `config security account add ${quote(values.user)} ${values.role} password ${quote(values.password)}`],
});

/** Naming an account loads its role. The method follow takes the accounts as they are now. */
function roleForm() {
  let roles = new Map();
  const form = commandForm({
    button: "Change role",
    fields: [{ name: "user", label: "User", list: "account-names" }, role],
    lines: (values) => [values.user && values.role !== roles.get(values.user) && `config security account set ${quote(values.user)} ${values.role}`],
  });
  const { user } = form.elements;
  const stored = () => ({ user: user.value, role: roles.get(user.value) });
  user.addEventListener("input", () => roles.has(user.value) && form.load(stored()));
  form.follow = (accounts) => {
    roles = new Map(accounts.map((account) => [account.user, account.role]));
    if (roles.has(user.value)) form.show(stored());
  };
  return form;
}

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

function loginForm() {
  const setting = (name, label) => ({ name, label, required: true, key: `security.${name.replace("_", "-")}`, command: `config security ${name.replace("_", "-")} set` });
  return settingsForm([
    setting("idle_timeout", "Idle timeout (s)"), setting("login_timeout", "Time to log in (s)"), setting("max_logins", "Most logins at once"), setting("metrics_access", "Access to /metrics"),
  ]);
}

export async function accountCards(signal) {
  const [names, roles, logins] = [suggestions("account-names"), roleForm(), loginForm()];
  const accounts = dataTable({
    columns: [column("User", "user"), column("Role", "role"),
      deleteColumn((row) => `config security account delete ${quote(row.user)}`,
        (row) => `${row.user} goes, with its password, keys and tokens, and its logins end. A factory account stays in the list, disabled.`)],
  });
  await live(signal, async () => {
    const [rows, security] = await show("account show", "security show");
    accounts.show(rows);
    names.show(rows.map(({ user }) => user));
    roles.follow(rows);
    logins.show(security);
  });
  return {
    columns: [
      card("Accounts", accounts, names, hint("An admin makes changes after giving the enable password. A privileged account needs none."),
        forAdmins(h("h3", null, "Add an account"), addForm(), h("h3", null, "Change a role"), roles)),
      [forAdmins(card("Passwords", passwordForm(), hint("A new password logs its account out of every browser, this one too."))), card("Logins", logins)],
    ],
  };
}
