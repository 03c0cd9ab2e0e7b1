// The settings of name, time and addresses.
import { live, quote, show } from "../api.js";
import { card, details, h, refill, when } from "../dom.js";
import { hint } from "../fabric/parts.js";
import { commandForm } from "../form.js";
import { dataTable } from "../table.js";
import { asOneRevision, column, deleteColumn, settingsForm, unlessUnset } from "./forms.js";

function interfaceCard(title, port, current) {
  const field = (name, label) => ({ name, label, value: unlessUnset(current[name]), required: false });
  const setOrDelete = (command, ...values) => (values[0] ? `${command} set ${values.map(quote).join(" ")}` : `${command} delete`);
  return card(title, commandForm({
    fields: [field("address", "IP address"), field("mask", "Netmask"), field("broadcast", "Broadcast"), field("gateway", "Gateway")],
    lines: (values, edited) => asOneRevision([
      (edited("address") || edited("mask")) && setOrDelete(`config interface ${port} ip-address-${port}`, values.address, values.mask),
      edited("broadcast") && setOrDelete(`config interface ${port} broadcast-${port}`, values.broadcast),
      edited("gateway") && setOrDelete(`config route default-gw ${port}`, values.gateway),
    ].filter(Boolean)),
  }), hint("Stored and shown only: the host's own network is left alone."));
}

function routerCard(routers, table) {
  return card("Router modules", table, commandForm({
    fields: [{ name: "module", label: "Module", options: routers.map(({ name }) => name) }, { name: "address", label: "IP address" }, { name: "mask", label: "Netmask" }],
    lines: ({ module, address, mask }) => [address && `config interface router ip-address-router set ${module} ${quote(address)} ${quote(mask)}`],
  }));
}

const clockForm = () => commandForm({
  fields: [{ name: "date", label: "Date", type: "date" }, { name: "time", label: "Time", type: "time" }],
  button: "Set the clock",
  lines({ date, time }) {
    const [year, month, day] = date.split("-");
    return [date && time && `clock set ${month}${day}${time.replace(":", "")}${year}`];
  },
});

export async function networkCards(signal) {
  const [{ name }, ntp, fast, local, { modules }] = await show("system-name show", "ntp show", "ip-address-fast show", "ip-address-local show", "modules show");
  const routers = modules.filter((module) => module.kind === "router module" && module.type);
  const now = h("div");
  const addresses = dataTable({
    empty: "No router module has an address.",
    columns: [column("Module", "module"), column("Address", "address"), column("Netmask", "mask"),
      deleteColumn((row) => `config interface router ip-address-router delete ${row.module}`, (row) => `${row.module} loses its address.`)],
  });
  await live(signal, async () => {
    const [{ time }, rows] = await show("clock show", "ip-address-router show");
    refill(now, details([["On the switch", when(time).slice(0, -3)]]));
    addresses.show(rows);
  });
  return [
    [interfaceCard("Ethernet port", "fast", fast), interfaceCard("In-band interface", "local", local), routers.length > 0 && routerCard(routers, addresses)],
    [card("Name and time zone", settingsForm([
      { name: "name", label: "System name", value: name, required: true, command: "config names system-name set" },
      { name: "zone", label: "Time zone", value: ntp.time_zone, required: true, command: "config ntp time-zone set" },
      { name: "server", label: "Time server", value: ntp.server, command: "config ntp server set", remove: "config ntp server delete" },
    ])), card("Clock", now, clockForm())],
  ];
}
