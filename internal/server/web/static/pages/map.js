import { enable, live, session } from "../api.js";
import { count, fill, h, notice, refill, svg, when } from "../dom.js";
import { loadFabric } from "../fabric.js";
import { linkKey, linkList, pulledCables } from "../map/cables.js";
import { mapCanvas } from "../map/canvas.js";
import { loadSteps } from "../map/draw.js";
import { endOfPath, lookUp, matchList, nodesOf, thingsOf } from "../map/find.js";
import { groupsOf, isSwitch, leafOf } from "../map/layout.js";
import { bundlePanel, fabricPanel, nodePanel, pathPanel } from "../map/panel.js";
import { drainQuestion, jobQuestion, pathQuestion } from "../map/questions.js";
import { steady } from "../map/steady.js";
import { recall, remember, remembered } from "../place.js";
import { spanPicker, spanQuery } from "../span.js";

// A fabric of more switches than this starts with its groups closed.
const mostOpen = 48;

// The address holds a topic, and over it a choice. Closing the choice leads back to the topic.
const [topicKeys, choiceKeys] = [["find", "nodes", "job", "from", "to"], ["node", "port", "drain", "cables"]];

function legend(colour) {
  const line = (look, text) => h("span", null, svg("svg", { width: 26, height: 10 }, svg("g", { class: look }, svg("path", { d: "M0 5h26" }))), " ", text);
  const steps = ["idle", ...loadSteps.map((step, i) => (i ? `from ${100 * step}%` : `below ${100 * loadSteps[1]}%`))];
  return [colour === "load" ? steps.map((text, i) => line(`bundle load${i}`, text)) : [line("bundle good", "active"), line("bundle warn", "▲ trouble")],
    line("bundle bad", "✕ down"), line("route forward", "path there"), line("route back", "path back")];
}

const pastBanner = ({ from, to, notes }) =>
  notice("warn", `This is the past, from ${when(from)} to ${when(to)}. States are those at its end${notes.map((note) => `; ${note}`).join("")}.`);

