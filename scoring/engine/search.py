"""What an engine says of a position."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import tanh
from typing import Self, TypedDict

import chess

MAX_PAWNS = 10.0
"""Evals are held to this, and a mate is worth it."""
LOGITS_PER_CP = 0.00368208
"""The slope of Lichess's curve from evals to winning chances."""
MATE_CP = 1_000_000
STOCKFISH = "Stockfish"
LICHESS_EVALS = "Lichess eval file"
"""The source of imported searches."""


def winning_chance(pawns: float) -> float:
    """The logistic curve, in a form that no eval overflows."""
    return (1 + tanh(50 * LOGITS_PER_CP * pawns)) / 2


def is_stockfish(engine_name: str) -> bool:
    return engine_name.startswith(STOCKFISH)


@dataclass(frozen=True)
class Eval:
    """Centipawns, or moves to mate, from White's side. Any other view must be asked for."""

    cp: int | None = None
    mate: int | None = None

    @classmethod
    def if_any(cls, cp: int | None, mate: int | None) -> Self | None:
        return None if cp is None and mate is None else cls(cp, mate)

    def pawns(self, color: chess.Color) -> float:
        return max(-MAX_PAWNS, min(self.order(color) / 100, MAX_PAWNS))

    def order(self, color: chess.Color) -> int:
        """Greater is better for that side: unlike pawns, it tells a quick mate from a slow one."""
        white = (MATE_CP if self.mate > 0 else -MATE_CP) - self.mate if self.mate else self.cp or 0
        return white if color == chess.WHITE else -white

    def __str__(self) -> str:
        return f"#{self.mate}" if self.mate else f"{(self.cp or 0) / 100:+.2f}"


class EvalFields(TypedDict):
    """An eval in JSON: pawns or moves to mate, from White's side. One at most is set."""

    eval: float | None
    mate: int | None


def eval_fields(value: Eval | None) -> EvalFields:
    return {
        "eval": None if value is None or value.cp is None else value.cp / 100,
        "mate": value.mate if value else None,
    }


@dataclass(frozen=True)
class Line:
    eval: Eval
    moves: tuple[str, ...]
    """The moves in UCI. A dump's evals have none."""

    @property
    def first(self) -> chess.Move | None:
        return chess.Move.from_uci(self.moves[0]) if self.moves else None

    def san(self, board: chess.Board, plies: int | None = None) -> list[str]:
        board = board.copy(stack=False)
        return [board.san_and_push(chess.Move.from_uci(uci)) for uci in self.moves[:plies]]


@dataclass(frozen=True)
class Search:
    lines: tuple[Line, ...]
    """The best line comes first."""
    depth: int | None
    nodes: int | None
    width: int
    """How many lines were asked for. A position may have fewer moves."""
    source: str
    is_screening: bool = False
    """Whether a builder made it with a fraction of the nodes, to narrow its choice. It is never a position's eval."""

    @property
    def best(self) -> Line:
        return self.lines[0]

    @classmethod
    def of_finished(cls, board: chess.Board) -> Self | None:
        """What the rules say of a position without a legal move."""
        return None if any(board.legal_moves) else cls.of_end(board.turn, is_mate=board.is_check())

    @classmethod
    def of_end(cls, turn: chess.Color, *, is_mate: bool) -> Self:
        value = Eval(mate=-1 if turn == chess.WHITE else 1) if is_mate else Eval(cp=0)
        return cls((Line(value, ()),), None, None, 1, "rules")


def get_search_fields(search: Search | None) -> dict[str, object]:
    """Return the eval in JSON with its `depth`, which is null for an eval from a game's comment."""
    return {**eval_fields(search.best.eval if search else None), "depth": search.depth if search else None}


def best_evals(searches: Iterable[Search | None]) -> list[Eval | None]:
    return [search.best.eval if search else None for search in searches]
