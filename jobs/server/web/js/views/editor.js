// Shows the position on the board as the chosen repertoire has it, with its candidates and its note, and edits it.

import { get, latest } from "../api.js";
import { fill, h } from "../dom.js";
import { library } from "../library.js";
import { line } from "../line.js";
import { board } from "../main-board.js";
import { evalText, moveNumber, number, percent } from "../text.js";
import { button, card, hint, table } from "../widgets.js";
import { lineEnd } from "./plans.js";
import { tree } from "./tree.js";

const ROLES = { ours: "your move", prepared: "prepared", unanswered: "no answer", other: "" };

export function editor(signal) {
  const [box, moves, here] = ["stack editor", "tree", "stack"].map((kind) => h("div", { class: kind }));
  const ask = latest((query) => get("api/library/position", query));
  let shown = null;

  async function show() {
    const { chosen } = library;
    box.hidden = !chosen;
    if (!chosen) return;
    const place = line.query;
    if (chosen !== shown?.chosen) tree(moves, chosen, shown?.key);
    const found = await ask({ name: chosen.name, ...place });
    if (signal.aborted) return;
    tree(moves, chosen, found.key);
    // A note that is being typed outlasts the arrival of new lines.
    const at = JSON.stringify([chosen.name, place, found.note]);
    const note = at === shown?.at ? shown.note : noteField(found, place);
    const wasTyping = document.activeElement === note;
    shown = { at, note, chosen, key: found.key };
    const sequel = h("div", { class: "sequel" });
    if (found.ends_line) lineEnd(chosen.name, place).then((parts) => fill(sequel, parts.filter(Boolean)));
    fill(here, found.key ? [reason(found), note, candidates(found, place), sequel] : outside(chosen, found.offer));
    if (wasTyping) note.focus();
    const kind = found.is_ours ? "ours" : "theirs";
    const ahead = (found.options ?? []).filter(({ role }) => role === "ours" || role === "prepared");
    board.showArrows(ahead.map(({ uci }) => ({ uci, kind })));
  }

  const grows = h("input", {
    type: "checkbox",
    checked: library.growsLines,
    onchange: ({ target }) => Object.assign(library, { growsLines: target.checked }),
  });
  for (const source of [line, library]) source.addEventListener("change", show, { signal });
  show();
  const option = h("label", { class: "dim" }, grows, " Build lines below my edits");
  return fill(box, card(null, here, option), card(null, moves));
}

function reason({ remark }) {
  const { move } = line.position;
  if (!remark) return hint("Play a move on the board or choose one below, to see the reason for it or to change it.");
  const played = [moveNumber(move.number, line.positions[line.ply - 1].turn), move.san];
  return h("p", { class: "remark", "aria-live": "polite" }, h("b", {}, played), " ", remark);
}

function noteField({ note }, place) {
  const { name } = library.chosen;
  const onchange = ({ target }) => library.edit("note", place, { name, text: target.value });
  function onkeydown(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    event.target.blur();
  }
  const placeholder = "Your note on this position";
  return h("textarea", { class: "note", "aria-label": "Note", placeholder, rows: 1, onchange, onkeydown }, note ?? "");
}

function candidates({ options, is_ours: isOurs }, place) {
  if (!options.length) return hint("No game went on from here. Play a move on the board to add it.");
  const act = (label, kind, { uci, san }, fields = {}, grows = undefined) => {
    const element = button(label, () => library.edit(kind, place, { move: uci, ...fields }, grows), "quiet");
    element.ariaLabel = `${label} ${san}`;
    return element;
  };
  const actions = (option) =>
    ({
      ours: [act("Ban", "ban", option)],
      prepared: [act("Drop", "ban", option)],
      unanswered: [act("Answer", "set", option, {}, true), act("Drop", "ban", option)],
      banned: [act("Allow", "ban", option, { lift: true })],
    })[option.role] ?? (isOurs ? [act("Play", "set", option), act("Ban", "ban", option)] : [act("Add", "set", option)]);
  const columns = [
    {
      heading: isOurs ? "Your move" : "Reply",
      kind: "candidate",
      cell: ({ uci, san, role }) => [
        button(san, () => line.play(uci), "move"),
        h("span", { class: "dim" }, ROLES[role] ?? role),
      ],
    },
    { heading: "Share", kind: "number medium", cell: ({ share }) => (share ? percent(share) : null) },
    { heading: "Games", kind: "number dim medium", cell: ({ games }) => number(games) },
    { heading: "Scores", kind: "number wide", title: "The honest score of its player", cell: ({ score }) => score },
    { heading: "Gains", kind: "number", title: "In points, on the usual choices", cell: ({ gain }) => gain },
    { heading: "Eval", kind: "number", title: "In pawns, from White's side", cell: evalText },
    { heading: "", kind: "number actions", cell: actions },
  ];
  return h(
    "div",
    { class: "candidates" },
    table(columns, options, ({ role }) => ({ class: role })),
  );
}

function outside({ starts }, offer) {
  const home = button("Go to its start", () => line.load(starts[0]), "quiet");
  if (!offer) return hint("The position on the board is not in this repertoire. ", home);
  const take = () => library.edit("set", offer.place, { move: offer.uci, continuation: offer.continuation });
  return h(
    "div",
    { class: "prompt" },
    h("p", {}, h("b", {}, offer.move), " is not in this repertoire."),
    h("div", { class: "row" }, button(offer.is_ours ? "Make it my move" : "Add this reply", take, "primary"), home),
  );
}
