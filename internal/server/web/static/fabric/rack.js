// A rack as a row of a table, and as a drawing.
import { h, signs, status, svg } from "../dom.js";
import { numberColumn } from "./parts.js";

/** One for each machine in each place. It is present if all its adapters are. */
export const membersOf = (rack) => [...Map.groupBy(rack.members ?? [], ({ machine, guid, location }) => `${machine ?? guid} ${location}`).values()].map((parts) => {
  const there = parts.filter((part) => part.present);
  return {
    ...parts[0], name: parts.length > 1 ? parts[0].machine : parts[0].name, guids: parts.map((part) => part.guid), present: there.length === parts.length,
    absence: there.length ? `${there.length} of ${parts.length} present` : "absent",
  };
});

export const topUnit = ({ location, height }) => location + (height || 1) - 1;

export const rackColumns = [
  { title: "Rack", value: ({ name }) => name, cell: ({ name }) => h("a", { href: `#/racks?name=${encodeURIComponent(name)}` }, name) },
  numberColumn("Members", (rack) => membersOf(rack).length),
  { title: "State", value: (rack) => rack.absent ?? 0, cell: (rack) => (rack.absent ? status("bad", `${rack.absent} absent`) : membersOf(rack).length ? status("good", "all present") : status("muted", "empty")) },
];

const [unit, margin, width, fewestUnits, longestName] = [18, 24, 230, 12, 26];

/** The front of a rack, or nothing if no member has a location. */
export function rackDrawing(rack) {
  const placed = membersOf(rack).filter((member) => member.location);
  if (placed.length === 0) return undefined;
  const units = Math.max(fewestUnits, ...placed.map(topUnit));
  const y = (number) => (units - number) * unit + 2;
  const box = (member) => {
    const [top, height] = [y(topUnit(member)), (member.height || 1) * unit];
    const name = member.name.length > longestName ? `${member.name.slice(0, longestName - 1)}…` : member.name;
    return svg("g", { class: member.present ? "present" : "absent" }, svg("title", null, member.name),
      svg("rect", { x: margin + 3, y: top + 1, width: width - margin - 8, height: height - 2, rx: 2 }),
      svg("text", { x: margin + 9, y: top + height / 2 + 4 }, `${signs[member.present ? "good" : "bad"]} ${name}`));
  };
  return svg("svg", { class: "elevation", width, height: units * unit + 4, role: "img", "aria-label": `Front of ${rack.name}` },
    svg("rect", { x: margin, y: 1, width: width - margin - 2, height: units * unit + 2, rx: 3 }),
    Array.from({ length: units }, (_, i) => svg("text", { x: margin - 6, y: y(i + 1) + 13, "text-anchor": "end" }, i + 1)), placed.map(box));
}
