import { live, quote, show } from "../api.js";
import { card, fill, h, status } from "../dom.js";
import { numberField, previewButton, previewForm, suggestions } from "../fabric/editor.js";
import { membersOf, rackColumns, rackDrawing, topUnit } from "../fabric/rack.js";
import { dataTable } from "../table.js";

const rackCommand = (verb, ...words) => `config group rack ${verb} ${words.map(quote).join(" ")}`;

const units = (member) => member.location && (topUnit(member) > member.location ? `${member.location}–${topUnit(member)}` : member.location);

const memberColumns = [
  { title: "Unit", class: "number", value: (member) => member.location ?? 0, cell: units },
  { title: "Node", value: ({ name }) => name, cell: ({ name, guid, present }) => (present ? h("a", { href: `#/map?node=${guid}` }, name) : name) },
  { title: "State", value: ({ present }) => Number(present), cell: ({ present, absence }) => (present ? status("good", "present") : status("bad", absence)) },
  { title: "", class: "number", cell: ({ guids }) => previewButton("Unassign", rackCommand("unassign", guids.join(","))) },
];

const rackField = { name: "rack", label: "Rack", list: "rack-names" };

const addForm = () => previewForm("Add a rack", [{ name: "added", label: "Name" }], ({ added }) => [added && rackCommand("add", added)]);

const renameForm = () => previewForm("Rename a rack", [rackField, { name: "renamed", label: "New name" }], ({ rack, renamed }) => [rack && renamed && rackCommand("rename", rack, renamed)]);

const assignForm = (name) => previewForm("Assign nodes", [
  { ...rackField, value: name }, { name: "nodes", label: "Nodes, or a GUID", placeholder: "node[001-016]" },
  numberField("location", "Lowest unit", 1, 99, { required: false }), numberField("height", "Height of each", 1, 99, { required: false }),
  { name: "apart", label: "Apart on the map", type: "checkbox" },
], ({ rack, nodes, location, height, apart }) => [
  rack && nodes && rackCommand("assign", rack, nodes, ...location ? ["location", location] : [], ...height ? ["height", height] : [], ...apart ? ["apart"] : []),
]);

export default async function racksPage(page, parameters, signal) {
  const list = dataTable({
    columns: [...rackColumns, { title: "", class: "number", cell: ({ name }) => previewButton("Delete", rackCommand("delete", name)) }],
    empty: "There are no racks yet. A rack groups nodes on the map, and can be a member of a partition.",
  });
  const members = dataTable({ columns: memberColumns, empty: "Nothing is assigned to it yet." });
  const [names, title, drawing] = [suggestions(rackField.list), h("span"), h("div")];
  const contents = card(title, h("div", { class: "rack-contents" }, drawing, members));
  page.append(names, h("div", { class: "halves uneven" },
    h("div", null, card(null, list), contents),
    h("div", null, card("New rack", addForm()), card("Assign nodes", assignForm(parameters.get("name") ?? "")), card("Rename a rack", renameForm()))));
  await live(signal, async () => {
    const [racks] = await show("rack show");
    const rack = racks.find(({ name }) => name === parameters.get("name")) ?? racks[0];
    list.show(racks);
    names.show(racks.map(({ name }) => name));
    contents.hidden = !rack;
    if (!rack) return;
    fill(title, `In ${rack.name}`);
    fill(drawing, rackDrawing(rack));
    members.show(membersOf(rack));
  });
}
