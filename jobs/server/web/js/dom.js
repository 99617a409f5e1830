// Makes elements. Strings become text nodes, so that a name from a game is never markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces an element's content. Arrays are flattened, and `false` and `null` left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const h = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const byId = (id) => document.getElementById(id);

/** Scrolls a box, and never the page, until its current item shows. */
function reveal(box) {
  const item = box.querySelector("[aria-current]");
  if (!item) return;
  const [outer, inner] = [box.getBoundingClientRect(), item.getBoundingClientRect()];
  const offCentre = inner.top - outer.top - (outer.height - inner.height) / 2;
  if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += offCentre;
}

/** Marks one of a box's items as the current one. */
export function setCurrent(box, item) {
  box.querySelector("[aria-current]")?.removeAttribute("aria-current");
  item?.setAttribute("aria-current", "true");
  reveal(box);
}
