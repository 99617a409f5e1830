// Asks what a pawn becomes.

import { PIECE_NAMES, pieceElement } from "./board.js";
import { h } from "./dom.js";

/** Resolves to one of the moves, or to nothing if the question is dismissed. */
export function choosePromotion(board, moves) {
  const choice = (uci) =>
    h(
      "button",
      { "aria-label": PIECE_NAMES[uci[4]], onclick: () => dialog.close(uci) },
      pieceElement(board.position.turn, uci[4]),
    );
  const dialog = h("dialog", { class: "promotion", "aria-label": "Promote to" }, moves.map(choice));
  const { x, y, width } = board.element.getBoundingClientRect();
  Object.assign(dialog.style, { left: `${x + width / 2}px`, top: `${y + width / 2}px`, width: `${0.7 * width}px` });
  dialog.addEventListener("pointerdown", (event) => event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}
