// The cards of temperatures, fans and power.
import { card, details, h, status } from "../dom.js";
import { stateStatus } from "./lights.js";

/** A reading that is only modelled gets no tick. */
const modelled = (text) => h("span", { class: "status" }, text);

export const temperatureStatus = ({ celsius, level }) =>
  (level === "normal" ? modelled(`${celsius} °C`) : status(level === "critical" ? "bad" : "warn", `${celsius} °C, ${level}`));

const gauge = (label, value, max, limits) => h("meter", { "aria-label": label, value, max, ...limits });

const readings = (rows) => h("div", { class: "readings" }, rows.map((cells) => cells.map((cell) => h("span", null, cell))));

function temperatureCard({ inlet_celsius: inlet, temperatures }) {
  const [first] = temperatures;
  return card("Temperatures (modelled)",
    h("p", { class: "muted" }, `${inlet} °C at the inlet.`, first && ` A warning at ${first.warning_celsius} °C, critical at ${first.critical_celsius} °C.`),
    h("div", { class: "columns" }, temperatures.map((row) => readings([[row.module,
      gauge(`${row.module} temperature`, row.celsius, 100, { low: row.warning_celsius, high: row.critical_celsius, optimum: 0 }), temperatureStatus(row)]]))));
}

const fanCard = (fans) => card("Fans (modelled)", fans.length === 0 ? h("p", { class: "muted" }, "This model has no fans.")
  : readings(fans.map((row) => [row.module, row.state === "ok" && `${row.fans} fans at ${row.rpm.toLocaleString("en")} rpm`, row.state !== "ok" && stateStatus(row.state)])));

function powerCard({ supplies, watts, capacity_watts: capacity, redundant }) {
  const reserve = watts > capacity ? status("bad", "overloaded") : redundant ? modelled("redundant") : status("warn", "not redundant");
  return card("Power (modelled)", details([["Load", `${watts.toLocaleString("en")} of ${capacity.toLocaleString("en")} W`], ["Supplies", reserve]]),
    readings(supplies.map((row) => (row.state === "ok"
      ? [row.module, gauge(`${row.module} load`, row.watts, row.capacity_watts), row.watts > row.capacity_watts ? status("bad", `${row.watts} W`) : modelled(`${row.watts} W`)]
      : [row.module, "", stateStatus(row.state)]))));
}

export const sensorCards = ({ heat, fans, power }) => (heat.modelled
  ? [temperatureCard(heat), h("div", { class: "pair" }, powerCard(power), fanCard(fans))]
  : card("Sensors", h("p", { class: "muted" }, "Only an emulated ISR has modelled temperatures, fans and power. Of this switch there is just what management datagrams tell.")));
