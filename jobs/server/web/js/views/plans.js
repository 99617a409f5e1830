// Shows what each side plays after a position or a pawn structure.

import { get } from "../api.js";
import { h } from "../dom.js";
import { capital, count, number } from "../text.js";
import { button, card, empty, hint, table } from "../widgets.js";
import { gameTable, openGame } from "./stored-games.js";

const KINDS = { break: "Pawn breaks", manoeuvre: "Manoeuvres", advance: "Other pawn moves", move: "Piece moves" };

export function planCards(found, masters) {
  if (!found.games) return card(null, empty("No game comes to this. Try its pawns alone, or a wider filter."));
  const games = count(found.games, found.synthetic ? "synthetic game" : "game");
  const shows = { heading: "Shows", cell: (game) => h("b", {}, game.shows) };
  return [
    card(
      `The next ten moves of ${games}`,
      h("div", { class: "plans" }, side("white", found.white), side("black", found.black)),
      hint("A score is that of the side which played the plan, once ratings are allowed for."),
    ),
    found.model_games.length > 0 && card("Model games", gameTable(found.model_games, masters, shows)),
  ];
}

function side(color, routes) {
  const plans = Object.entries(KINDS).flatMap(([kind, heading]) => {
    const own = routes.filter((route) => route.kind === kind);
    return own.length ? [{ heading }, ...own] : [];
  });
  const columns = [
    { heading: capital(color), cell: ({ heading, text }) => heading ?? h("b", {}, text) },
    { heading: "Share", kind: "number", cell: ({ share_text: text }) => text },
    { heading: "Games", kind: "number dim", cell: ({ games }) => games && number(games) },
    { heading: "Scores", kind: "number", cell: ({ score_text: text }) => text },
  ];
  return table(columns, plans, ({ heading }) => ({ class: heading && "kind" }));
}

/** Gives what follows the end of a repertoire's line, or nothing if the games do not say. */
export async function lineEnd(name, place) {
  const { text, model } = await get("api/library/plans", { name, ...place });
  const game = model && [model.shows ? `Model game, with ${model.shows}: ` : "Model game: ", model.title, " "];
  return [text && h("p", {}, text), game && h("p", {}, game, button("Replay", () => openGame(model), "quiet"))];
}
