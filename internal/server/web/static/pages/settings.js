// The switch's own settings. Each view gives two columns of cards, and perhaps a wide one above them.
import { accountCards } from "../device/accounts.js";
import { ftpCards } from "../device/ftp.js";
import { networkCards } from "../device/network.js";
import { pairCards } from "../device/pair.js";
import { snmpCards } from "../device/snmp.js";
import { tokenCards } from "../device/tokens.js";
import { h } from "../dom.js";
import { tabs } from "../fabric/parts.js";

const views = {
  network: ["Addresses and time", networkCards], pair: ["Pair", pairCards], snmp: ["SNMP", snmpCards],
  accounts: ["Accounts", accountCards], tokens: ["API tokens", tokenCards], ftp: ["FTP", ftpCards],
};

export default async function settingsPage(main, parameters, signal) {
  const current = Object.hasOwn(views, parameters.get("view")) ? parameters.get("view") : "network";
  main.append(tabs("Settings", Object.entries(views).map(([name, [title]]) => [name, title]), current, (name) => `#/settings?view=${name}`));
  const [, cardsOf] = views[current];
  const { above, columns } = await cardsOf(signal);
  main.append(h("div", null, above, h("div", { class: "cards" }, columns.map((cards) => h("div", null, cards)))));
}
