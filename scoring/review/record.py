"""A review as it is stored, with both models' verdicts. Its fields are the columns of the reviews table."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import fields
from itertools import compress
from statistics import fmean
from typing import TYPE_CHECKING

import chess
import msgspec
import pyarrow as pa
from msgspec import Struct, field

from etl._native import game_facts
from etl.model.filter import ALL_GAMES, Filter
from etl.model.review_schema import REVIEWS
from etl.model.rules import Rules
from etl.model.schema import GAMES
from explorer_local.tables.games import Game
from scoring.engine.search import Eval, Line
from scoring.review.rules.swing import Model, Verdict

SIDES = ("white", "black")
FOLLOW_UP_MOVES, TRANSITION_MOVES = 5, 10
_FILTERED_COLUMNS = pa.schema(map(GAMES.schema.field, ("speed", "white_rating", "black_rating", "date", "result")))

# `Game` is a public dataclass, which a Struct cannot inherit from. So its fields and its `url` are copied into one.
if TYPE_CHECKING:

    class _GameStruct(Game, Struct, frozen=True): ...

else:
    _GameStruct = msgspec.defstruct(
        "_GameStruct",
        [(each.name, each.type) for each in fields(Game) if each.name in REVIEWS.schema.names],
        namespace={"url": Game.url, "rated": None},
        frozen=True,
    )


class Head(_GameStruct, frozen=True):
    """Holds what a reviewed game's tags say, as a `Game` does. Reviews do not store `rated`, so that is `None`."""

    game: str
    time_control: str | None

    @property
    def is_synthetic(self) -> bool:
        return self.site == "synthetic"

    @property
    def title(self) -> str:
        return f"{self.white or '?'} - {self.black or '?'}"

    def name(self, side: str) -> str | None:
        return self.white if side == "white" else self.black

    def rating(self, side: str) -> int | None:
        return self.white_rating if side == "white" else self.black_rating


def passing_heads(heads: Sequence[Head], keep: Filter) -> list[Head]:
    """Returns the games that the filter keeps."""
    if keep == ALL_GAMES:
        return list(heads)
    columns = {name: [getattr(head, name) for head in heads] for name in _FILTERED_COLUMNS.names}
    facts = game_facts(pa.RecordBatch.from_pydict(columns, _FILTERED_COLUMNS), Rules.for_filter(keep))
    return list(compress(heads, facts["kept"].to_pylist()))


class Move(Struct, frozen=True, gc=False):
    ply: int
    side: str
    key: int
    uci: str
    san: str
    phase: str
    clock: float | None
    cp_before: int | None = None
    mate_before: int | None = None
    cp_after: int | None = None
    mate_after: int | None = None
    best: str | None = None
    best_line: str | None = None
    cpl: int | None = None
    accuracy: float | None = None
    grade: str | None = field(name="class", default=None)
    lichess_accuracy: float | None = None
    lichess_grade: str | None = field(name="lichess_class", default=None)

    @property
    def before(self) -> Eval | None:
        return Eval.if_any(self.cp_before, self.mate_before)

    @property
    def after(self) -> Eval | None:
        return Eval.if_any(self.cp_after, self.mate_after)

    @property
    def line(self) -> Line:
        return Line(self.before or Eval(), tuple((self.best_line or "").split()))

    def verdict(self, model: Model) -> Verdict:
        if model == "lichess":
            return Verdict(self.lichess_accuracy, self.lichess_grade)
        return Verdict(self.accuracy, self.grade)


class Departure(Struct, frozen=True):
    """Says where a game left a repertoire. Every field is `None` if the repertoire or the game ended first."""

    ply: int | None = None
    by: str | None = None
    expected: str | None = None


class Review(Head, frozen=True):
    ending: str
    fen: str | None
    eco: str | None
    opening: str | None
    book: str | None
    exit_ply: int | None
    exit_by: str | None
    white_accuracy: float | None
    black_accuracy: float | None
    white_lichess_accuracy: float | None
    black_lichess_accuracy: float | None
    nodes: int | None
    inputs: str
    reviewed_at: datetime.datetime
    white_repertoire: Departure | None
    black_repertoire: Departure | None
    moves: Sequence[Move] = ()

    def accuracy(self, side: str, model: Model) -> float | None:
        if model == "lichess":
            return self.white_lichess_accuracy if side == "white" else self.black_lichess_accuracy
        return self.white_accuracy if side == "white" else self.black_accuracy

    def after_book(self, side: str, model: Model, moves: int) -> float | None:
        """Returns the mean accuracy of that side's first moves from the book exit on."""
        later = [move for move in self.moves[self.exit_ply - 1 :] if move.side == side] if self.exit_ply else []
        return mean_accuracy(later[:moves], model)

    def departure(self, side: str) -> Departure | None:
        return self.white_repertoire if side == "white" else self.black_repertoire

    def board(self, ply: int = 1) -> chess.Board:
        """Returns the position before that ply."""
        board = chess.Board(self.fen or chess.STARTING_FEN)
        for move in self.moves[: ply - 1]:
            board.push(chess.Move.from_uci(move.uci))
        return board

    def number(self, ply: int) -> int:
        """Returns the number of the move that a ply is part of."""
        plies_before = chess.Board(self.fen).ply() if self.fen else 0
        return (plies_before + ply - 1) // 2 + 1

    def numbered(self, ply: int, san: str | None = None) -> str:
        """Writes the move that was played, or another in its place, with its number, like `3...Nf6`."""
        move = self.moves[ply - 1]
        dots = ". " if move.side == "white" else "..."
        return f"{self.number(ply)}{dots}{san or move.san}"


def is_judged(moves: Sequence[Move]) -> bool:
    """Says whether most moves have evals. The first may lack one, since a PGN's own evals start after it."""
    known = [move.cpl is not None for move in moves if move.ply > 1 or move.cpl is not None]
    return 2 * sum(known) > len(known)


def mean_accuracy(moves: Sequence[Move], model: Model) -> float | None:
    return known_mean(move.verdict(model).accuracy for move in moves) if is_judged(moves) else None


def known_mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def to_table(reviews: Sequence[Review]) -> pa.Table:
    rows = msgspec.to_builtins(reviews, builtin_types=(datetime.datetime, datetime.time))
    return pa.Table.from_pylist(rows, REVIEWS.schema)


def from_table(rows: pa.Table) -> list[Review]:
    return [review for batch in rows.to_batches() for review in msgspec.convert(batch.to_pylist(), list[Review])]
