// Lets the user put men on a small board of its own. It need not be a legal position.

import { Board, PIECE_NAMES, boardField, lettersOf, pieceElement } from "../board.js";
import { fill, h } from "../dom.js";
import { line } from "../line.js";
import { button, field, hint } from "../widgets.js";

const EMPTY = "8/8/8/8/8/8/8/8";

export class SetUp {
  element = h("div", { class: "set-up" });
  #board = new Board(h("div", { class: "board", role: "group", "aria-label": "Pattern" }));
  #text = h("input", { spellcheck: "false", autocapitalize: "off", oninput: () => this.#draw() });
  #palette = h("div", { class: "palette", role: "radiogroup", "aria-label": "The man to put" });
  #men = "";
  #followsBoard = true;

  constructor(pattern) {
    this.#followsBoard = !pattern || pattern === EMPTY;
    this.#text.addEventListener("input", () => (this.#followsBoard = false));
    this.#text.value = pattern || EMPTY;
    for (const [index, square] of [...this.#board.squares.values()].entries()) {
      Object.assign(square, { type: "button", onclick: () => this.#put(index) });
    }
    const tools = h(
      "div",
      { class: "stack" },
      this.#palette,
      hint("Choose a man, and then its squares. A second click takes it off."),
      h(
        "div",
        { class: "row" },
        button("Copy the game's board", () => this.#set(lettersOf(line.position.fen))),
        button("Clear", () => this.#set(lettersOf(EMPTY)), "quiet"),
      ),
      field("As text", this.#text),
    );
    fill(this.element, this.#board.element, tools);
  }

  get pattern() {
    return this.#text.value.trim();
  }

  /** Offers these men, as a FEN's letters. Any others on the board are hidden, and come back with their letters. */
  offer(men) {
    this.#men = men;
    const choice = (letter) => {
      const [color, kind] = [letter < "a" ? "white" : "black", letter.toLowerCase()];
      const attributes = { type: "radio", name: "man", value: letter, "aria-label": `${color} ${PIECE_NAMES[kind]}` };
      return h("label", {}, h("input", { ...attributes, checked: letter === "P" }), pieceElement(color, kind));
    };
    fill(this.#palette, [...men].map(choice));
    if (this.#followsBoard) this.#text.value = EMPTY;
    this.followBoard();
    this.#draw();
  }

  /** A pawn structure is that of the main board, until the user edits it. */
  followBoard() {
    if (!this.#followsBoard || this.#men.toLowerCase() !== "pp") return;
    this.#text.value = boardField(this.#shown(lettersOf(line.position.fen)).join(""));
    this.#draw();
  }

  get editedPattern() {
    return this.#followsBoard ? "" : this.pattern;
  }

  /** Gives the offered men of some letters. Text that is no board shows as an empty one, until a search says why. */
  #shown(letters = lettersOf(this.pattern)) {
    const isBoard = /^[kqrbnp ]{64}$/i.test(letters);
    return [...(isBoard ? letters : lettersOf(EMPTY))].map((letter) => (this.#men.includes(letter) ? letter : " "));
  }

  #put(index) {
    const [letters, man] = [this.#shown(), this.#palette.querySelector(":checked").value];
    this.#set(letters.with(index, letters[index] === man ? " " : man).join(""));
  }

  #set(letters) {
    this.#followsBoard = false;
    this.#text.value = boardField(this.#shown(letters).join(""));
    this.#draw();
  }

  #draw() {
    this.#board.show({ fen: boardField(this.#shown().join("")) });
  }
}
