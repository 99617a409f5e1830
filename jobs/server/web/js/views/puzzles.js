// Sets a player's own blunders as puzzles on the board.

import * as address from "../address.js";
import { get, send } from "../api.js";
import { fill, h } from "../dom.js";
import { filter } from "../filters.js";
import { line } from "../line.js";
import { board, orient, setQuiz } from "../main-board.js";
import { askFor, showAnswer, willDo } from "../quiz.js";
import { signalSequence } from "../signals.js";
import { recall, remember } from "../storage.js";
import { capital, count, evalText, number } from "../text.js";
import { button, card, empty, field, form, hint, prompt, select } from "../widgets.js";
import { movesOf } from "./game-review.js";
import { model, reviewsView } from "./reviews-view.js";

const KEY = "tabiya.solved";
const KINDS = [
  ["", "Blunders"],
  ["true", "Mistakes too"],
];

const PHASES = [["", "Any"], ...["opening", "middlegame", "endgame"].map((phase) => [phase, capital(phase)])];

const wanted = () =>
  Object.fromEntries(["mistakes", "phase", "opening", "best"].map((name) => [name, address.read(name) || undefined]));

/** These positions were solved at the first try, in this browser. */
const solved = new Set(recall(KEY));

export const puzzles = (panel, signal) =>
  reviewsView(panel, signal, {
    path: "puzzles",
    fields: [
      field("From", select({ name: "mistakes" }, KINDS, address.read("mistakes"))),
      field("Phase", select({ name: "phase" }, PHASES, address.read("phase"))),
      field("Opening", h("input", { name: "opening", value: address.read("opening"), placeholder: "any", size: 12 })),
      field("Best", h("input", { name: "best", type: "number", value: address.read("best"), placeholder: "all" })),
    ],
    query: wanted,
    show,
  });

function homework(player, size) {
  async function keep({ name }) {
    const whose = { player: address.read("player") || player, color: address.read("as") || undefined };
    const saved = await send("POST", "api/reviews/homework", { name, ...whose, ...filter(), ...wanted() });
    address.visit({ view: "drill", name: saved });
  }
  const name = h("input", { name: "name", value: "Homework", required: true, maxlength: 100 });
  const submit = h("button", {}, `Keep ${count(size, "puzzle")} for the drill`);
  return card(null, form(keep, h("div", { class: "row" }, field("As homework called", name), submit)));
}

function show({ player, puzzles: all, unsolved, note }, signal) {
  setQuiz(null);
  const leftOut =
    unsolved > 0 && hint(`No better move is known for ${number(unsolved)} more. Review with an engine for those.`);
  if (!all.length) return { below: card(null, empty("These games hold no puzzles."), leftOut) };
  const [task, story, tally] = [h("div", { "aria-live": "polite" }), h("div", { class: "story" }), hint()];
  const waiting = all.toSorted((a, b) => solved.has(a.fen) - solved.has(b.fen));
  const next = signalSequence(signal);
  const showTally = () =>
    fill(
      tally,
      `${number(all.filter(({ fen }) => solved.has(fen)).length)} of ${number(all.length)} solved at the first try.`,
    );

  async function nextPuzzle() {
    const current = next();
    const puzzle = waiting.shift();
    waiting.push(puzzle);
    setQuiz({});
    const before = movesOf(await get("api/reviews/game", { game: puzzle.game }), puzzle.ply - 1);
    current.throwIfAborted();
    orient(puzzle.side);
    await line.load(before);
    fill(story, background(puzzle));
    showTally();
    if (await solve(puzzle, task, button("Skip", nextPuzzle), current)) {
      for (const fen of [puzzle.fen, ...(recall(KEY) ?? [])]) solved.add(fen);
      remember(KEY, [...solved]);
      showTally();
    }
    setQuiz(null);
    const { san } = line.position.move;
    const isBest = san === puzzle.solution;
    if (isBest) await line.load({ fen: before.fen, play: [...before.play, ...puzzle.line] }, puzzle.ply);
    const again = button("Next puzzle", nextPuzzle, "primary");
    // The game opens with a model that grades the move as the puzzle does.
    const grading = puzzle.models.includes(model()) ? model() : puzzle.models[0];
    const toGame = () =>
      address.visit({ view: "games", game: puzzle.game, model: grading, play: [...before.play, puzzle.played_uci] });
    fill(task, prompt("right", `${san} ${isBest ? "is right" : "will do too"}`, again, button("See the game", toGame)));
    story.append(h("p", {}, "The engine's line: ", h("b", {}, puzzle.line.join(" "))));
    again.focus({ preventScroll: true });
  }

  nextPuzzle();
  return { above: card(null, task, story, tally, leftOut, hint(note)), below: homework(player, all.length) };
}

function background(puzzle) {
  const { played, white, black, date, times, synthetic, models } = puzzle;
  const [before, after] = [puzzle, { eval: puzzle.eval_after, mate: puzzle.mate_after }].map((value) =>
    h("span", { class: "eval" }, evalText(value)),
  );
  return [
    h(
      "p",
      {},
      "The game had ",
      h("b", { class: puzzle.class.toLowerCase() }, played),
      `, a ${puzzle.class.toLowerCase()} by ${models.length > 1 ? "both models" : `the model ${models[0]}`}: from `,
      before,
      " to ",
      after,
      ".",
      times > 1 && ` This position went wrong ${times} times.`,
    ),
    hint([`${white ?? "?"} – ${black ?? "?"}`, date, synthetic && "synthetic"].filter(Boolean).join(" · ")),
  ];
}

/** Resolves to whether the first try was right. */
async function solve({ fen, side, solution_uci: best, played_uci: played }, task, skip, signal) {
  let isClean = true;
  const help = button("Show me", () => {
    isClean = false;
    showAnswer(best);
  });
  const onWrong = (uci) => {
    isClean = false;
    fill(
      task,
      prompt(
        "wrong",
        uci === played ? "That is the game's move. Try again" : "Not the engine's move. Try again",
        help,
        skip,
      ),
    );
  };
  fill(task, prompt("", `Find a better move for ${capital(side)}`, help, skip));
  board.showArrows([{ uci: played, kind: "mistake" }]);
  await askFor((uci) => uci === best || (uci !== played && willDo(fen, uci)), onWrong, signal);
  return isClean;
}
