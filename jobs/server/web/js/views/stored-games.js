// Lists stored games, and opens one on the board.

import { get } from "../api.js";
import { byId, h, setCurrent } from "../dom.js";
import { line } from "../line.js";
import { button, siteLink, table } from "../widgets.js";

/** Shows a game whole, at the ply at which it matched. */
export async function openGame({ number, ply }, masters = false) {
  await line.take(get(`api/games/${number}`, { masters }), ply);
  byId("board").scrollIntoView({ block: "nearest" });
}

export const playerName = (name, rating, isSynthetic) =>
  h("span", {}, name ?? (isSynthetic ? "synthetic" : "?"), " ", h("span", { class: "dim" }, rating));

/** Makes a table of a search's matches or of model games. `more` are further columns. */
export function gameTable(games, masters, ...more) {
  const player = (game, side) => playerName(game[side], game[`${side}_rating`], game.site === "synthetic");
  function open(game, { target }) {
    setCurrent(list, target.closest("tr"));
    return openGame(game, masters);
  }
  const columns = [
    { heading: "Players", kind: "players", cell: (game) => [player(game, "white"), player(game, "black")] },
    { heading: "Result", kind: "number", cell: ({ result }) => result.replaceAll("1/2", "½").replace("-", "–") },
    { heading: "Date", kind: "number dim medium", cell: ({ date }) => date },
    ...more,
    {
      heading: h("span", { class: "unseen" }, "Links"),
      kind: "number",
      cell: (game) => [siteLink(game.url), button("Replay", (event) => open(game, event), "quiet")],
    },
  ];
  const list = h("div", { class: "stored-games" }, table(columns, games));
  return list;
}
