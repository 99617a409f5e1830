// Opens the view that the URL names. A view fills the panel, and stops listening when its signal ends.

import * as address from "./address.js";
import { about } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { library } from "./library.js";
import { line } from "./line.js";
import { orient, setQuiz } from "./main-board.js";
import { notify } from "./notice.js";
import { signalSequence } from "./signals.js";
import { capital, count } from "./text.js";
import "./theme.js";

/** Each is a function of its own name, in a file of that name that is fetched when it is first needed. */
const VIEWS = ["explore", "search", "repertoire", "drill", "insights", "games", "puzzles"];
const next = signalSequence();

async function open() {
  const signal = next();
  const name = VIEWS.includes(address.read("view")) ? address.read("view") : "explore";
  const link = (view) =>
    h("a", { ...address.visiting({ view }), "aria-current": view === name && "page" }, capital(view));
  fill(byId("views"), VIEWS.map(link));
  document.title = `${capital(name)} · Tabiya`;
  orient(address.read("side") === "black" ? "black" : "white");
  const stored = name === "repertoire" && library.refresh();
  const [module] = await Promise.all([import(`./views/${name}.js`), showPosition(), stored]);
  if (signal.aborted) return;
  byId("board-area").hidden = name === "insights";
  setQuiz(null);
  module[name](fill(byId("panel")), signal);
}

/** Shows the URL's position. If it is on the board already, the moves after it stay. */
async function showPosition() {
  const [fen, play] = [address.read("fen"), address.read("play")];
  if (line.position && line.query.fen === fen && line.query.play === play) return line.goTo(line.ply);
  return line.load({ fen, play }).catch((error) => {
    notify(error.message);
    return line.load({});
  });
}

byId("dataset").textContent = count(about.games, "game");
fill(byId("synthetic"), about.synthetic_label).hidden = !about.synthetic;
addEventListener("popstate", open);
open();
library.resume();
