// Draws a position. It knows no rules: the position lists its legal moves.

import { fill, h, svg } from "./dom.js";

const FILES = "abcdefgh";
const SLIDE_MS = 160;
export const PIECE_NAMES = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };

export const pieceElement = (color, kind) => h("span", { class: `piece ${color} ${PIECE_NAMES[kind]}` });

/** Gives the FEN's letter on each square, from a8 to h1, with a space for none. */
export const lettersOf = (fen) =>
  fen
    .split(" ")[0]
    .replaceAll("/", "")
    .replace(/\d/g, (empty) => " ".repeat(empty));

/** Writes such letters as the first field of a FEN. */
export const boardField = (letters) =>
  letters
    .match(/.{8}/g)
    .join("/")
    .replace(/ +/g, (empty) => empty.length);

export class Board {
  bottom = "white";
  squares = new Map();
  #arrows = svg("svg", { class: "arrows", viewBox: "0 0 8 8", "aria-hidden": "true" });
  #shownArrows = [];

  constructor(element) {
    this.element = element;
    for (let rank = 8; rank > 0; rank--) {
      for (const [index, file] of [...FILES].entries()) {
        const name = file + rank;
        const attributes = {
          "data-square": name,
          "data-file": file,
          "data-rank": rank,
          tabindex: name === "e2" ? 0 : -1,
        };
        this.squares.set(
          name,
          h("button", { class: `square ${(index + rank) % 2 ? "dark" : "light"}`, ...attributes }),
        );
      }
    }
    this.orient("white");
  }

  /** Lists the squares as they are shown, from the top left. */
  get order() {
    return this.bottom === "white" ? [...this.squares.keys()] : [...this.squares.keys()].reverse();
  }

  orient(bottom) {
    this.bottom = bottom;
    fill(
      this.element,
      this.order.map((name) => this.squares.get(name)),
      this.#arrows,
    );
    this.showArrows(this.#shownArrows);
  }

  show(position, { slides = false } = {}) {
    this.position = position;
    const letters = lettersOf(position.fen);
    for (const [index, [name, square]] of [...this.squares].entries()) {
      const kind = letters[index].toLowerCase().trim();
      const color = letters[index] === kind ? "black" : "white";
      fill(square, kind ? pieceElement(color, kind) : null);
      square.setAttribute("aria-label", kind ? `${name}, ${color} ${PIECE_NAMES[kind]}` : name);
    }
    const last = position.move ? [position.move.uci.slice(0, 2), position.move.uci.slice(2, 4)] : [];
    this.mark("last", last);
    this.mark("check", [position.check]);
    if (slides && last.length) this.#slide(...last);
  }

  /** Gives these squares, and no others, a class. */
  mark(kind, names) {
    for (const [name, square] of this.squares) square.classList.toggle(kind, names.includes(name));
  }

  /** Draws these arrows in place of any others. Each is `{uci, kind}`. */
  showArrows(arrows) {
    this.#shownArrows = arrows;
    fill(
      this.#arrows,
      arrows.map((arrow) => this.#arrow(arrow)),
    );
  }

  #centre(name) {
    const index = this.order.indexOf(name);
    return [(index % 8) + 0.5, Math.floor(index / 8) + 0.5];
  }

  #arrow({ uci, kind }) {
    const [[x1, y1], [x2, y2]] = [this.#centre(uci.slice(0, 2)), this.#centre(uci.slice(2, 4))];
    const neck = Math.hypot(x2 - x1, y2 - y1) - 0.42;
    return svg("path", {
      class: kind,
      d: `M.2 -.08H${neck}v-.16l.38 .24l-.38 .24v-.16H.2z`,
      transform: `translate(${x1} ${y1}) rotate(${(Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI})`,
    });
  }

  #slide(from, to) {
    if (matchMedia("(prefers-reduced-motion)").matches) return;
    const [[x1, y1], [x2, y2]] = [this.#centre(from), this.#centre(to)];
    const frames = { translate: [`${100 * (x1 - x2)}% ${100 * (y1 - y2)}%`, "0 0"], zIndex: [2, 2] };
    this.squares.get(to).firstChild.animate(frames, { duration: SLIDE_MS, easing: "ease-out" });
  }
}