export default async function mapPage(page, parameters, signal) {
  const view = { open: new Set(), pinned: new Set(), onPath: new Set(), lit: new Set(), colour: "state", chosen: undefined, path: undefined };
  const span = spanQuery();
  // The topic has a title, and perhaps found nodes, a path or a job, and content of its own.
  let [fabric, groups, topic, drain] = [];
  let topics = 0;
  const canvas = mapCanvas((picked) => choose(fabric.byGUID.has(picked) ? { node: picked } : { cables: picked }), toggle);
  const [content, key, banner, suggestions] = [h("div"), h("div", { class: "row legend muted" }), h("div", { class: "when" }), h("datalist", { id: "nodes" })];
  const side = h("aside", { class: "card", "aria-label": "Details" }, content);
  const rows = steady(side, content);
  const controls = {
    mayAct: session.may_enable && !span, setEnd,
    isHeld: (link) => rows.heldKey() !== undefined && rows.heldKey() === linkKey(link),
    pick(node, port) {
      choose({ node, port });
      frame();
    },
    askToDrain: async (node, port) => await enable() && choose({ node, port, drain: "yes" }),
  };
  const chosenNode = () => fabric.byGUID.get(recall("node"));
  const endsOf = (hops) => (hops ?? []).flatMap(({ out }) => fabric.byGUID.get(out.guid)?.ends.find((end) => end.port === out.port) ?? []);

  function render() {
    const [chosen, port] = [chosenNode(), Number(recall("port"))];
    const [there, back] = [endsOf(topic?.path?.result?.forward), endsOf(topic?.path?.result?.back)];
    const far = chosen?.ends.find((end) => end.port === port)?.far.node;
    const [lit, onPath] = [[...chosen?.parts ?? [], ...far ? [far] : [], ...nodesOf(fabric, topic?.found)], [...there, ...back].flatMap((end) => [end.node, end.far.node])];
    const guids = (nodes) => new Set(nodes.map((node) => node?.guid));
    Object.assign(view, {
      colour: colour.value === "load" ? "load" : "state", chosen: recall("node") || recall("cables") || undefined,
      path: topic?.path && { forward: there.map((end) => end.link), back: back.map((end) => end.link) },
      lit: guids(lit), onPath: guids(onPath), pinned: guids([...lit, ...onPath].map((node) => (isSwitch(node) ? node : leafOf(node)))),
    });
    const bundle = canvas.show(fabric, groups, view).bundles.find((each) => each.key === view.chosen);
    const close = () => (chosen || bundle ? choose({}) : openTopic({}));
    refill(content, (chosen || bundle || topic) && h("button", { type: "button", class: "close", "data-key": "close", onclick: close }, "Close"),
      recall("node") && !chosen && notice("warn", `The map has no node with the GUID ${recall("node")}.`),
      chosen ? nodePanel(fabric, chosen, port, drain?.element, controls) : bundle ? bundlePanel(bundle, controls) : topic ? topicPanel(there) : fabricPanel(fabric, controls));
    fill(key, legend(view.colour));
  }

  function topicPanel(there) {
    const { title, path, job, found, choose: chooseMatch = controls.pick } = topic;
    if (path) return [h("h2", null, title), pathPanel(fabric, path, there, controls)];
    const nodes = new Set(nodesOf(fabric, found));
    const lacksSome = [...nodes].some((node) => !node.present);
    // An alarm names only the nodes of its link, and many cables may join them.
    const troubled = fabric.links.filter((link) => (link.tone !== "good" || controls.isHeld(link))
      && link.ends.every(({ node }) => nodes.has(node)) && link.ends.some(({ node }) => node.present));
    return [h("h2", null, title), job?.element, linkList("Cables to look at between these", troubled, controls),
      lacksSome && pulledCables(fabric, troubled.map(({ ends }) => ends[0]), controls), matchList(fabric, found, chooseMatch)];
  }

  function frame() {
    const nodes = chosenNode()?.parts ?? [...view.onPath, ...view.lit].map((guid) => fabric.byGUID.get(guid));
    if (nodes.length) canvas.frame(nodes);
    else canvas.fit();
  }

  function takeChoice() {
    const guid = recall("node");
    let node = chosenNode();
    drain = node && recall("drain") && controls.mayAct ? drainQuestion(signal, () => (node = fabric.byGUID.get(guid) ?? node), Number(recall("port"))) : undefined;
    drain?.ask(true);
    rows.reset();
    render();
  }

  function choose(values) {
    for (const name of choiceKeys) remember(name, values[name]);
    takeChoice();
  }

  async function pathTopic() {
    const ends = [];
    for (const which of ["from", "to"]) {
      const found = await lookUp(recall(which));
      ends.push(endOfPath(fabric, recall(which), found) ?? (found.matches.length === 0 && session.enabled && recall(which)));
      if (!ends.at(-1)) return { title: `Path ${which} which node?`, found, choose: (guid) => setEnd(which, fabric.byGUID.get(guid).handle) };
    }
    const path = pathQuestion(signal, ends);
    await path.ask();
    return { title: "Path", path };
  }

  async function topicOfAddress() {
    if (recall("job")) {
      // No change outdates a verdict on the past.
      const job = jobQuestion(span ? AbortSignal.abort() : signal, recall("job"), controls.pick);
      job.ask(true);
      return { title: `Job on ${recall("job")}`, job, found: await lookUp(recall("job")) };
    }
    if (recall("from") && recall("to") && !span) return pathTopic();
    if (recall("find")) return { title: `Find ${recall("find")}`, found: await lookUp(recall("find")) };
    if (!recall("nodes")) return undefined;
    const matches = recall("nodes").split(",").map((node) => ({ node }));
    const unknown = matches.filter(({ node }) => !fabric.byGUID.has(node)).length;
    return { title: "Lit on the map", found: { matches, problem: unknown > 0 && `The map lacks ${count(unknown, "node")} of these.` } };
  }

  async function takeTopic() {
    const own = ++topics;
    const next = await topicOfAddress();
    if (own !== topics || signal.aborted) return;
    topic = next;
    const things = recall("find") && !topic.found?.problem && topic.found ? thingsOf(fabric, topic.found) : [];
    if (things.length === 1) {
      topic = undefined;
      for (const [name, value] of Object.entries({ find: "", node: things[0].node.guid, port: things[0].port })) remember(name, value);
    }
    takeChoice();
    frame();
  }

  async function openTopic(values) {
    if (!fabric) return;
    for (const name of [...topicKeys, ...choiceKeys]) remember(name, values[name]);
    for (const input of [job, from, to]) input.value = values[input.name] ?? "";
    await takeTopic();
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

  async function showPath() {
    if (await enable()) await openTopic({ from: from.value.trim(), to: to.value.trim() });
  }

  async function showJob() {
    await enable();
    await openTopic({ job: job.value.trim() });
  }

  function setEnd(which, text) {
    ({ from, to })[which].value = text;
    if (from.value && to.value) showPath();
    else (from.value ? to : from).focus();
  }

  function suggest({ target }) {
    const part = target.value.trim().toLowerCase();
    const names = (fabric?.nodes ?? []).flatMap((node) => (node.parts.length > 1 ? [node.machine, node.handle] : [node.handle]));
    fill(suggestions, [...new Set(names.filter((name) => part && name.toLowerCase().includes(part)))].slice(0, 12).map((value) => h("option", { value })));
  }

  async function load() {
    const first = !fabric;
    fabric = await loadFabric(span, colour.value === "errors");
    groups = groupsOf(fabric);
    if (signal.aborted) return;
    if (first) {
      if (fabric.nodes.filter(isSwitch).length <= mostOpen) view.open = new Set(groups.keys());
      fill(banner, fabric.span && pastBanner(fabric.span));
      await takeTopic();
      return;
    }
    render();
    if (!topic?.path && !drain) return;
    await Promise.all([topic?.path?.ask(), drain?.ask()]);
    if (!signal.aborted) render();
  }

  const nodeInput = (name, placeholder, size) => h("input", { name, placeholder, "aria-label": placeholder, value: recall(name), list: "nodes", autocomplete: "off", required: true, pattern: ".*\\S.*", size, oninput: suggest });
  const [find, job, from, to] = [nodeInput("find", "Find a node", 14), nodeInput("job", "A job's hostlist", 14), nodeInput("from", "From host", 9), nodeInput("to", "To host", 9)];
  const colour = remembered(h("select", { name: "colour", "aria-label": "Colour", onchange: () => fabric && load() },
    Object.entries({ "": "state", errors: "errors", load: "load" }).map(([value, text]) => h("option", { value }, `Colour by ${text}`))));
  const form = (submit, ...children) => h("form", { class: "row", onsubmit: (event) => { event.preventDefault(); submit(); } }, children);
  const button = (text, onclick, label) => h("button", { type: "button", onclick: () => fabric && onclick(), "aria-label": label }, text);

  page.append(
    h("div", { class: "row tools" },
      form(() => openTopic({ find: find.value.trim() }), find, h("button", null, "Find")),
      form(showJob, job, h("button", null, session.may_enable ? "Explain job" : "Show job")),
      controls.mayAct && form(showPath, from, to, h("button", null, "Explain path")),
      spanPicker(() => dispatchEvent(new Event("hashchange"))), suggestions),
    h("section", { class: `card stage${span ? " past" : ""}` },
      h("div", null, banner, h("div", { class: "row" }, colour,
        button("Open all", () => openAll(groups.keys())), button("Close all", () => openAll([])), h("span", { class: "spacer" }),
        button("−", () => canvas.zoom(1 / 1.4), "Zoom out"), button("+", () => canvas.zoom(1.4), "Zoom in"), button("Fit", canvas.fit))),
      canvas.element, key),
    side);

  if (!span) return live(signal, load);
  return load().catch((error) => {
    if (error.name !== "Error") throw error;
    fill(banner, notice("bad", error.message));
  });
}
