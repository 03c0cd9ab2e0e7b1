// A rack as a row of a table, and as a drawing.
import { h, signs, status, svg } from "../dom.js";
import { numberColumn } from "./parts.js";

/** One for each machine in each place. It is present if all its adapters are. */
export const membersOf = (rack) => [...Map.groupBy(rack.members ?? [], ({ machine, guid, location }) => `${machine ?? guid} ${location}`).values()].map((parts) => {
  const there = parts.filter((part) => part.present);
  return {
    ...parts[0], name: parts.length > 1 ? parts[0].machine : parts[0].name || parts[0].guid, parts, present: there.length === parts.length,
    absence: there.length ? `${there.length} of ${parts.length} present` : "absent",
  };
});

export const topUnit = ({ location, height }) => location + (height || 1) - 1;

const incomplete = (rack) => membersOf(rack).filter((member) => !member.present);

function rackState(rack) {
  const partly = incomplete(rack).filter(({ parts }) => parts.some((part) => part.present)).length;
  const absent = incomplete(rack).length - partly;
  return [
    absent + partly > 0 ? status("bad", [absent && `${absent} absent`, partly && `${partly} partly absent`].filter(Boolean).join(", "))
      : rack.members?.length ? status("good", "all present") : status("muted", "empty"),
    rack.shared_units && [" ", status("warn", "units shared")],
  ];
}

export const rackColumns = [
  { title: "Rack", value: ({ name }) => name, cell: ({ name }) => h("a", { href: `#/racks?name=${encodeURIComponent(name)}` }, name) },
  numberColumn("Members", (rack) => membersOf(rack).length),
  { title: "State", value: (rack) => incomplete(rack).length, cell: rackState },
];

const [unit, margin, width, fewestUnits, longestName] = [18, 24, 230, 12, 26];

/** Gives each member a column, among as many as those that overlap need to stand side by side. */
function sideBySide(members) {
  let tops = [];
  return members.toSorted((a, b) => a.location - b.location).map((member) => {
    if (tops.every((top) => top < member.location)) tops = [];
    const free = tops.findIndex((top) => top < member.location);
    const column = free < 0 ? tops.length : free;
    tops[column] = topUnit(member);
    return { ...member, column, columns: tops };
  });
}

/** The front of a rack, or nothing if no member has a location. */
export function rackDrawing(rack) {
  const placed = membersOf(rack).filter((member) => member.location);
  if (placed.length === 0) return undefined;
  const units = Math.max(fewestUnits, ...placed.map(topUnit));
  const y = (number) => (units - number) * unit + 2;
  const box = (member) => {
    const [top, height] = [y(topUnit(member)), (member.height || 1) * unit];
    const share = (width - margin - 8) / member.columns.length;
    const [left, room] = [margin + 3 + member.column * share, Math.floor((longestName + 4) / member.columns.length) - 4];
    const name = member.name.length > room ? `${member.name.slice(0, Math.max(room - 1, 0))}…` : member.name;
    return svg("g", { class: `${member.present ? "present" : "absent"}${member.columns.length > 1 ? " shared" : ""}` }, svg("title", null, member.name),
      svg("rect", { x: left, y: top + 1, width: share, height: height - 2, rx: 2 }),
      room > 0 && svg("text", { x: left + 6, y: top + height / 2 + 4 }, `${signs[member.present ? "good" : "bad"]} ${name}`));
  };
  return svg("svg", { class: "elevation", width, height: units * unit + 4, role: "img", "aria-label": `Front of ${rack.name}` },
    svg("rect", { x: margin, y: 1, width: width - margin - 2, height: units * unit + 2, rx: 3 }),
    Array.from({ length: units }, (_, i) => svg("text", { x: margin - 6, y: y(i + 1) + 13, "text-anchor": "end" }, i + 1)), sideBySide(placed).map(box));
}
