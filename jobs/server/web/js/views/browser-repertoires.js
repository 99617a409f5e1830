// Offers once to move the repertoires that the first release kept in the browser to the library.

import { upload } from "../api.js";
import { fill, h } from "../dom.js";
import { library } from "../library.js";
import { recall, remember } from "../storage.js";
import { count, evalText } from "../text.js";
import { button, card, hint } from "../widgets.js";

const KEY = "tabiya.repertoires";
/** Holds the jobs of those that were taken or declined. The repertoires themselves stay in the browser. */
const SETTLED = "tabiya.offered";

const settled = () => recall(SETTLED) ?? [];

export function browserRepertoires() {
  const box = h("div", { class: "stack" });
  const waiting = () => (recall(KEY) ?? []).filter(({ job }) => !settled().includes(job));
  const settle = (repertoires) => remember(SETTLED, [...settled(), ...repertoires.map(({ job }) => job)]);

  async function take() {
    fill(box);
    for (const repertoire of waiting().reverse()) {
      const { speeds, ratings, since, until } = repertoire.order ?? {};
      const query = { name: repertoire.title, side: repertoire.side, rename: true, speeds, ratings, since, until };
      await upload("api/library/import", query, pgnOf(repertoire));
      settle([repertoire]);
    }
    return library.open();
  }

  function decline() {
    settle(waiting());
    fill(box);
  }

  if (!waiting().length) return box;
  const titles = waiting().map(({ title }) => title);
  return fill(
    box,
    card(
      `This browser holds ${count(titles.length, "repertoire")} from an earlier Tabiya`,
      hint(`${titles.join("; ")}. In the library you can edit them, and the drill remembers what you know.`),
      h("div", { class: "row" }, button("Add to the library", take, "primary"), button("No, thanks", decline, "quiet")),
    ),
  );
}

function pgnOf({ fen, play, nodes, side }) {
  const written = new Set();

  function text(step) {
    const value = evalText(step).replace("+", "").replace("−", "-");
    const marks = `${value && `[%eval ${value}]`} ${step.by_engine ? "[%origin engine]" : ""}`;
    return `${step.uci} { ${marks} ${step.remark.replace(/[{}]/g, " ")} }`;
  }

  const onward = ({ to, transposes }) => (to === null || transposes ? "" : from(nodes[to]));

  function from(node) {
    const [main, ...others] = written.has(node) ? [] : node.steps.filter(({ to }) => to !== null || node.turn === side);
    written.add(node);
    const variation = (step) => `( ${text(step)} ${onward(step)} )`;
    return main ? [text(main), ...others.map(variation), onward(main)].join(" ") : "";
  }

  return `[FEN "${fen}"]\n[StartPly "${play.length}"]\n\n${play.join(" ")} ${from(nodes[0])} *\n`;
}
