// The tokens by which programs use the API.
import { enable, live, quote, session, show } from "../api.js";
import { declared } from "../declared.js";
import { card, fill, h, notice, when } from "../dom.js";
import { hint } from "../fabric/parts.js";
import { actionButton, commandForm } from "../form.js";
import { dataTable } from "../table.js";
import { column, forAdmins, suggestions } from "./forms.js";

/** @typedef {{user: string, name: string, privileged: boolean, added: string, last_used?: string, last_from?: string, token?: string}} Token */

const rights = /** @type {{enabled: boolean, may_enable: boolean}} */ (session);

/** @param {{user: string, name: string}} token */
const wordsOf = ({ user, name }) => `${quote(user)} ${quote(name)}`;

/** @type {import("./forms.js").Column<Token>[]} */
const columns = [
  column("User", "user"), column("Name", "name"), { title: "Privileged", value: (token) => (token.privileged ? "yes" : "no") },
  { title: "Added", class: "nowrap", value: (token) => when(token.added) },
  { title: "Last used", value: (token) => (token.last_used ? `${when(token.last_used)} from ${token.last_from}` : "not since the switch started") },
  { title: "", class: "number", cell: (token) => actionButton("Revoke", [`config security token delete ${wordsOf(token)}`],
    { danger: true, confirm: "Whatever uses this token is locked out at once, and no roll back brings it back." }) },
];

/**
 * The token goes to reveal and nowhere else, least of all into a toast on another page.
 * @param {AbortSignal} signal
 * @param {(made: Token) => void} reveal
 */
const addForm = (signal, reveal) => commandForm({
  button: "Add token",
  fields: [
    { name: "user", label: "Account", list: "account-names", ...declared("security.accounts", "index") },
    { name: "name", label: "What it is for", placeholder: "ansible", ...declared("security.tokens", "name") },
    { name: "privileged", label: "Privileged", type: "checkbox" },
  ],
  lines: (/** @type {Token} */ token) => [token.user && token.name && `config security token add ${wordsOf(token)}${token.privileged ? " privileged" : ""}`],
  words: () => (signal.aborted ? "The token was made after you left its page, and cannot be shown. Revoke it, and add another." : "The token is made."),
  done: (/** @type {Token} */ _, /** @type {{results: {result: Token}[]}} */ { results }) => reveal(results[0].result),
});

/** @param {AbortSignal} signal */
export async function tokenCards(signal) {
  const [table, names] = [dataTable({ columns, empty: "There are no API tokens." }), suggestions("account-names")];
  const locked = h("div", null, rights.may_enable
    ? [hint("The list of tokens needs the enable password."), h("button", { type: "button", onclick: enable }, "Show the tokens")]
    : hint("A read-only account cannot see the tokens."));
  const secret = h("div", { class: "new-token" });
  let revealed = "";

  /** @param {Token} made */
  function reveal(made) {
    revealed = wordsOf(made);
    fill(secret, notice("warn", `Copy the token ${made.name} of ${made.user} now: it cannot be shown again.`), h("pre", null, made.token),
      h("button", { type: "button", onclick: () => fill(secret) }, "Hide"));
    secret.scrollIntoView({ block: "nearest" });
  }

  await live(signal, async () => {
    const [wasRevealed, mayList] = [revealed, rights.enabled];
    /** @type {[{user: string}[], Token[]?]} */
    const [accounts, tokens = []] = await show("account show", ...(mayList ? ["config security token show"] : []));
    [table.hidden, locked.hidden] = [!mayList, mayList];
    table.show(tokens);
    names.show(accounts.map(({ user }) => user));
    if (mayList && wasRevealed === revealed && !tokens.some((token) => wordsOf(token) === revealed)) fill(secret);
  });
  return {
    above: card("API tokens", locked, table),
    columns: [forAdmins(card("Add a token", addForm(signal, reveal), names, secret, hint("A token has its account's rights. A privileged one needs no enable password."))), []],
  };
}
