import { live, quote, show } from "../api.js";
import { card, h } from "../dom.js";
import { numberField, previewButton, previewForm } from "../fabric/editor.js";
import { hint, numberColumn } from "../fabric/parts.js";
import { dataTable } from "../table.js";

const defaultKey = "0x7fff";
const mode = "config partition";

const optionFields = [
  { name: "mtu", label: "MTU (bytes)", options: [256, 512, 1024, 2048, 4096], value: 2048 },
  { name: "rate", label: "Rate (Gb/s)", value: 10 }, numberField("sl", "Service level", 0, 15, { value: 0 }),
];
const keyField = { name: "pkey", label: "P_Key", placeholder: "0x0012" };
const ipoibField = { name: "ipoib", label: "IPoIB group", type: "checkbox" };
const optionWords = (fields, values) => fields.map(({ name }) => ` ${name} ${quote(values[name])}`).join("");

const columnsFor = (chosen) => [
  { title: "Name", value: ({ name }) => name, cell: ({ name }) => h("a", { href: `#/partitions?name=${encodeURIComponent(name)}`, "aria-current": name === chosen && "true" }, name) },
  { title: "P_Key", class: "mono", value: ({ pkey }) => pkey }, numberColumn("MTU", ({ mtu }) => mtu, String), numberColumn("Gb/s", (row) => row.rate_gbps),
  numberColumn("SL", ({ sl }) => sl), { title: "IPoIB", value: ({ ipoib }) => (ipoib ? "yes" : "no") },
  numberColumn("Full members", (row) => row.full_members), numberColumn("Limited members", (row) => row.limited_members),
  { title: "", class: "number", cell: ({ name, pkey }) => pkey !== defaultKey && previewButton("Delete", `${mode} partition delete ${quote(name)}`) },
];

const addForm = () => previewForm("Add a partition", [{ name: "partition", label: "Name", maxlength: 63 }, keyField, ...optionFields, ipoibField], (values) => [
  values.partition && values.pkey && `${mode} partition add ${quote(values.partition)} ${quote(values.pkey)}${optionWords(optionFields, values)}${values.ipoib ? " ipoib" : ""}`,
]);

function changeForm(name) {
  const fields = [keyField, ...optionFields];
  return previewForm(`Change ${name}`, [...fields, ipoibField], (values, edited) => {
    const words = optionWords(fields.filter((field) => edited(field.name)), values) + (edited("ipoib") ? ` ${values.ipoib ? "" : "no-"}ipoib` : "");
    return [words && `${mode} partition set ${quote(name)}${words}`];
  });
}

const memberForm = (name) => previewForm(`Add members to ${name}`, [
  { name: "by", label: "Ports", options: ["nodes", "match", "rack", "all", "all-hosts", "all-switches", "all-routers", "self"] },
  { name: "which", label: "Nodes, pattern or rack", required: false, placeholder: "node[001-064]" },
  { name: "membership", label: "Membership", options: ["full", "limited", "both"] },
], ({ by, which, membership }) => {
  const words = by === "nodes" ? which && quote(which) : by === "match" || by === "rack" ? which && `${by} ${quote(which)}` : by;
  return [words && `${mode} member add ${quote(name)} ${words} ${membership}`];
});

const memberWords = (member) => member.replace(/^(match|rack) (.*)$/s, (_, keyword, rest) => `${keyword} ${quote(rest)}`);

const memberColumns = (name) => [
  { title: "Member", class: "mono", value: ({ member }) => member }, { title: "Port", value: ({ port }) => port }, { title: "Membership", value: ({ membership }) => membership },
  { title: "", class: "number", cell: ({ member }) => previewButton("Remove", `${mode} member delete ${quote(name)} ${memberWords(member)}`) },
];

export default async function partitionsPage(page, parameters, signal) {
  const [known] = await show("partition show");
  const { name } = known.find((each) => each.name === parameters.get("name")) ?? known[0];
  const list = dataTable({ columns: columnsFor(name) });
  const members = dataTable({ columns: memberColumns(name), search: true, empty: "It has no members yet." });
  const change = changeForm(name);
  page.append(card(null, list, hint("Two ports can talk if they share a partition and one of them is a full member. Choose a name to edit that partition.")),
    h("div", { class: "halves" },
      card(`Members of ${name}`, members, h("h3", null, "Add members"), memberForm(name)),
      h("div", null, card(`Settings of ${name}`, change), card("New partition", addForm()))));
  await live(signal, async () => {
    const [partitions] = await show("partition show");
    list.show(partitions);
    if (!partitions.some((each) => each.name === name)) return signal.aborted || location.replace("#/partitions");
    const [partition] = await show(`partition show ${quote(name)}`);
    members.show(partition.members ?? []);
    change.show({ ...partition, rate: partition.rate_gbps });
  });
}
