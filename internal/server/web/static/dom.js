// Building elements. Strings only ever become text nodes, so nothing from the fabric is taken for markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces an element's children. Lists are flattened, and false, null and undefined left out. */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null) fragment.append(child);
  }
  element.replaceChildren(fragment);
  return element;
}

/** Makes an HTML element. An attribute such as onclick is a listener. */
export const h = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

/** Makes an SVG element. */
export const svg = (tag, attributes, ...children) => build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Is fill for a part that is drawn anew: the focus returns to the element with the same data-key, or to the same link. Scrolling and open details stay. */
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  const { href } = document.activeElement;
  const links = () => [...element.querySelectorAll("a")].filter((link) => link.href === href);
  const place = href ? links().indexOf(document.activeElement) : -1;
  const [folds, panes] = [() => [...element.querySelectorAll("details")], () => [element, ...element.querySelectorAll(".scroll, pre")]];
  const nameOf = (fold) => fold.dataset.key ?? fold.firstChild?.textContent;
  const open = new Map(folds().map((fold) => [nameOf(fold), fold.open]));
  const scrolled = element instanceof SVGElement ? [] : panes().map((pane) => [pane.scrollLeft, pane.scrollTop]);
  fill(element, children);
  for (const fold of folds()) fold.open = open.get(nameOf(fold)) ?? fold.open;
  if (scrolled.flat().some(Boolean)) panes().forEach((pane, i) => pane.scrollTo(...scrolled[i] ?? [0, 0]));
  if (place >= 0) links()[place]?.focus({ preventScroll: true });
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** The attributes that make any element a button, also for the keyboard. */
export const pressable = (key, label, press) => ({
  "data-key": key, role: "button", tabindex: 0, "aria-label": label, onclick: press,
  onkeydown(event) {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    press(event);
  },
});

export const card = (title, ...children) => h("section", { class: "card" }, title && h("h2", null, title), children);

/** A list of [label, value] pairs. Those without a value are left out. */
export const details = (pairs) =>
  h("dl", null, pairs.filter(([, value]) => value != null && value !== "" && value !== false).map(([label, value]) => [h("dt", null, label), h("dd", null, value)]));

/** Each tone has a sign as well as a colour. */
export const signs = { good: "✓", warn: "▲", bad: "✕", muted: "○" };

export const status = (tone, text) => h("span", { class: `status ${tone}` }, h("span", { "aria-hidden": "true" }, signs[tone], " "), text);

export const toneOf = (severity) => ({ critical: "bad", warning: "warn" })[severity] ?? "muted";

export const notice = (tone, text) => h("p", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : "status" }, signs[tone], " ", text);

export function toast(tone, text) {
  const shelf = document.getElementById("toasts");
  const shown = shelf.appendChild(notice(tone, text));
  if (shelf.children.length > 3) shelf.firstChild.remove();
  setTimeout(() => shown.remove(), 7000);
}

/** Bytes a second, in units of 1,000. */
export function rate(bytes = 0) {
  const step = Math.max(0, Math.min(4, Math.floor(Math.log10(bytes.toPrecision(3)) / 3)));
  return `${Number((bytes / 1000 ** step).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][step]}/s`;
}

export const count = (n, noun, plural = `${noun}s`) => `${n.toLocaleString("en")} ${n === 1 ? noun : plural}`;

/** A time as the switch wrote it, in the switch's zone. */
export const when = (time) => time.slice(0, 19).replace("T", " ");

export const compareNames = new Intl.Collator("en", { numeric: true }).compare;
