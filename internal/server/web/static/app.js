// The frame round the pages. A page is a module whose default export is async (main, parameters, signal).
import { enable, listen, live, loadSession, news, session, show } from "./api.js";
import { failedTaskLink } from "./device/failedtask.js";
import { count, fill, h, notice, status, toast, toneOf } from "./dom.js";
import { beginVisit, dropDrafts } from "./place.js";

const sections = {
  "Fabric Manager": { health: "Health", map: "Map", inventory: "Inventory", counters: "Counters", alarms: "Alarms and events" },
  Configure: { routing: "Routing", qos: "Quality of service", partitions: "Partitions", racks: "Racks", thresholds: "Thresholds" },
  "Device Manager": { device: "Switch", settings: "Settings", maintenance: "Maintenance" },
};
const titles = Object.assign({}, ...Object.values(sections));
const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");

async function openPage() {
  const [wanted, query] = location.hash.slice(2).split("?");
  const name = Object.hasOwn(titles, wanted) ? wanted : "health";
  if (name !== wanted) history.replaceState(null, "", `#/${name}`);
  const signal = beginVisit();
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  document.title = `${titles[name]}: ${session.name}`;
  const page = h("div", { class: `page page-${name}`, "aria-busy": "true" }, h("h1", null, titles[name]));
  fill(main, page).scrollTo(0, 0);
  try {
    await (await import(`./pages/${name}.js`)).default(page, new URLSearchParams(query), signal);
  } catch (error) {
    page.append(notice("bad", error.message));
    if (error.name !== "Error") reportError(error);
  }
  page.removeAttribute("aria-busy");
}

async function drawHeader() {
  const [, [alarms]] = await Promise.all([loadSession(), show("alarms show")]);
  const worst = alarms.some((alarm) => alarm.severity === "critical") ? "bad" : "warn";
  fill(byId("name"), session.live && "[LIVE] ", session.name);
  fill(byId("fabric"), session.fabric);
  fill(byId("user"), session.user, !session.may_enable && " (read-only)", session.enabled && " (enabled)");
  fill(byId("alarms"), alarms.length ? status(worst, count(alarms.length, "alarm")) : status("good", "No alarms"));
  byId("enable").hidden = session.enabled || !session.may_enable;
}

function useTheme(theme) {
  document.documentElement.dataset.theme = theme;
  fill(byId("theme"), theme === "dark" ? "Light" : "Dark").onclick = () => useTheme(localStorage.theme = theme === "dark" ? "light" : "dark");
}

useTheme(localStorage.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
fill(document.querySelector("nav"), Object.entries(sections).map(([section, pages]) =>
  [h("h2", null, section), Object.entries(pages).map(([name, title]) => h("a", { href: `#/${name}` }, title))]));
byId("alarms").before(failedTaskLink());
byId("enable").onclick = enable;
byId("skip").onclick = () => main.focus();
news.addEventListener("event", ({ detail }) => detail.raises && toast(toneOf(detail.severity), detail.message));
news.addEventListener("connection", ({ detail: up }) => {
  fill(byId("connection"), !up && status("bad", "Not connected"));
  byId("alarms").hidden = !up;
});
news.addEventListener("outdated", ({ detail: reason }) => {
  main.classList.toggle("outdated", Boolean(reason));
  fill(byId("outdated"), reason && notice("bad", `This page is not up to date: ${reason}`));
});
document.querySelector("header form").onsubmit = dropDrafts;
addEventListener("unhandledrejection", ({ reason }) => toast("bad", reason.message));
addEventListener("hashchange", openPage);
listen();
await live(new AbortController().signal, drawHeader);
await openPage();
