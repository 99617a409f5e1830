// Lists the strongest and the latest games through a position.

import { get } from "../api.js";
import { h } from "../dom.js";
import { line } from "../line.js";
import { button, card, siteLink, table } from "../widgets.js";
import { playerName } from "./stored-games.js";

const RESULTS = { white: "1–0", black: "0–1", null: "½–½" };

export function exampleGames({ topGames, recentGames, synthetic }, masters) {
  const player = ({ name, rating }) => playerName(name, rating, synthetic);
  const isTop = (game) => topGames.some((top) => JSON.stringify(top) === JSON.stringify(game));
  const games = [...topGames, ...recentGames.filter((game) => !isTop(game))];
  const replay = ({ number }) => number !== null && button("Replay", () => open(number, masters), "quiet");
  const columns = [
    { heading: "Players", kind: "players", cell: ({ white, black }) => [player(white), player(black)] },
    { heading: "Move", cell: ({ san }) => h("b", {}, san) },
    { heading: "Result", cell: ({ winner }) => RESULTS[winner] },
    { heading: "Speed", kind: "dim wide", cell: ({ speed }) => speed },
    { heading: "Month", kind: "dim wide", cell: ({ month, year }) => month ?? year },
    {
      heading: h("span", { class: "unseen" }, "Links"),
      kind: "number",
      cell: (game) => [siteLink(game.url), replay(game)],
    },
  ];
  return games.length > 0 && card("Top and recent games", table(columns, games));
}

/** Opens a game at the position on the board, however the game reached it. */
async function open(number, masters) {
  const withoutClocks = ({ fen }) => fen.split(" ", 4).join(" ");
  const here = withoutClocks(line.position);
  const game = await get(`api/games/${number}`, { masters });
  line.take(game, game.positions.map(withoutClocks).indexOf(here));
}
