// Shows what was played from the position on the board.

import * as address from "../address.js";
import { about, get, latest } from "../api.js";
import { fill, h } from "../dom.js";
import { engineJob, hasEngine, progress } from "../engine-job.js";
import { filter, filters } from "../filters.js";
import { line } from "../line.js";
import { count, evalText } from "../text.js";
import { SIDES, button, card, chips, empty, field, select } from "../widgets.js";
import { exampleGames } from "./example-games.js";
import { COMPLEXITY, gamesOf, moveTable } from "./move-table.js";
import { ratingShares } from "./rating-shares.js";

function question() {
  const source = address.read("source");
  const whose = source === "player" ? { player: address.read("player"), color: address.read("color") || "white" } : {};
  return { ...line.query, ...filter(), ...whose, masters: source === "masters" };
}

export function explore(panel, signal) {
  const [heading, moves, more] = [h("div", { class: "heading" }), h("div"), h("div", { class: "stack" })];
  const ask = latest(async (query) => {
    if (query.player === "") throw new Error("Give a player's name.");
    if (query.masters && !about.masters) throw new Error("This server has no master games.");
    return get("api/explore", query);
  });
  const analyse = button("Analyse", () => engineJob.start("analysis", question()));
  analyse.title = "Search this position, its main moves and their common replies";

  let byKeyboard = false;

  async function refresh() {
    const query = question();
    byKeyboard ||= moves.querySelector(":focus-visible") !== null;
    moves.inert = true;
    const answer = await ask(query).catch((error) => ({ why_empty: error.message, moves: [], bins: [] }));
    if (signal.aborted) return;
    fill(heading, title(answer), hasEngine && analyse);
    fill(moves, answer.why_empty ? empty(answer.why_empty) : moveTable(answer)).inert = false;
    if (byKeyboard) moves.querySelector("button")?.focus({ preventScroll: true });
    byKeyboard = false;
    fill(more, !answer.why_empty && [ratingShares(answer), exampleGames(answer, answer.masters)]);
    more.prepend(...(answer.caveats ?? []).map((caveat) => h("p", { class: "warning" }, caveat)));
  }

  let judged = null;

  function showJob() {
    analyse.disabled = engineJob.status !== null;
    const now = engineJob.status?.kind === "analysis" ? engineJob.status.done : null;
    if (now !== judged) refresh();
    judged = now;
  }

  fill(panel, card(null, heading, progress(signal), sources(refresh), filters(refresh), moves), more);
  line.addEventListener("change", refresh, { signal });
  engineJob.addEventListener("change", showJob, { signal });
  refresh();
}

function title(answer) {
  const { opening, best, complexity } = answer;
  const isStart = !line.query.fen && !line.query.play;
  const facts = [
    answer.moves.length > 0 && count(gamesOf(answer), answer.synthetic ? "synthetic game" : "game"),
    evalText(answer) && ["eval ", h("b", {}, evalText(answer)), answer.depth && ` at depth ${answer.depth}`],
    best && ["best ", h("b", {}, best.san)],
    complexity != null && h("span", { title: COMPLEXITY }, "complexity ", h("b", {}, complexity.toFixed(2))),
  ];
  return h(
    "div",
    {},
    h(
      "h2",
      {},
      opening && h("span", { class: "eco" }, opening.eco),
      opening?.name ?? (isStart ? "Starting position" : "Unnamed position"),
    ),
    h(
      "p",
      { class: "facts dim" },
      facts.filter(Boolean).map((fact) => h("span", {}, fact)),
    ),
  );
}

/** Lets the user choose everybody's games, the masters' or one player's. */
function sources(onChange) {
  const options = [["", "All games"], about.masters && ["masters", "Masters"], ["player", "One player"]].filter(
    Boolean,
  );
  const player = h(
    "div",
    { class: "row", hidden: address.read("source") !== "player" },
    field(
      "Player",
      h("input", { name: "player", value: address.read("player"), placeholder: "A name in the dataset" }),
    ),
    field("As", select({ name: "color" }, SIDES, address.read("color"))),
  );
  function onchange({ target: { name, value } }) {
    address.write({ [name]: value });
    player.hidden = address.read("source") !== "player";
    onChange();
  }
  const choice = chips("Games", { type: "radio", name: "source" }, options, [address.read("source")]);
  return h("div", { class: "sources", onchange }, choice, player);
}
