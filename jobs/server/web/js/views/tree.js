// Shows a repertoire's moves. In a large one, only the branches on the way to the board's position are unfolded.

import { fill, h, setCurrent } from "../dom.js";
import { line } from "../line.js";
import { moveNumber, number, percent } from "../text.js";

const UNFOLDED_POSITIONS = 500;

/** Gives each position's parent in the tree, and the number of moves below it. */
function layoutOf({ nodes, starts }) {
  const [parents, sizes] = [new Map(), new Map()];
  const order = starts.map(({ key }) => key);
  for (const key of order) {
    for (const { to } of nodes[key].filter(({ first }) => first)) {
      parents.set(to, key);
      order.push(to);
    }
  }
  for (const key of order.reverse())
    sizes.set(
      key,
      nodes[key].reduce((sum, { to, first }) => sum + 1 + (first ? sizes.get(to) : 0), 0),
    );
  return { parents, sizes };
}

/** Draws the tree in a box, and marks the move that leads to the position with the key `current`. */
export function tree(box, repertoire, current) {
  const { nodes, starts, side } = repertoire;
  const { parents, sizes } = (repertoire.layout ??= layoutOf(repertoire));
  const way = new Set();
  for (let key = current; key; key = parents.get(key)) way.add(key);
  const isOpen = (key, { kind } = {}) => way.has(key) || (sizes.size <= UNFOLDED_POSITIONS && kind !== "alternative");
  const folded = (key) => sizes.get(key) > 0 && h("span", { class: "dim" }, ` +${number(sizes.get(key))}`);
  let marked;

  const mainLineAfter = ({ to, first }) =>
    first && nodes[to].length ? [nodes[to][0].uci, ...mainLineAfter(nodes[to][0])] : [];

  /** The main line after the move comes onto the board too, for the arrow keys. */
  function moveButton(move, { fen, play, ply }, opens) {
    const mover = ply % 2 ? "black" : "white";
    const kind = `move ${mover === side ? "ours" : "theirs"} ${move.kind} ${move.noted ? "noted" : ""}`;
    const onclick = () => line.load({ fen, play: [...play, move.uci, ...mainLineAfter(move)] }, play.length + 1);
    const before = h("span", { class: "dim" }, moveNumber((ply >> 1) + 1, mover, opens));
    const element = h("button", { class: kind, onclick }, before, move.san);
    if (move.first && move.to === current) marked = element;
    return element;
  }

  /** A run of moves without a choice stays on one row. Where the moves part, each starts a row. */
  function from(key, place, opens) {
    const moves = nodes[key];
    const isFork = moves.length > 1;
    const isOurs = (place.ply % 2 ? "black" : "white") === side;

    function run(move) {
      const later = { ...place, play: [...place.play, move.uci], ply: place.ply + 1 };
      const isFolded = (isFork || move.kind === "alternative") && !isOpen(move.to, move);
      const rest = () => (isFolded ? folded(move.to) : from(move.to, later, false));
      const after = move.first ? rest() : h("span", { class: "dim" }, " transposes");
      return [moveButton(move, place, opens || isFork), after];
    }

    const label = ({ kind, share }) => (kind === "alternative" ? "or" : share && !isOurs ? percent(share) : "");
    const branch = (move) => h("li", {}, h("span", { class: "share" }, label(move)), run(move));
    return isFork ? h("ul", {}, moves.map(branch)) : moves.map(run);
  }

  const start = (place, index) =>
    h(
      "div",
      {},
      starts.length > 1 && h("button", { class: "move dim", onclick: () => line.load(place) }, `Start ${index + 1}`),
      starts.length === 1 || isOpen(place.key) ? from(place.key, place, true) : folded(place.key),
    );
  setCurrent(fill(box, starts.map(start)), marked);
}
