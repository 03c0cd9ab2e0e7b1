import { compareNames, count, h, refill } from "./dom.js";
import { recall, remember } from "./place.js";

const pageSize = 100;

// Beyond so many rows, drawing each cell for the filter would take too long.
const mostDrawnForFilter = 5000;

/**
 * @template Row
 * @typedef {{title: string, class?: string, value?: (row: Row) => string | number | undefined, cell?: (row: Row) => unknown, text?: (row: Row) => string}} Column
 */

/**
 * A table that sorts, and with search also filters. It shows a page of rows at a time.
 * Each column is {title, value(row), cell(row), class}: value is sorted and searched, and is shown unless there is a cell. A text(row) is searched in its place.
 * Give it rows by its method show, and perhaps a test for those to keep and words to filter by. Its method matching returns what passes.
 * With a name, the address keeps its filter, order and page.
 */
export function dataTable({ columns, empty = "There are none.", search = false, name = search && "filter" }) {
  const recalled = (what) => (name ? recall(name + what) : "");
  const order = Number(recalled("-order"));
  const state = { rows: [], keep: () => true, words: "", column: columns[Math.abs(order) - 1], direction: Math.sign(order) || 1, page: Number(recalled("-page")) || 0 };
  let texts = new Map();
  const [body, footer] = [h("div", { class: "scroll" }), h("div", { class: "row muted" })];
  const filter = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter", value: search && recalled(""), oninput: () => turnTo(0) });

  function turnTo(page) {
    state.page = page;
    if (name) {
      remember(name, filter.value);
      remember(`${name}-order`, (columns.indexOf(state.column) + 1) * state.direction);
      remember(`${name}-page`, page);
    }
    draw();
  }

  function heading(column) {
    const sorted = state.column === column;
    const sort = () => {
      Object.assign(state, { column, direction: sorted ? -state.direction : 1 });
      turnTo(0);
    };
    return h("th", { class: column.class, scope: "col", "aria-sort": sorted && (state.direction > 0 ? "ascending" : "descending") }, column.value
      ? h("button", { type: "button", class: "plain", "data-key": column.title, onclick: sort }, column.title, sorted && (state.direction > 0 ? " ↑" : " ↓"))
      : column.title);
  }

  function textOf(row) {
    if (!texts.has(row)) {
      const drawn = ({ cell }) => (cell && state.rows.length <= mostDrawnForFilter ? h("td", null, cell(row)) : undefined);
      const said = (cell) => {
        for (const button of cell?.querySelectorAll("button") ?? []) button.remove();
        return cell?.textContent ?? "";
      };
      texts.set(row, columns.map((column) => `${(column.text ?? column.value)?.(row) ?? ""}\n${said(drawn(column))}`).join("\n").toLowerCase());
    }
    return texts.get(row);
  }

  function chosenRows() {
    const words = `${filter.value} ${state.words}`.toLowerCase().split(/\s+/).filter(Boolean);
    const rows = state.rows.filter((row) => state.keep(row) && words.every((word) => textOf(row).includes(word)));
    const value = state.column?.value;
    const compare = (a, b) => (typeof a === "number" ? a - b : compareNames(a ?? "", b ?? ""));
    return value ? rows.sort((a, b) => state.direction * compare(value(a), value(b))) : rows;
  }

  function draw() {
    const rows = chosenRows();
    const pages = Math.ceil(rows.length / pageSize);
    const page = Math.max(Math.min(state.page, pages - 1), 0);
    const cells = (row) => columns.map((column) => h("td", { class: column.class }, (column.cell ?? column.value)(row)));
    refill(body, rows.length === 0 ? h("p", { class: "muted" }, state.rows.length ? "Nothing matches." : empty) : h("table", null,
      h("thead", null, h("tr", null, columns.map(heading))),
      h("tbody", null, rows.slice(page * pageSize, (page + 1) * pageSize).map((row) => h("tr", null, cells(row))))));
    const turner = (label, to) => h("button", { type: "button", "data-key": label, disabled: to < 0 || to >= pages, onclick: () => turnTo(to) }, label);
    refill(footer, search && [filter.value ? `${rows.length} of ` : "", count(state.rows.length, "row")],
      pages > 1 && [h("span", { class: "spacer" }), turner("Previous", page - 1), `Page ${page + 1} of ${pages}`, turner("Next", page + 1)]);
  }

  footer.classList.add("spacer");
  const element = h("div", null, h("div", { class: "row" }, search && filter, footer), body);
  element.matching = chosenRows;
  element.show = (rows, keep = () => true, words = "") => {
    if (rows !== state.rows) texts = new Map();
    Object.assign(state, { rows, keep, words });
    draw();
    return element;
  };
  return element;
}
