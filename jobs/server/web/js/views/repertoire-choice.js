// Shows the name of a repertoire as a heading, which is a menu once there are several.

import { h } from "../dom.js";
import { select } from "../widgets.js";

const byName = ([one], [other]) => one.localeCompare(other);

/** The options are pairs of a name and its label. */
export function repertoireChoice(options, chosen, onChoice) {
  if (options.length < 2) return h("h2", {}, chosen);
  const onchange = ({ target }) => onChoice(target.value);
  return select({ class: "title", "aria-label": "Repertoire", onchange }, options.toSorted(byName), chosen);
}
