// Drills a repertoire or a homework of the library. The server says what to ask, and stores each first try at once.

import * as address from "../address.js";
import { get, send } from "../api.js";
import { fill, h } from "../dom.js";
import { library } from "../library.js";
import { line } from "../line.js";
import { board, orient, setQuiz } from "../main-board.js";
import { askFor, pause, showAnswer, willDo } from "../quiz.js";
import { signalSequence } from "../signals.js";
import { capital, number } from "../text.js";
import { button, card, field, figures, hint, prompt, shareBar } from "../widgets.js";
import { repertoireChoice } from "./repertoire-choice.js";

/** Of the moves before a line's first card, only so many are played one by one. */
const LEAD_PLIES = 6;
const MOST_POSTPONED = 200;

export async function drill(panel, signal) {
  const { repertoires, homework } = await get("api/library");
  if (signal.aborted) return;
  const all = [...repertoires, ...homework];
  if (!all.length) {
    const link = h("a", address.visiting({ view: "repertoire" }), "Build or import a repertoire");
    fill(panel, card("Nothing to drill yet", hint(link, " first, or keep some puzzles as homework.")));
    return;
  }
  const chosen = all.find(({ name }) => name === address.read("name")) ?? all.find(({ due }) => due) ?? all[0];
  const label = ({ name, due }) => (due && name !== chosen.name ? `${name} · ${number(due)} due` : name);
  const options = all.map((each) => [each.name, label(each)]);
  address.write({ name: chosen.name });
  const choice = repertoireChoice(options, chosen.name, (name) => address.visit({ name }));
  return new Drill(chosen, choice, panel, signal).playLine();
}

class Drill {
  #missed = [];
  #isPractice = false;
  #prompt = h("div", { "aria-live": "polite" });
  #log = h("div", { class: "log" });
  #standing = h("div", { class: "stack" });
  #daily = h("input", { type: "number", min: 0, onchange: () => this.#setDaily() });
  #surprises = h("input", { type: "checkbox" });

  constructor({ name, puzzles }, choice, panel, signal) {
    this.name = name;
    this.isHomework = puzzles !== undefined;
    this.nextSignal = signalSequence(signal);
    const surprises = h("label", { class: "dim" }, this.#surprises, " In practice, also meet replies that it lacks");
    const remove = async () => {
      await library.delete(name);
      address.visit({ view: "repertoire" });
    };
    const settings = h(
      "div",
      { class: "row" },
      field("New cards a day", this.#daily),
      this.isHomework ? button("Delete", remove, "quiet") : surprises,
    );
    fill(panel, card(null, this.#prompt, this.#log), card(null, choice, this.#standing, settings));
  }

  async playLine() {
    const signal = this.nextSignal();
    setQuiz({});
    const { standing, line: next } = await get("api/drill", {
      name: this.name,
      practice: this.#isPractice,
      surprises: this.#surprises.checked,
      postponed: this.#missed.slice(-MOST_POSTPONED),
    });
    signal.throwIfAborted();
    fill(this.#log);
    this.#show(standing);
    if (!next) return this.#rest(standing);
    orient(next.side);
    const skipped = Math.max(next.moves.findIndex(({ card: id }) => id) - LEAD_PLIES, 0);
    const lead = next.moves.slice(0, skipped).map(({ uci }) => uci);
    await line.load({ fen: next.start.fen, play: [...next.start.play, ...lead] });
    for (const move of next.moves.slice(skipped)) {
      await (move.card ? this.#ask(move, signal) : this.#play(move, signal));
    }
    const again = button(this.isHomework ? "Next puzzle" : "Next line", () => this.playLine(), "primary");
    const edit = !this.isHomework && h("a", { class: "button", ...address.visiting({ view: "repertoire" }) }, "Edit");
    const ending = this.isHomework ? `${line.position.move.san} is right` : "Line complete";
    fill(this.#prompt, prompt(...(next.leaves_book ? ["", "Out of book"] : ["right", ending]), again, edit));
    return again.focus({ preventScroll: true });
  }

  #rest({ next_due: due, learnt }) {
    const practise = () => {
      this.#isPractice = true;
      this.playLine();
    };
    const when = due && new Date(due).toLocaleDateString("en", { dateStyle: "medium" });
    fill(this.#prompt, prompt("right", "That is all for today", learnt > 0 && button("Practise anyway", practise)));
    fill(this.#log, when && hint(`The next card falls due on ${when}.`));
    setQuiz(null);
  }

  async #play({ uci }, signal) {
    fill(this.#prompt, prompt("", "…"));
    await pause(signal);
    line.goTo(Infinity);
    await line.play(uci);
  }

  async #ask(move, signal) {
    const { fen, turn } = line.position;
    let stored = null;
    const store = async (right) =>
      this.#show(await send("POST", "api/drill/answer", { name: this.name, card: move.card, right }));
    const miss = (kind) => {
      if (!stored) {
        stored = store(false);
        this.#missed.push(move.card);
        this.#log.prepend(explained(move));
      }
      showAnswer(move.uci);
      fill(this.#prompt, prompt(kind, `${kind ? "Not that. " : ""}The move is ${move.move}`));
    };
    const question = move.is_new ? "Your move, in a new position" : "Your move";
    const task = move.went_wrong ? `Find a better move for ${capital(turn)}` : question;
    const help = button("Show me", () => miss(""));
    fill(this.#prompt, prompt("", task, help));
    board.showArrows(move.went_wrong ? [{ uci: move.went_wrong, kind: "mistake" }] : []);
    const isRight = (uci) => uci === move.uci || (move.went_wrong && uci !== move.went_wrong && willDo(fen, uci));
    await askFor(isRight, () => miss("wrong"), signal);
    if (!stored) this.#log.prepend(explained(move));
    await (stored ?? store(true));
  }

  #show({ due, new: unseen, new_today: today, learnt, daily }) {
    if (document.activeElement !== this.#daily) this.#daily.value = daily;
    const parts = [
      { name: "Learnt", kind: "color-main", size: learnt },
      { name: "Due", kind: "color-loss", size: due },
      { name: "New", kind: "color-neutral", size: unseen },
    ];
    fill(
      this.#standing,
      figures([number(due), "due"], [number(today), `new today, of ${number(unseen)}`], [number(learnt), "learnt"]),
      due + unseen + learnt > 0 && shareBar(parts),
    );
  }

  async #setDaily() {
    await send("POST", "api/drill/daily", { name: this.name, cards: this.#daily.valueAsNumber });
    this.#isPractice = false;
    return this.playLine();
  }
}

const explained = ({ move, explanation, note, went_wrong: isPuzzle }) =>
  h("p", {}, !isPuzzle && h("b", {}, move, " "), explanation, note && h("span", { class: "own-note" }, note));
