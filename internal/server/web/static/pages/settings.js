// The switch's own settings. Each view gives two columns of cards.
import { accountCards } from "../device/accounts.js";
import { ftpCards } from "../device/ftp.js";
import { networkCards } from "../device/network.js";
import { snmpCards } from "../device/snmp.js";
import { h } from "../dom.js";
import { tabs } from "../fabric/parts.js";

const views = { network: ["Addresses and time", networkCards], snmp: ["SNMP", snmpCards], accounts: ["Accounts", accountCards], ftp: ["FTP", ftpCards] };

export default async function settingsPage(main, parameters, signal) {
  const current = Object.hasOwn(views, parameters.get("view")) ? parameters.get("view") : "network";
  main.append(tabs("Settings", Object.entries(views).map(([name, [title]]) => [name, title]), current, (name) => `#/settings?view=${name}`));
  const [, cardsOf] = views[current];
  main.append(h("div", { class: "cards" }, (await cardsOf(signal)).map((cards) => h("div", null, cards))));
}
