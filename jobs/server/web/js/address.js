// Keeps the page's state in its URL, so that a reload or a link gives the same view.

import { queryOf } from "./api.js";

/** Browsers refuse to change the URL as fast as a held arrow key repeats. */
const WRITE_MS = 120;

const inUrl = () => Object.fromEntries(new URLSearchParams(location.search));
const linkTo = (changes) => `?${queryOf({ ...state, ...changes })}`;
let state = inUrl();
let timer;

export const read = (name) => `${state[name] ?? ""}`;

export const readList = (name) => read(name).split(",").filter(Boolean);

export function write(changes) {
  Object.assign(state, changes);
  clearTimeout(timer);
  timer = setTimeout(flush, WRITE_MS);
}

/** Writes the URL now, and not a moment later. */
export function flush() {
  history.replaceState(null, "", linkTo({}));
}

/** Goes to another view, as a step that the browser's Back undoes. */
export function visit(changes) {
  flush();
  history.pushState(null, "", linkTo(changes));
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Gives the attributes of a link that goes to another view without loading the page again. */
export const visiting = (changes) => ({
  href: linkTo(changes),
  onpointerdown: ({ currentTarget }) => currentTarget.setAttribute("href", linkTo(changes)),
  onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(changes);
  },
});

addEventListener("popstate", () => {
  state = inUrl();
});
