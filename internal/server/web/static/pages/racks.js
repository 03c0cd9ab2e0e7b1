import { live, quote, show } from "../api.js";
import { declared } from "../declared.js";
import { card, fill, h, notice, status, toast } from "../dom.js";
import { choose, chooser, chosenView } from "../fabric/chosen.js";
import { forEditors, previewButton, previewForm } from "../fabric/editor.js";
import { membersOf, rackColumns, rackDrawing, topUnit } from "../fabric/rack.js";
import { placeOf } from "../health/findings.js";
import { dataTable } from "../table.js";

const rackCommand = (verb, ...words) => `config group rack ${verb} ${words.map(quote).join(" ")}`;

const units = (member) => member.location && (topUnit(member) > member.location ? `${member.location}–${topUnit(member)}` : member.location);

const machine = ({ name, parts }) => [
  parts.some((part) => part.present) ? h("a", { href: placeOf(parts.filter((part) => part.present).map((part) => part.guid)) }, name) : name,
  parts.length > 1 && h("div", { class: "muted" }, parts.map((part) => part.name.replace(`${name} `, "") + (part.present ? "" : " (absent)")).join(", ")),
];

const memberColumns = [
  { title: "Unit", class: "number", value: (member) => member.location ?? 0, cell: units },
  { title: "Machine", value: ({ name }) => name, cell: machine },
  { title: "State", value: ({ present }) => Number(present), cell: ({ present, absence }) => (present ? status("good", "present") : status("bad", absence)) },
  { title: "", class: "number", cell: ({ parts }) => previewButton("Unassign", rackCommand("unassign", parts.map((part) => part.guid).join(","))) },
];

const nameField = (name, label) => ({ name, label, ...declared("group.racks", "index") });

const unitField = (name, label) => ({ name, label, required: false, placeholder: "as it is", ...declared("group.members", "units") });

function addForm() {
  const form = previewForm("Add a rack", [nameField("added", "Name")], ({ added }) => [added && rackCommand("add", added)], {
    done({ added }) {
      form.load({});
      choose(added);
    },
  });
  return form;
}

const renameForm = (rack) => previewForm(`Rename ${rack}`, [nameField("renamed", "New name")], ({ renamed }) => [renamed && rackCommand("rename", rack, renamed)], {
  subject: rack,
  done({ renamed }) {
    toast("good", `${rack} is now called ${renamed}.`);
    choose(renamed);
  },
});

const assignForm = (rack) => previewForm(`Assign nodes to ${rack}`, [
  { name: "nodes", label: "Nodes, or a GUID", placeholder: "node[001-016]" }, unitField("location", "Lowest unit"), unitField("height", "Height of each"),
  { name: "apart", label: "Apart on the map", type: "checkbox" },
], ({ nodes, location, height, apart }) => [
  nodes && rackCommand("assign", rack, nodes, ...location ? ["location", location] : [], ...height ? ["height", height] : [], ...apart ? ["apart"] : []),
], { subject: rack });

function rackView(name) {
  const [remarks, drawing, members] = [h("div"), h("div"), dataTable({ columns: memberColumns, empty: "Nothing is assigned to it yet." })];
  return {
    content: h("div", { class: "halves uneven" },
      card(`In ${name}`, remarks, h("div", { class: "rack-contents" }, drawing, members)),
      forEditors(h("div", null, card(`Assign nodes to ${name}`, assignForm(name)), card(`Rename ${name}`, renameForm(name))))),
    show(rack) {
      fill(remarks, rack.shared_units?.map((text) => notice("warn", text)));
      fill(drawing, rackDrawing(rack));
      members.show(membersOf(rack));
    },
  };
}

export default async function racksPage(page, _, signal) {
  const list = dataTable({
    columns: [
      { ...rackColumns[0], cell: ({ name }) => chooser("racks", name) }, ...rackColumns.slice(1),
      { title: "", class: "number", cell: ({ name }) => previewButton("Delete", rackCommand("delete", name)) },
    ],
    empty: "There are no racks yet. A rack groups nodes on the map, and can be a member of a partition.",
  });
  const chosen = chosenView("rack", rackView);
  page.append(h("div", { class: "halves uneven" }, card(null, list), forEditors(card("New rack", addForm()))), chosen.element);
  await live(signal, async () => {
    const [racks] = await show("rack show");
    if (signal.aborted) return;
    chosen.show(racks);
    list.show(racks);
  });
}
