// Holds the moves on the board, and which of their positions is shown. The server works out each position.

import { get, latest, send } from "./api.js";

export const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const answerTo = latest(async (asking) => asking);

class Line extends EventTarget {
  positions = [];
  ply = 0;
  /** Names the stored game that these moves are, if they are one. */
  title;

  get position() {
    return this.positions[this.ply];
  }

  get isAtEnd() {
    return this.ply === this.positions.length - 1;
  }

  /** Gives the first FEN, which is empty for the usual start, and the moves up to the position shown. */
  get path() {
    const { fen } = this.positions[0];
    return { fen: fen === START ? "" : fen, play: this.positions.slice(1, this.ply + 1).map(({ move }) => move.uci) };
  }

  /** Gives the path in the form that the server takes. */
  get query() {
    return { fen: this.path.fen, play: this.path.play.join() };
  }

  /** Shows the position at `ply`, else the last. */
  load({ fen, play = [] }, ply) {
    return this.take(get("api/line", { fen, play }), ply);
  }

  async take(asking, ply) {
    ({ positions: this.positions, title: this.title } = await answerTo(asking));
    this.goTo(ply ?? Infinity);
  }

  /** Plays a move. The moves that follow are kept if this is the first of them. */
  async play(uci) {
    if (this.positions[this.ply + 1]?.move.uci === uci) return this.goTo(this.ply + 1);
    return this.load({ fen: this.path.fen, play: [...this.path.play, uci] });
  }

  /** Asks the server to read typed text, in the position shown unless another is given. */
  read(text, place = this.query) {
    return send("POST", "api/line", { ...place, text });
  }

  goTo(ply) {
    this.ply = Math.max(0, Math.min(ply, this.positions.length - 1));
    this.dispatchEvent(new Event("change"));
  }
}

export const line = new Line();
