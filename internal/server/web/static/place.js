// Where the user is: the open page, what was chosen on it, and edits that are not applied yet.

let visit = new AbortController();

/** Ends the visit of a page, and begins the next. */
export function beginVisit() {
  visit.abort();
  visit = new AbortController();
  return visit.signal;
}

/** Is aborted when the page that is open now is left. */
export const currentVisit = () => visit.signal;

const pagePath = () => location.hash.split("?")[0] || "#/";

const parameters = () => new URLSearchParams(location.hash.split("?")[1]);

/** @param {string} name */
export const recall = (name) => parameters().get(name) ?? "";

/**
 * Notes a choice in the address, where Back, a reload and a new login find it. An empty one is dropped.
 * @param {string} name
 * @param {string | number | undefined} value
 */
export function remember(name, value) {
  const all = parameters();
  if (value) all.set(name, String(value));
  else all.delete(name);
  history.replaceState(null, "", pagePath() + (all.size ? `?${all}` : ""));
}

/**
 * Gives a filter the value that the address has under its name, and keeps that up to date.
 * @template {HTMLInputElement | HTMLSelectElement} Control
 * @param {Control} control
 * @returns {Control}
 */
export function remembered(control) {
  if (recall(control.name)) control.value = recall(control.name);
  for (const type of ["input", "change"]) control.addEventListener(type, () => remember(control.name, control.value));
  return control;
}

/** @typedef {Record<string, string | boolean>} Edits */

/**
 * The edits of one form, kept for as long as the browser's tab is.
 * @param {string} form tells it from the others on its page
 */
export function draftOf(form) {
  const key = `draft ${pagePath()} ${form}`;
  return {
    /** @returns {Edits} */
    load: () => JSON.parse(sessionStorage.getItem(key) ?? "{}"),
    /** @param {Edits} edits */
    save: (edits) => (Object.keys(edits).length ? sessionStorage.setItem(key, JSON.stringify(edits)) : sessionStorage.removeItem(key)),
  };
}

/** One who logs out leaves no edits to the next. */
export const dropDrafts = () => sessionStorage.clear();
