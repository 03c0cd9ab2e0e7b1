// The settings of name, time and addresses.
import { live, quote, show } from "../api.js";
import { card, details, h, refill, when } from "../dom.js";
import { hint } from "../fabric/parts.js";
import { commandForm } from "../form.js";
import { recall, remembered } from "../place.js";
import { dataTable } from "../table.js";
import { asOneRevision, column, deleteColumn, forAdmins, settingsForm, unlessUnset } from "./forms.js";

function interfaceForm(port) {
  const field = (name, label) => ({ name, label, required: false });
  const setOrDelete = (command, ...values) => (values[0] ? `${command} set ${values.map(quote).join(" ")}` : `${command} delete`);
  return commandForm({
    stored: true,
    subject: port,
    fields: [field("address", "IP address"), field("mask", "Netmask"), field("broadcast", "Broadcast"), field("gateway", "Gateway")],
    lines: (values, edited) => asOneRevision([
      (edited("address") || edited("mask")) && setOrDelete(`config interface ${port} ip-address-${port}`, values.address, values.mask),
      edited("broadcast") && setOrDelete(`config interface ${port} broadcast-${port}`, values.broadcast),
      edited("gateway") && setOrDelete(`config route default-gw ${port}`, values.gateway),
    ].filter(Boolean)),
  });
}

const interfaceCard = (title, form) => card(title, form, hint("Stored and shown only: the host's own network is left alone."));

const addressesOf = (shown) => Object.fromEntries(Object.entries(shown).map(([name, value]) => [name, unlessUnset(value)]));

/** Choosing a module loads its address. The method follow takes the modules and addresses as they are now. */
function routerForm() {
  let addresses = [];
  const form = commandForm({
    fields: [{ name: "module", label: "Module", options: [] }, { name: "address", label: "IP address" }, { name: "mask", label: "Netmask" }],
    lines: ({ module, address, mask }, edited) =>
      [module && address && (edited("address") || edited("mask")) && `config interface router ip-address-router set ${module} ${quote(address)} ${quote(mask)}`],
  });
  const choice = remembered(form.elements.module);
  const stored = () => ({ module: choice.value, ...addresses.find(({ module }) => module === choice.value) });
  choice.addEventListener("input", () => form.load(stored()));
  form.follow = (names, rows) => {
    const chosen = choice.value || recall("module");
    if (choice.textContent !== names.join("")) refill(choice, names.map((name) => h("option", { selected: name === chosen }, name)));
    addresses = rows;
    form.show(stored());
  };
  return form;
}

const clockForm = () => commandForm({
  fields: [{ name: "date", label: "Date", type: "date" }, { name: "time", label: "Time", type: "time" }],
  button: "Set the clock",
  lines({ date, time }) {
    const [year, month, day] = date.split("-");
    return [date && time && `clock set ${month}${day}${time.replace(":", "")}${year}`];
  },
});

const nameForm = () => settingsForm([
  { name: "name", label: "System name", required: true, key: "names.system-name", command: "config names system-name set" },
  { name: "time_zone", label: "Time zone", required: true, key: "ntp.time-zone", command: "config ntp time-zone set" },
  { name: "server", label: "Time server", key: "ntp.server", command: "config ntp server set", remove: "config ntp server delete" },
]);

const clockPause = 10_000;

export async function networkCards(signal) {
  const [fastForm, localForm, routers, naming, now] = [interfaceForm("fast"), interfaceForm("local"), routerForm(), nameForm(), h("div")];
  const addresses = dataTable({
    empty: "No router module has an address.",
    columns: [column("Module", "module"), column("Address", "address"), column("Netmask", "mask"),
      deleteColumn((row) => `config interface router ip-address-router delete ${row.module}`, (row) => `${row.module} loses its address.`)],
  });
  const routerCard = card("Router modules", addresses, forAdmins(routers));
  await live(signal, async () => {
    const [{ name }, ntp, fast, local, { time }, rows, { modules }] = await show(
      "system-name show", "ntp show", "ip-address-fast show", "ip-address-local show", "clock show", "ip-address-router show", "modules show");
    const fitted = modules.filter((module) => module.kind === "router module" && module.type).map((module) => module.name);
    fastForm.show(addressesOf(fast));
    localForm.show(addressesOf(local));
    naming.show({ ...ntp, name });
    refill(now, details([["On the switch", when(time).slice(0, -3)]]));
    addresses.show(rows);
    routers.follow(fitted, rows);
    routers.hidden = fitted.length === 0;
    routerCard.hidden = fitted.length + rows.length === 0;
  }, () => clockPause);
  return {
    columns: [
      [interfaceCard("Ethernet port", fastForm), interfaceCard("In-band interface", localForm), routerCard],
      [card("Name and time zone", naming), card("Clock", now, forAdmins(clockForm()))],
    ],
  };
}
