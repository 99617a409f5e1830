// Lists a position's moves, with their results, evals and complexity.

import { fill, h } from "../dom.js";
import { line } from "../line.js";
import { board } from "../main-board.js";
import { evalText, number, percent } from "../text.js";
import { button, shareBar, table } from "../widgets.js";

const FIRST_MOVES = 10;
export const COMPLEXITY = "The pawns that the side to move gives away, on average, with its common replies";

export const gamesOf = ({ white, draws, black }) => white + draws + black;

export function moveTable(answer) {
  const box = h("div", { class: "move-table" });
  const rest = answer.moves.length - FIRST_MOVES;
  const showAll = () => fill(box, tableOf(answer, answer.moves)).querySelectorAll("button")[FIRST_MOVES].focus();
  if (rest <= 1) return fill(box, tableOf(answer, answer.moves));
  return fill(box, tableOf(answer, answer.moves.slice(0, FIRST_MOVES)), button(`${rest} more moves`, showAll, "quiet"));
}

function tableOf(answer, moves) {
  const has = (read) => moves.some((move) => read(move) != null && read(move) !== "");
  const family = `${answer.opening?.name.split(":")[0]}: `;
  const name = ({ opening }) => opening && h("span", { title: opening.name }, opening.name.replace(family, ""));
  const columns = [
    { heading: "Move", cell: ({ san }) => h("button", { class: "move" }, san) },
    has(name) && { heading: "Opening", kind: "name wide", cell: name },
    { heading: "Share", kind: "number medium", cell: (move) => percent(gamesOf(move) / gamesOf(answer)) },
    { heading: "Games", kind: "number dim", cell: (move) => number(gamesOf(move)) },
    {
      heading: "Results",
      title: "White's wins, draws and Black's wins",
      kind: "results",
      cell: (move) => shareBar(["white", "draws", "black"].map((name) => ({ name, kind: name, size: move[name] }))),
    },
    has((move) => move.performance)
      ? {
          heading: "Perf.",
          kind: "number wide",
          title: "The player's performance rating",
          cell: (move) => move.performance,
        }
      : {
          heading: "Rating",
          kind: "number wide dim",
          title: "Of those who played it",
          cell: (move) => move.averageRating,
        },
    has(evalText) && {
      heading: "Eval",
      kind: "number",
      title: "In pawns, from White's side",
      cell: (move) => h("span", { title: move.depth ? `Depth ${move.depth}` : "From the games' comments" }, evalText(move)),
    },
    has((move) => move.complexity) && {
      heading: "Compl.",
      kind: "number",
      title: `Complexity after the move. ${COMPLEXITY}`,
      cell: ({ complexity }) => complexity?.toFixed(2),
    },
  ];
  return table(columns.filter(Boolean), moves, rowOf);
}

function rowOf(move) {
  const uci = line.position.legal[move.uci];
  const [point, clear] = [() => board.showArrows([{ uci, kind: "theirs" }]), () => board.showArrows([])];
  return {
    class: "choice",
    onclick: () => line.play(uci),
    onpointerenter: point,
    onfocusin: point,
    onpointerleave: clear,
    onfocusout: clear,
  };
}
