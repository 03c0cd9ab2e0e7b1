import { live, quote, run, session } from "../api.js";
import { fill, h, refill, svg } from "../dom.js";
import { loadFabric } from "../fabric.js";
import { mapCanvas } from "../map/canvas.js";
import { loadSteps } from "../map/draw.js";
import { groupsOf, isSwitch, leafOf } from "../map/layout.js";
import { bundlePanel, fabricPanel, nodePanel, pathPanel } from "../map/panel.js";

// A fabric of more switches than this starts with its groups closed.
const mostOpen = 48;

/** Returns the nodes that a text may mean, the best first. */
function search(fabric, text) {
  const wanted = text.trim().toLowerCase();
  const words = (node) => [node.name, node.handle, node.guid, String(node.lid), node.description, node.machine ?? node.name].map((word) => word.toLowerCase());
  const exact = fabric.nodes.filter((node) => words(node).includes(wanted) || node.ends.some((end) => end.panel?.toLowerCase() === wanted));
  return wanted ? [...new Set([...exact, ...fabric.nodes.filter((node) => words(node).some((word) => word.includes(wanted)))])] : [];
}

function legend(colour) {
  const line = (look, text) => h("span", null, svg("svg", { width: 26, height: 10 }, svg("g", { class: look }, svg("path", { d: "M0 5h26" }))), " ", text);
  const steps = ["idle", ...loadSteps.map((step, i) => (i ? `from ${100 * step}%` : `below ${100 * loadSteps[1]}%`))];
  return [colour === "load" ? steps.map((text, i) => line(`bundle load${i}`, text)) : [line("bundle good", "active"), line("bundle warn", "▲ trouble")],
    line("bundle bad", "✕ down"), line("route forward", "path there"), line("route back", "path back")];
}

export default async function mapPage(page, parameters, signal) {
  const view = { open: new Set(), pinned: new Set(), onPath: new Set(), lit: new Set(), colour: "state", chosen: undefined, path: undefined };
  let [fabric, groups, asked] = [];
  const canvas = mapCanvas(pick, toggle);
  const [side, key, suggestions] = [h("aside", { class: "card", "aria-label": "Details" }), h("div", { class: "row legend muted" }), h("datalist", { id: "nodes" })];

  function render() {
    const chosen = fabric.byGUID.get(view.chosen);
    view.lit = new Set(chosen?.parts.map((node) => node.guid));
    const shown = [...chosen?.parts ?? [], ...[...view.onPath].map((guid) => fabric.byGUID.get(guid))].filter(Boolean);
    view.pinned = new Set(shown.map((node) => (isSwitch(node) ? node : leafOf(node))?.guid));
    const layout = canvas.show(fabric, groups, view);
    const bundle = layout.bundles.find((each) => each.key === view.chosen);
    refill(side, (chosen || bundle) && h("button", { type: "button", class: "close", onclick: () => pick() }, "Close"),
      chosen ? nodePanel(chosen, pick, setEnd) : bundle ? bundlePanel(bundle, pick) : view.path ? [h("h2", null, "Path"), pathPanel(view.path, pick)] : fabricPanel(fabric, pick));
    fill(key, legend(view.colour));
  }

  function pick(chosen) {
    view.chosen = chosen;
    render();
  }

  function reveal(node) {
    pick(node.guid);
    canvas.frame(node.parts);
  }

  function toggle(name) {
    const opens = !view.open.delete(name);
    if (opens) view.open.add(name);
    render();
    if (opens) canvas.frame([groups.get(name).members.at(groups.get(name).members.length / 2)]);
    else canvas.fit();
  }

  function openAll(names) {
    view.open = new Set(names);
    render();
    canvas.fit();
  }

  async function explain() {
    view.path = undefined;
    if (asked) {
      const { results, error } = await run([asked]);
      const explanation = results[0]?.result;
      const endsOf = (hops) => (hops ?? []).map(({ out }) => fabric.byGUID.get(out.guid)?.ends.find((end) => end.port === out.port)).filter(Boolean);
      const [there, back] = [endsOf(explanation?.forward), endsOf(explanation?.back)];
      view.path = { line: asked, explanation, error, forwardEnds: there, forward: there.map((end) => end.link), back: back.map((end) => end.link) };
    }
    view.onPath = new Set([...view.path?.forward ?? [], ...view.path?.back ?? []].flatMap((link) => link.ends.map((end) => end.node.guid)));
  }

  async function showPath() {
    const ends = [from.value.trim(), to.value.trim()];
    asked = ends.every(Boolean) && `utilities path explain ${ends.map((text) => quote(fabric.nodes.find((node) => node.name === text)?.handle ?? text)).join(" ")}`;
    await explain();
    pick();
    canvas.fit();
  }

  function setEnd(which, node) {
    ({ from, to })[which].value = node.handle;
    if (from.value && to.value) showPath();
  }

  const nodeInput = (name, placeholder) => h("input", {
    name, placeholder, "aria-label": placeholder, list: "nodes", autocomplete: "off", size: 13,
    oninput({ target }) {
      target.setCustomValidity("");
      fill(suggestions, [...new Set(search(fabric, target.value).flatMap((node) => (node.parts.length > 1 ? [node.machine, node.name] : [node.name])))].slice(0, 12).map((value) => h("option", { value })));
    },
  });
  const [find, from, to] = [nodeInput("find", "Find a node"), nodeInput("from", "From host"), nodeInput("to", "To host")];
  const form = (submit, ...children) => h("form", { class: "row", onsubmit: (event) => { event.preventDefault(); submit(); } }, children);
  const button = (text, onclick, label) => h("button", { type: "button", onclick, "aria-label": label }, text);

  function findNode() {
    const [node] = search(fabric, find.value);
    if (node) return reveal(node);
    find.setCustomValidity("No node has that name, LID, GUID or front port.");
    return find.reportValidity();
  }

  function clearPath() {
    from.value = to.value = "";
    showPath();
  }

  page.append(
    h("div", { class: "row tools" },
      form(findNode, find, h("button", null, "Find")),
      form(showPath, from, to, h("button", null, "Explain path"), button("Clear", clearPath)), suggestions),
    h("section", { class: "card stage" },
      h("div", { class: "row" },
        h("select", { "aria-label": "Colour", onchange: ({ target }) => { view.colour = target.value; render(); } },
          h("option", { value: "state" }, "Colour by state"), h("option", { value: "load" }, "Colour by load")),
        button("Open all", () => openAll(groups.keys())), button("Close all", () => openAll([])), h("span", { class: "spacer" }),
        button("−", () => canvas.zoom(1 / 1.4), "Zoom out"), button("+", () => canvas.zoom(1.4), "Zoom in"), button("Fit", canvas.fit)),
      canvas.element, key),
    side);

  await live(signal, async () => {
    const first = !fabric;
    fabric = await loadFabric();
    groups = groupsOf(fabric);
    if (first && fabric.nodes.filter(isSwitch).length <= mostOpen) view.open = new Set(groups.keys());
    if (session.enabled) await explain();
    render();
  });
  if (fabric.byGUID.has(parameters.get("node"))) reveal(fabric.byGUID.get(parameters.get("node")));
}
