// A graph of rates over time.
import { h, svg, when } from "../dom.js";

const [width, height] = [560, 210];
const plot = { left: 74, right: width - 28, top: 10, bottom: height - 24 };
const dashes = [null, "6 5"];
const timeSteps = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400];

function valueTicks(most) {
  const magnitude = 10 ** Math.floor(Math.log10(most / 4));
  const step = [1, 2, 2.5, 5, 10].map((factor) => factor * magnitude).find((each) => each * 4.4 >= most);
  return Array.from({ length: Math.ceil(most / step - 0.01) + 1 }, (_, i) => i * step);
}

function timeTicks(from, to) {
  const step = 1000 * (timeSteps.find((seconds) => seconds * 6000 >= to - from) ?? 86400 * Math.ceil((to - from) / 6 / 86400e3));
  const [start, end] = step < 60e3 ? [11, 19] : step < 21600e3 ? [11, 16] : [5, 16];
  const ticks = [];
  for (let time = Math.ceil(from / step) * step; time <= to; time += step) ticks.push([time, when(new Date(time).toISOString()).slice(start, end)]);
  return ticks;
}

/** Draws two samples or more. Series are [key, label]. Idle is the top of the axis while all values are zero. */
export function graph(title, samples, { series, format, idle }) {
  // The labels are to read as the switch's clock does, so its zone stands in for UTC.
  const offset = Date.parse(samples[0].time.replace(/[+-]\d\d:\d\d$/, "Z")) - Date.parse(samples[0].time);
  const times = samples.map(({ time }) => Date.parse(time) + offset);
  const peakOf = (key) => Math.max(...samples.map((sample) => sample[key]));
  const ticks = valueTicks(Math.max(...series.map(([key]) => peakOf(key))) || idle);
  const x = (time) => plot.left + (plot.right - plot.left) * (time - times[0]) / (times.at(-1) - times[0] || 1);
  const y = (value) => plot.bottom - (plot.bottom - plot.top) * value / ticks.at(-1);
  const stroke = (i, points) => svg("polyline", { class: `series series-${i}`, "stroke-dasharray": dashes[i], points });
  return h("figure", { class: "graph" },
    h("figcaption", null, h("h3", null, title)),
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title} from ${when(samples[0].time)} to ${when(samples.at(-1).time)}` },
      ticks.map((value) => [
        svg("line", { x1: plot.left, x2: plot.right, y1: y(value), y2: y(value) }),
        svg("text", { x: plot.left - 8, y: y(value) + 4, "text-anchor": "end" }, format(value)),
      ]),
      timeTicks(times[0], times.at(-1)).map(([time, label]) => [
        svg("line", { x1: x(time), x2: x(time), y1: plot.bottom, y2: plot.bottom + 5 }),
        svg("text", { x: x(time), y: height - 5, "text-anchor": "middle" }, label),
      ]),
      series.map(([key], i) => stroke(i, samples.map((sample, at) => `${x(times[at])},${y(sample[key])}`).join(" ")))),
    series.map(([key, label], i) => h("div", { class: "graph-key" },
      svg("svg", { viewBox: "0 0 28 8", "aria-hidden": "true" }, stroke(i, "0,4 28,4")), label,
      h("span", { class: "muted" }, `latest ${format(samples.at(-1)[key])}, peak ${format(peakOf(key))}`))));
}
