// Shows the chosen repertoire of the library, with what edits it and what adds another.

import * as address from "../address.js";
import { download } from "../api.js";
import { fill, h } from "../dom.js";
import { progress } from "../engine-job.js";
import { library } from "../library.js";
import { line } from "../line.js";
import { orient } from "../main-board.js";
import { capital, count, number } from "../text.js";
import { button, card, figures, hint, select, table } from "../widgets.js";
import { browserRepertoires } from "./browser-repertoires.js";
import { editor } from "./editor.js";
import { buildForm, importForm } from "./new-repertoire.js";
import { repertoireChoice } from "./repertoire-choice.js";

const FILES = {
  "PGN, one tree": { format: "pgn" },
  "PGN for a Lichess study": { format: "pgn", style: "study" },
  "PGN for Chessable": { format: "pgn", style: "lines" },
  "Anki deck": { format: "apkg" },
  "Printable page": { format: "html" },
  "Polyglot book": { format: "bin" },
  JSON: { format: "json" },
};

/** The library must have been read. */
export function repertoire(panel, signal) {
  const builder = h(
    "details",
    { open: !library.chosen },
    h("summary", {}, h("h2", {}, "Build a repertoire")),
    buildForm(signal),
    importForm(),
  );
  const [above, below] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  const isBuild = (kind) => kind === "repertoire";
  const work = progress(signal, (kind) => !isBuild(kind));
  const add = button("New", () => Object.assign(builder, { open: true }).scrollIntoView(), "quiet");

  function show() {
    const { chosen, deleted } = library;
    const restore = button("Undo", () => library.undo(deleted), "quiet");
    fill(above, deleted && card(null, hint(`${deleted} is deleted. `, restore)), chosen && summary(chosen, add, work));
    fill(below, chosen && [chosen.lacking.length > 0 && lacking(chosen), tools(chosen)]);
  }

  function open() {
    builder.open = !library.chosen;
    if (!library.chosen) return;
    scrollTo({ top: 0 });
    orient(library.chosen.side);
    line.load(library.chosen.starts[0]);
  }

  fill(panel, browserRepertoires(), above, editor(signal), below, card(null, builder, progress(signal, isBuild)));
  library.addEventListener("change", show, { signal });
  library.addEventListener("open", open, { signal });
  // The terminal or another tab may have changed the library meanwhile.
  addEventListener("focus", () => library.refresh(), { signal });
  show();
  if (library.chosen) address.write({ name: library.chosen.name });
  if (!line.ply && !line.query.fen) open();
}

function summary({ name, names, about, warning, standing, last_edit: lastEdit, figures: now }, add, work) {
  const options = names.map((each) => [each, each]);
  const before = library.outcome?.before ?? {};
  const cards = standing.due + standing.new_today;
  const figure = ([label, text]) => {
    const [value, margin] = text.split(" ± ");
    const was = before[label]?.split(" ± ")[0];
    const earlier = was && was !== value && h("i", { class: "was" }, `was ${was}`);
    return [value, [label, margin && ` ±\u00a0${margin}`, earlier]];
  };
  const undo = button("Undo", () => library.undo(), "quiet");
  undo.title = `Take back that you ${lastEdit}`;
  const choice = repertoireChoice(options, name, (other) => library.open(other));
  const link = { class: "button primary", ...address.visiting({ view: "drill", name }) };
  const drill = h("a", link, cards ? `Drill ${count(cards, "card")}` : "Drill");
  return card(
    null,
    h("div", { class: "title-row" }, choice, h("div", { class: "row" }, lastEdit && undo, add, drill)),
    hint(about ?? "No games have measured it."),
    [warning, ...library.warnings].filter(Boolean).map((text) => h("p", { class: "warning" }, text)),
    figures(...Object.entries(now).map(figure)),
    library.outcome && outcome(library.outcome),
    work,
  );
}

const placeButton = (place) => button(capital(place.line), () => line.load(place), "move place");

function outcome({ description, changes, isUndone }) {
  if (!description) return hint("Nothing has changed.");
  const text = `${isUndone ? "Taken back: you" : "You"} ${description}.`;
  if (changes.length < 2 && description !== "rebuilt it") return hint(text);
  const columns = [
    { heading: "After", cell: ({ place }) => placeButton(place) },
    { heading: "Was", cell: ({ old }) => old ?? "–" },
    { heading: "Is", cell: (change) => h("b", { title: change.why }, change.new ?? "–") },
  ];
  const heading = h("summary", { class: "dim" }, `${text} ${count(changes.length, "change")} to its moves.`);
  return h("details", { class: "changes" }, heading, changes.length > 0 && table(columns, changes));
}

function lacking({ lacking: replies }) {
  async function add({ place, uci }) {
    await library.edit("set", place, { move: uci }, true);
    return line.load({ fen: place.fen, play: [...place.play, uci] });
  }
  const columns = [
    { heading: "After", cell: ({ place }) => placeButton(place) },
    { heading: "Reply", kind: "number", cell: ({ reply }) => h("b", {}, reply) },
    { heading: "Games", kind: "number", cell: ({ games }) => number(games) },
    { heading: "", kind: "number", cell: (reply) => button("Add a line", () => add(reply), "quiet") },
  ];
  return card("Replies that you have met, and that it lacks", table(columns, replies));
}

function tools({ name, prospects, is_imported: isImported }) {
  const kind = select(
    { "aria-label": "Format" },
    Object.keys(FILES).map((label) => [label, label]),
  );
  const save = (file) => download("api/library/file", { name, ...file }, `${name}.${file.format}`);
  const again = button(isImported ? "Measure again" : "Rebuild", () => library.rebuild(), "quiet");
  again.title = "On the games that the dataset has now. Your choices and notes stay.";
  return card(
    null,
    prospects && hint(prospects),
    !library.outcome && library.outlook && hint(library.outlook),
    h(
      "div",
      { class: "row" },
      kind,
      button("Download", () => save(FILES[kind.value])),
      again,
      button("Delete", () => library.delete(name), "quiet"),
    ),
  );
}
