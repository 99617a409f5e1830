// Shows the names, comments and variations of the last pasted game, until it is closed or another is pasted.

import { byId, fill, h } from "./dom.js";
import { line } from "./line.js";
import { recall, remember } from "./storage.js";
import { button } from "./widgets.js";

const STORAGE_KEY = "pasted-game";

/** Shows `game` from /api/line, and keeps it across reloads. Null closes the panel. */
export function showPastedGame(game) {
  remember(STORAGE_KEY, game);
  renderGame(game);
}

function renderGame(game) {
  const panel = byId("pasted");
  panel.hidden = !game;
  if (!game) return;
  const closeButton = button("Close", () => showPastedGame(null), "quiet");
  fill(panel, h("header", {}, h("b", {}, game.title || "Pasted game"), closeButton), renderMovetext(game));
}

function renderMovetext({ fen, tokens }) {
  const containers = [h("p", {})];
  for (const [index, { kind, text }] of tokens.entries()) {
    if (kind === "open") containers.push(containers.at(-1).appendChild(h("span", { class: "variation" })));
    const onclick = () => line.load({ fen, play: listMoves(tokens, index) });
    const element = kind === "move" ? h("button", { class: "move", onclick }, text) : h("span", { class: kind }, text);
    containers.at(-1).append(element);
    if (kind === "close") containers.pop();
  }
  return containers[0];
}

/** Returns the moves in UCI from the start of the game to the token at `lastIndex`. */
function listMoves(tokens, lastIndex) {
  const moves = [];
  for (let index = lastIndex; index !== null; index = tokens[index].parent) moves.unshift(tokens[index].uci);
  return moves;
}

renderGame(recall(STORAGE_KEY));
