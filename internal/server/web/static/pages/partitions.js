import { live, quote, show } from "../api.js";
import { declared } from "../declared.js";
import { card, fill, h, notice } from "../dom.js";
import { choose, chooser, chosenView } from "../fabric/chosen.js";
import { forEditors, previewButton, previewForm, showWithWarnings } from "../fabric/editor.js";
import { hint, numberColumn } from "../fabric/parts.js";
import { dataTable } from "../table.js";

const defaultKey = "0x7fff";
const mode = "config partition";

const optionFields = [["mtu", "MTU (bytes)", 2048], ["rate", "Rate (Gb/s)", 10], ["sl", "Service level", 0]]
  .map(([name, label, value]) => ({ name, label, value, ...declared("partition.partitions", name) }));
const keyField = { name: "pkey", label: "P_Key", placeholder: "0x0012" };
const ipoibField = { name: "ipoib", label: "IPoIB group", type: "checkbox" };
const optionWords = (fields, values) => fields.map(({ name }) => ` ${name} ${quote(values[name])}`).join("");

const columns = [
  { title: "Name", value: ({ name }) => name, cell: ({ name }) => chooser("partitions", name) },
  { title: "P_Key", class: "mono", value: ({ pkey }) => pkey }, numberColumn("MTU", ({ mtu }) => mtu, String), numberColumn("Gb/s", (row) => row.rate_gbps),
  numberColumn("SL", ({ sl }) => sl), { title: "IPoIB", value: ({ ipoib }) => (ipoib ? "yes" : "no") },
  numberColumn("Full members", (row) => row.full_members), numberColumn("Limited members", (row) => row.limited_members),
  { title: "", class: "number", cell: ({ name, pkey }) => pkey !== defaultKey && previewButton("Delete", `${mode} partition delete ${quote(name)}`) },
];

function addForm() {
  const fields = [{ name: "partition", label: "Name", ...declared("partition.partitions", "index") }, keyField, ...optionFields, ipoibField];
  const form = previewForm("Add a partition", fields, (values) => [
    values.partition && values.pkey && `${mode} partition add ${quote(values.partition)} ${quote(values.pkey)}${optionWords(optionFields, values)}${values.ipoib ? " ipoib" : ""}`,
  ], {
    done({ partition }) {
      form.load(Object.fromEntries(fields.map(({ name, value }) => [name, value])));
      choose(partition);
    },
  });
  return form;
}

function changeForm(name) {
  const fields = [keyField, ...optionFields];
  return previewForm(`Change ${name}`, [...fields, ipoibField], (values, edited) => {
    const words = optionWords(fields.filter((field) => edited(field.name)), values) + (edited("ipoib") ? ` ${values.ipoib ? "" : "no-"}ipoib` : "");
    return [words && `${mode} partition set ${quote(name)}${words}`];
  }, { subject: name });
}

const memberForm = (name) => previewForm(`Add members to ${name}`, [
  { name: "by", label: "Ports", options: ["nodes", "match", "rack", ...declared("partition.members", "kinds").options] },
  { name: "which", label: "Nodes, pattern or rack", required: false, placeholder: "node[001-064]" },
  { name: "membership", label: "Membership", ...declared("partition.members") },
], ({ by, which, membership }) => {
  const words = by === "nodes" ? which && quote(which) : by === "match" || by === "rack" ? which && `${by} ${quote(which)}` : by;
  return [words && `${mode} member add ${quote(name)} ${words} ${membership}`];
}, { subject: name });

const memberWords = (member) => member.replace(/^(match|rack) (.*)$/s, (_, keyword, rest) => `${keyword} ${quote(rest)}`);

const memberColumns = (name) => [
  { title: "Member", class: "mono", value: ({ member }) => member }, { title: "Port", value: ({ port }) => port }, { title: "Membership", value: ({ membership }) => membership },
  { title: "", class: "number", cell: ({ member }) => (name !== "Default" || member !== "all") && previewButton("Remove", `${mode} member delete ${quote(name)} ${memberWords(member)}`) },
];

function partitionView(name) {
  const members = dataTable({ columns: memberColumns(name), search: true, empty: "It has no members yet." });
  const change = changeForm(name);
  return {
    content: h("div", { class: "halves" }, card(`Members of ${name}`, members, forEditors(h("h3", null, "Add members"), memberForm(name))), card(`Settings of ${name}`, change)),
    async show() {
      const [partition] = await show(`partition show ${quote(name)}`);
      members.show(partition.members ?? []);
      change.show({ ...partition, rate: partition.rate_gbps });
    },
  };
}

export default async function partitionsPage(page, _, signal) {
  const [list, remarks, chosen] = [dataTable({ columns }), h("div"), chosenView("partition", partitionView)];
  page.append(h("div", null, card(null, remarks, list, hint("Two ports can talk if they share a partition and one of them is a full member. Choose a name to see that partition.")),
    chosen.element, forEditors(card("New partition", addForm()))));
  await live(signal, async () => {
    const [[partitions, warnings], [{ state }]] = await Promise.all([showWithWarnings("partition show"), show("sm-info show")]);
    if (signal.aborted) return;
    fill(remarks, state !== "master" && notice("warn", `This switch's subnet manager is ${state}, so the ports may be in other partitions than these.`), warnings);
    const shown = chosen.show(partitions);
    list.show(partitions);
    await shown;
  });
}
