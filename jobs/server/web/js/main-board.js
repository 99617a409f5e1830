// Runs the main board, with its buttons, keys and list of moves. All views play on it.

import * as address from "./address.js";
import { Board } from "./board.js";
import { byId, fill, h, setCurrent } from "./dom.js";
import { line } from "./line.js";
import { MoveInput } from "./move-input.js";
import { notify } from "./notice.js";
import { showPastedGame } from "./pasted-game.js";
import { moveNumber } from "./text.js";

const ACTIONS = {
  first: { key: "Home", run: () => line.goTo(0) },
  back: { key: "ArrowLeft", run: () => line.goTo(line.ply - 1) },
  forward: { key: "ArrowRight", run: () => line.goTo(line.ply + 1) },
  last: { key: "End", run: () => line.goTo(Infinity) },
  flip: { key: "f", run: () => orient(board.bottom === "white" ? "black" : "white") },
};

export const board = new Board(byId("board"));
const moveInput = new MoveInput(board, (uci) => (quiz ? quiz.answer(uci) : line.play(uci)));
const entry = byId("entry").elements.text;
let quiz = null;
let listed = null;

export function orient(side) {
  board.orient(side);
  address.write({ side: side === "black" ? side : "" });
}

/** Sends moves to the quiz's `answer`. A quiz without one locks the board, and null frees it. */
export function setQuiz(state) {
  byId("pasted").classList.toggle("unseen", !!state);
  quiz = state;
  moveInput.allow(isOpen() ? line.position.legal : {});
}

/** Takes back a wrong answer. */
export function takeBack(uci) {
  board.show(line.position);
  setQuiz(quiz);
  board.squares.get(uci.slice(2, 4)).animate({ backgroundColor: ["#d9534a", "#d9534a00"] }, 900);
}

/** Marks the listed moves, from the first on, each with a `{kind, glyph}`. */
export function annotate(marks) {
  for (const [index, { kind, glyph }] of marks.entries()) {
    const element = byId("moves").children[index];
    if (!element || !glyph) continue;
    element.classList.add(kind);
    element.dataset.glyph = glyph;
  }
}

const isOpen = () => !quiz || (quiz.answer && line.isAtEnd);

function draw() {
  const { position, positions, ply } = line;
  board.show(position, { slides: !moveInput.hasDropped && positions[ply - 1]?.fen === board.position?.fen });
  board.showArrows([]);
  setQuiz(quiz);
  if (listed !== positions) fill(byId("moves"), positions.slice(1).map(moveButton));
  listed = positions;
  fill(byId("game"), line.title).hidden = !line.title;
  setCurrent(byId("moves"), byId("moves").children[ply - 1]);
  byId("spoken").textContent = position.move?.san ?? "";
  address.write(line.path);
}

function moveButton({ move }, index) {
  const number = h("span", { class: "dim" }, moveNumber(move.number, line.positions[index].turn, index === 0));
  return h("button", { class: "move", tabindex: -1, onclick: () => line.goTo(index + 1) }, number, move.san);
}

async function enter(text) {
  if (!text.trim() || !isOpen()) return;
  const typed = await line.read(text);
  if (entry.value === text) entry.value = "";
  notify("");
  const isOneMove = typed.positions.length === line.ply + 2 && typed.positions[line.ply].fen === line.position.fen;
  if (!quiz && typed.game) showPastedGame(typed.game);
  if (!quiz) line.take(typed);
  else if (isOneMove) quiz.answer?.(typed.positions.at(-1).move.uci);
  else notify("Give one move here.");
}

const isTyping = ({ target }) => target.matches("input, select, textarea") && target.type !== "checkbox";

line.addEventListener("change", draw);
for (const [id, { run }] of Object.entries(ACTIONS)) byId(id).addEventListener("click", run);

byId("entry").addEventListener("submit", (event) => {
  event.preventDefault();
  enter(entry.value);
});

addEventListener("keydown", (event) => {
  const isEmptyEntry = event.target === entry && !entry.value && event.key.length > 1;
  if (byId("board-area").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  if (isTyping(event) && !isEmptyEntry) return;
  const run =
    event.key === "/" ? () => entry.focus() : Object.values(ACTIONS).find(({ key }) => key === event.key)?.run;
  if (!run) return;
  event.preventDefault();
  run();
});

// The text is taken from the clipboard itself, as a field of one line would lose a PGN's line ends.
addEventListener("paste", (event) => {
  if (byId("board-area").hidden || (isTyping(event) && (event.target !== entry || entry.value))) return;
  event.preventDefault();
  enter(event.clipboardData.getData("text"));
});
