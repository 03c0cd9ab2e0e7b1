// The switch's JSON API, and its stream of events.
import { ask } from "./dialog.js";
import { fill, h, notice } from "./dom.js";

/**
 * Who is logged in, on which switch.
 * @type {{user?: string, enabled?: boolean, may_enable?: boolean, enable_lost?: string, name?: string, model?: string, fabric?: string, emulated?: boolean, live?: boolean}}
 */
export const session = {};

/** Tells of "event" (in detail), "change" (anything may differ now), "connection" and "outdated" (why, or ""). */
export const news = new EventTarget();

// What pages ask of their own accord must not keep a forgotten login alive.
let lastInput = Date.now();
for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => { lastInput = Date.now(); }, true);

async function request(route, body) {
  const url = new URL(`/api/v1/${route}`, location);
  if (Date.now() - lastInput > 2000) url.searchParams.set("background", "");
  const response = await fetch(url, body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) })
    .catch(() => Promise.reject(new Error(body ? "the switch did not answer, and may or may not have had the command" : "the switch does not answer")));
  if (response.status === 401) return new Promise(() => location.reload());
  const isJSON = response.headers.get("Content-Type") === "application/json";
  return { status: response.status, value: isJSON ? await response.json() : { error: await response.text() } };
}

export async function get(route) {
  const { status, value } = await request(route);
  if (status !== 200) throw new Error(value.error);
  return value;
}

export const loadSession = async () => Object.assign(session, { enable_lost: "" }, await get("session"));

/** Asks for the enable password if that would help. Resolves to whether privileged commands now work. */
export async function enable() {
  if (session.enabled || !session.may_enable) return session.enabled;
  const password = h("input", { type: "password", name: "enable", autocomplete: "off", required: true, autofocus: true });
  const complaint = h("div");
  const content = [session.enable_lost && notice("bad", session.enable_lost), h("p", null, "As in the shell, changes and diagnostics need the enable password."), h("label", null, "Enable password", password), complaint];
  return ask("Enable", content, "Enable", async () => {
    const { status, value } = await request("enable", { password: password.value });
    if (status !== 200) return fill(complaint, notice("bad", value.error)) && false;
    Object.assign(session, value);
    changed();
    return true;
  });
}

/** Runs command lines from the privileged mode. Resolves to {results: [{command, result, text}], warnings, error}. */
export async function run(commands) {
  let { status, value } = await request("commands", { commands, text: true });
  if (status === 403) await loadSession();
  if (status === 403 && await enable()) ({ value } = await request("commands", { commands, text: true }));
  return { results: [], warnings: [], ...value };
}

/** Resolves to the result of each of some show commands, or fails with their error. */
export async function show(...commands) {
  const { value } = await request("commands", { commands });
  if (value.results?.length !== commands.length) throw new Error(value.error);
  return value.results.map((each) => each.result);
}

/** Makes any text one word of a command. */
export const quote = (text) => (/^[\w@%+=:,./[\]-]+$/.test(text) ? String(text) : `"${String(text).replace(/["\\]/g, "\\$&")}"`);

let pending;

/** Lets the open page look again. A burst of calls makes one look. */
export function changed() {
  pending ??= setTimeout(() => {
    pending = undefined;
    news.dispatchEvent(new Event("change"));
  }, 150);
}

const failures = new Map();

function noteFailure(source, reason) {
  if (reason) failures.set(source, reason);
  else if (!failures.delete(source)) return;
  news.dispatchEvent(new CustomEvent("outdated", { detail: failures.values().next().value ?? "" }));
}

/**
 * Calls draw now and after each change, never twice at once, until signal ends the page. Resolves after the first.
 * While draw fails, the page is marked as out of date. For what changes with no event, pause gives the milliseconds until the next call, or 0.
 */
export function live(signal, draw, pause = () => 0) {
  let timer;
  async function attempt() {
    clearTimeout(timer);
    try {
      await draw();
      if (pause()) timer = setTimeout(again, pause());
      noteFailure(draw, "");
    } catch (error) {
      if (error.name !== "Error") reportError(error);
      if (signal.aborted) return;
      noteFailure(draw, error.message);
      timer = setTimeout(again, 5000);
    }
  }
  signal.addEventListener("abort", () => noteFailure(draw, ""));
  let running = Promise.resolve().then(attempt);
  let waiting = false;
  function again() {
    if (waiting) return;
    waiting = true;
    running = running.then(() => {
      waiting = false;
      return signal.aborted || attempt();
    });
  }
  news.addEventListener("change", again, { signal });
  return running;
}

export function listen() {
  const stream = new EventSource("/api/v1/events?background");
  const connection = (up) => {
    news.dispatchEvent(new CustomEvent("connection", { detail: up }));
    noteFailure(listen, !up && "there is no connection to the switch");
  };
  stream.onmessage = (message) => {
    news.dispatchEvent(new CustomEvent("event", { detail: JSON.parse(message.data) }));
    changed();
  };
  stream.addEventListener("poll", changed);
  stream.onopen = () => {
    if (failures.has(listen)) changed();
    connection(true);
  };
  stream.onerror = () => {
    connection(false);
    if (stream.readyState === EventSource.CLOSED) loadSession().catch(() => {}).then(() => setTimeout(listen, 3000));
  };
}
