"""Whether a move loses too much. Candidates, traps, back-tests, puzzles and insights all ask here."""

import chess

from etl.dataset.dataset import Dataset
from explorer_local.notation.position import after
from scoring.engine.evaluator import Evaluator
from scoring.engine.search import Eval
from scoring.settings import Engines, Method


def pawns_lost(best: Eval, played: Eval, side: chess.Color) -> float:
    """What a move gives up against the best, in whole centipawns, so that a loss of exactly the limit passes."""
    return round(best.pawns(side) - played.pawns(side), 2)


def loses_too_much(best: Eval, played: Eval, side: chess.Color, max_loss: float = Method.max_loss) -> bool:
    return pawns_lost(best, played, side) > max_loss


def is_sound(dataset: Dataset, board: chess.Board, move: chess.Move, engines: Engines | None = None) -> bool | None:
    """Whether a move mates or loses little. Without engines, it is None unless stored evals tell."""
    if (reached := after(board, move)).is_checkmate():
        return True
    with Evaluator(dataset, engines or Engines(enabled=False)) as evaluator:
        if not (search := evaluator.search(board)):
            return None
        best, side = search.best, board.turn
        if any(line.first == move and not loses_too_much(best.eval, line.eval, side) for line in search.lines):
            return True
        # Evals swing from one ply to the next, so the move is also held against the position after the best.
        played, *solved = evaluator.evals([reached, *([after(board, best.first)] if best.first else [])])
    if not played:
        return None
    return any(not loses_too_much(value, played, side) for value in (best.eval, *solved) if value)
