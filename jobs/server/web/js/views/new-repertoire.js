// Makes the forms that add a repertoire: one builds from the position on the board, and one imports a PGN.

import { about, upload } from "../api.js";
import { fill, h } from "../dom.js";
import { engineJob, hasEngine } from "../engine-job.js";
import { filter, filters } from "../filters.js";
import { library } from "../library.js";
import { line } from "../line.js";
import { board } from "../main-board.js";
import { notify } from "../notice.js";
import { capital, moveNumber, number } from "../text.js";
import { SIDES, field, form, hint, select } from "../widgets.js";

const QUICK_NODES = 20_000;
const MAX_MEGABYTES = 16;
const BUDGETS = [
  ["lines", "Line count"],
  ["cover", "How often met"],
  ["learn", "Moves to learn"],
];
const GAMBITS = [
  ["false", "Allowed"],
  ["true", "None"],
];
const POSITIONS = 100;

export function buildForm(signal) {
  const start = hint();
  const side = select({ name: "side", onchange: () => side.toggleAttribute("data-chosen", true) }, SIDES);
  const submit = h("button", { class: "primary" }, "Build");
  const efforts = [
    [about.nodes, `Full, ${number(about.nodes ?? 0)} nodes`],
    [QUICK_NODES, `Quick, ${number(QUICK_NODES)} nodes`],
  ];

  const size = h("div");

  function setBudget(name) {
    const label = { lines: "Lines", cover: "Once in … games", learn: "Moves" }[name];
    const limits = name === "lines" ? { value: about.lines, max: about.max_lines } : { value: POSITIONS, max: 1000 };
    fill(size, field(label, h("input", { name, type: "number", min: 1, required: true, ...limits })));
  }

  function update() {
    const { move } = line.position;
    const place = move
      ? ["the position after ", h("b", {}, moveNumber(move.number, line.positions[line.ply - 1].turn), move.san)]
      : "the position on the board";
    fill(
      start,
      "From ",
      place,
      ", against the games that pass the filters.",
      !hasEngine && " Only stored evals are used.",
    );
    submit.disabled = engineJob.status !== null;
    // Whoever plays 1. e4 and then builds most likely wants an answer to it.
    if (!side.hasAttribute("data-chosen")) side.value = line.ply ? line.position.turn : board.bottom;
  }

  for (const source of [line, engineJob]) source.addEventListener("change", update, { signal });
  update();
  setBudget("lines");
  return [
    start,
    filters(),
    form(
      (chosen) => library.build({ ...line.query, ...filter(), ...chosen }),
      h(
        "div",
        { class: "row" },
        field("You play", side),
        field("Size by", select({ onchange: ({ target }) => setBudget(target.value) }, BUDGETS)),
        size,
        field(
          "Strategy",
          select(
            { name: "strategy" },
            about.strategies.map((name) => [name, capital(name)]),
            about.strategy,
          ),
        ),
        about.nodes > QUICK_NODES && field("Search", select({ name: "nodes" }, efforts)),
        field("Gambits", select({ name: "no_gambits" }, GAMBITS)),
        field("Opponent", h("input", { name: "opponent", placeholder: "anyone", size: 12 })),
        field("Keep the moves of", h("input", { name: "from_games", placeholder: "your name", size: 12 })),
        field("Name", h("input", { name: "name", placeholder: "automatic", size: 12, maxlength: 100 })),
        submit,
      ),
    ),
  ];
}

export function importForm() {
  const submit = h("button", {}, "Import");

  async function send({ file, side, name }) {
    if (file.size > MAX_MEGABYTES << 20) return notify(`A repertoire's file may have ${MAX_MEGABYTES} MB.`);
    submit.disabled = true;
    const query = { name: name.trim() || file.name.replace(/\.[^.]*$/, ""), rename: !name.trim(), side, ...filter() };
    const added = await upload("api/library/import", query, file).finally(() => submit.removeAttribute("disabled"));
    return library.open(added.name, added.warnings);
  }

  return form(
    send,
    hint("Or import a PGN, with all its lines and comments."),
    h(
      "div",
      { class: "row" },
      field("File", h("input", { name: "file", type: "file", required: true })),
      field("It is for", select({ name: "side" }, SIDES)),
      field("Call it", h("input", { name: "name", placeholder: "as the file", size: 12, maxlength: 100 })),
      submit,
    ),
  );
}
