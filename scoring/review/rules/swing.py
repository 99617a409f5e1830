"""Holds the evals around one move, from its player's side, and a model's verdict on it."""

from typing import Literal, NamedTuple

import chess

from scoring.engine.search import MAX_PAWNS, Eval

Model = Literal["chessmetrics", "lichess"]
MAX_CP = round(100 * MAX_PAWNS)
CLASSES = ("Brilliancy", "Best", "Great", "Good", "Inaccuracy", "Mistake", "Blunder")
ERRORS = CLASSES[-3:]


class Swing(NamedTuple):
    mover: chess.Color
    before: Eval | None
    after: Eval | None
    is_best: bool = False
    """The move is known to be best: it is the engine's choice, the only move, or checkmate."""
    second_best: Eval | None = None
    is_recapture: bool = False
    allows_draw: bool = False
    """The eval after the move is 0, and a draw can be claimed by repetition or the fifty-move rule."""

    def cp(self, value: Eval) -> int:
        return bounded_cp(value, self.mover)

    def wins_by_mate(self, value: Eval | None) -> bool:
        return bool(value and value.mate and value.order(self.mover) > 0)

    def loses_by_mate(self, value: Eval | None) -> bool:
        return bool(value and value.mate and value.order(self.mover) < 0)


class Verdict(NamedTuple):
    """A field is `None` if the known evals cannot tell it."""

    accuracy: float | None
    grade: str | None


def bounded_cp(value: Eval, color: chess.Color) -> int:
    """Gives that side's centipawns, cut off at `MAX_CP` either way. A mate counts as the limit."""
    return max(-MAX_CP, min(value.order(color), MAX_CP))
