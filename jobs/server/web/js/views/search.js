// Finds whole games by a position, a pattern, material or a player, and the plans that follow.

import * as address from "../address.js";
import { about, get, latest } from "../api.js";
import { fill, h } from "../dom.js";
import { filter, filters } from "../filters.js";
import { START, line } from "../line.js";
import { count, number } from "../text.js";
import { SIDES, button, card, chips, empty, field, form, hint, select, shareBar } from "../widgets.js";
import { planCards } from "./plans.js";
import { SetUp } from "./set-up.js";
import { gameTable } from "./stored-games.js";

const KINDS = [
  ["position", "This position"],
  ["pawns", "Pawn structure"],
  ["pieces", "Pieces"],
  ["material", "Material"],
  ["any", "Any game"],
];
const MEN = { pawns: "Pp", pieces: "KQRBNPkqrbnp" };
const HINTS = {
  position: "It finds the position on the board, by any order of moves.",
  pawns: "A game must have exactly these pawns at some move, wherever the pieces stand.",
  pieces: "A game must have these men on these squares at some move, whatever else stands.",
  material: "Write White's men and then Black's. KRPKR is rook and pawn against rook.",
};
const RESULTS = [["", "Any"], ["1-0", "1–0"], ["1/2-1/2", "½–½"], ["0-1", "0–1"]];
const [LISTED, MOST_LISTED] = [20, 500];

/** The form's values are in the URL under this prefix, since other views have a player and a colour too. */
const PREFIX = "find_";
const saved = (name) => address.read(PREFIX + name);

export function search(panel, signal) {
  const [setUp, results, note] = [new SetUp(saved("board")), h("div", { class: "stack" }), hint()];
  const text = (name, placeholder, size) => h("input", { name, value: saved(name), placeholder, size });
  const menu = (name, options) => select({ name }, options, saved(name));
  const box = (name, label) =>
    h("label", { class: "dim" }, h("input", { type: "checkbox", name, checked: !!saved(name) }), ` ${label}`);
  const material = field("Material", text("material", "KRPKR"));
  const either = box("either_color", "Or with the colours swapped");
  const plans = button("Show plans", () => run("plans"));
  const controls = form(
    () => run("search"),
    chips("Look for", { type: "radio", name: "kind", onchange: arrange }, KINDS, [saved("kind") || "position"]),
    note,
    setUp.element,
    material,
    h(
      "div",
      { class: "row" },
      field("Player", text("player", "Anyone", 12)),
      field("As", menu("color", [["", "Either"], ...SIDES])),
      field("Opponent", text("opponent", "Anyone", 12)),
      field("Result", menu("result", RESULTS)),
      field("ECO", text("eco", "B90-B99", 8)),
    ),
    h("div", { class: "row" }, either, box("latest", "Latest first"), about.masters && box("masters", "Masters")),
    h("div", { class: "row" }, h("button", { class: "primary" }, "Find games"), plans),
  );
  controls.className = "stack search";
  const ask = latest((what, query) => get(`api/${what}`, query).catch((error) => ({ error })));

  function arrange() {
    const kind = controls.elements.kind.value;
    fill(note, HINTS[kind]).hidden = either.hidden = kind === "any";
    setUp.element.hidden = !MEN[kind];
    material.hidden = kind !== "material";
    plans.hidden = kind !== "position" && kind !== "pawns";
    if (MEN[kind]) setUp.offer(MEN[kind]);
  }

  function run(what) {
    const { kind, man, material, ...rest } = Object.fromEntries(new FormData(controls));
    const values = { either_color: "", latest: "", masters: "", ...rest, kind, material, board: setUp.editedPattern };
    address.write(Object.fromEntries(Object.entries(values).map(([name, value]) => [PREFIX + name, value])));
    const position = { ...line.query, fen: line.query.fen || START };
    const pattern = { position, material: { material: material || " " }, any: {} }[kind] ?? { [kind]: setUp.pattern };
    return show(what, { ...filter(), ...pattern, ...(what === "plans" ? { masters: rest.masters } : rest) });
  }

  async function show(what, query) {
    results.ariaBusy = true;
    const found = await ask(what, query);
    if (signal.aborted) return;
    const more = (limit) => show(what, { ...query, limit });
    const cards = () => (what === "plans" ? planCards(found, query.masters) : matches(found, query, more));
    const caveats = (found.caveats ?? []).map((caveat) => h("p", { class: "warning" }, caveat));
    fill(results, caveats, found.error ? card(null, empty(found.error.message)) : cards()).ariaBusy = false;
  }

  line.addEventListener("change", () => setUp.followBoard(), { signal });
  arrange();
  fill(panel, card(null, controls, filters()), results);
}

function matches(found, { masters, latest: isLatest }, more) {
  const { games, searched, matches: listed } = found;
  const parts = [
    { name: "White won", kind: "white", size: found.white },
    { name: "Draws", kind: "draws", size: found.draws },
    { name: "Black won", kind: "black", size: found.black },
  ];
  const at = { heading: "Found at ply", kind: "number dim wide", cell: ({ ply }) => ply };
  const moves = { heading: "Moves", kind: "number dim wide", cell: ({ plies }) => Math.ceil(plies / 2) };
  const hasMore = listed.length < Math.min(games, MOST_LISTED);
  return card(
    `${count(games, found.synthetic ? "synthetic game" : "game")}${searched > games ? ` of ${number(searched)}` : ""}`,
    games > 0 && [
      shareBar(parts),
      listed.length < games && hint(isLatest ? "These are the latest." : "These are the highest rated."),
      gameTable(listed, masters, ...(listed.some(({ ply }) => ply) ? [at] : []), moves),
      hasMore && button("Show more", () => more(Math.min(listed.length + 2 * LISTED, MOST_LISTED)), "quiet"),
    ],
  );
}
