// Asks for one move on the board.

import { send } from "./api.js";
import { line } from "./line.js";
import { board, setQuiz, takeBack } from "./main-board.js";
import { notify } from "./notice.js";

const PAUSE_MS = 450;

/** Rejects if the view is left meanwhile, which ends whatever was waiting. */
function until(signal, start) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
    start(resolve);
  });
}

export const pause = (signal) => until(signal, (resolve) => setTimeout(resolve, PAUSE_MS));

/** Says whether a move is as good as a puzzle's solution. The engine may take a moment over it. */
export const willDo = (fen, uci) => send("POST", "api/reviews/sound", { fen, play: uci });

export function showAnswer(uci) {
  line.goTo(Infinity);
  board.showArrows([{ uci, kind: "ours" }]);
}

/** Resolves once a right move has been played. */
export async function askFor(isRight, onWrong, signal) {
  const uci = await until(signal, (resolve) => {
    const quiz = {
      async answer(tried) {
        setQuiz({});
        const verdict = await Promise.resolve(isRight(tried)).catch((error) => notify(error.message));
        if (signal.aborted || verdict) return resolve(tried);
        setQuiz(quiz);
        takeBack(tried);
        if (verdict !== undefined) onWrong(tried);
      },
    };
    setQuiz(quiz);
  });
  setQuiz({});
  if (!line.isAtEnd) line.goTo(Infinity);
  await line.play(uci);
  signal.throwIfAborted();
}
