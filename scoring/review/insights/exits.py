"""The moves by which a player's games most often left the book or a repertoire."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from explorer_local.notation.position import line_of
from scoring.review.against_library import Compared
from scoring.review.insights import shapes
from scoring.review.insights.results import RESULTS, most_played, shaped
from scoring.review.insights.selection import Selection, points
from scoring.review.record import Review

REPEATED_GAMES, SHOWN = 2, 10
COLUMNS = {"game": pl.UInt32, "ply": pl.UInt16, "points": pl.Float64}


class Exit(NamedTuple):
    """This is the ply at which a game left. `side` is the player's."""

    review: Review
    side: str
    ply: int
    expected: str | None = None


class Exits:
    def __init__(self, selection: Selection, moves: pl.DataFrame) -> None:
        self._games, self._moves = selection.games, moves.select("game", "ply", "key", "uci", "cpl")
        self._places = {review.game: place for place, (review, _) in enumerate(selection.games)}

    def from_book(self) -> list[shapes.RepeatedExit]:
        """Only the player's own moves count."""
        own = ((review, side, review.exit_ply) for review, side in self._games if review.exit_by == side)
        return self._repeated([Exit(review, side, ply) for review, side, ply in own if ply], REPEATED_GAMES)

    def from_repertoire(self, games: Sequence[Compared]) -> list[shapes.RepeatedExit]:
        return self._repeated(
            [
                Exit(review, side, left.ply, left.expected)
                for review, side, first, departures in games
                for left in departures or [first]
                if left.ply
            ],
            1,
        )

    def _repeated(self, exits: Sequence[Exit], least_games: int) -> list[shapes.RepeatedExit]:
        """Groups exits by position and move, the most repeated first. Each is shown as its latest game reached it."""
        if not exits:
            return []
        rows = [(self._places[review.game], ply, points(review, side)) for review, side, ply, _ in exits]
        groups = (
            self._moves.join(pl.DataFrame(rows, COLUMNS, orient="row").with_row_index(), ["game", "ply"])
            .group_by("key", "uci")
            .agg(*RESULTS, pl.col("cpl").mean(), cpl_games=pl.count("cpl"), latest=pl.col("index").max())
        )
        shown = most_played(groups.filter(pl.col("games") >= least_games), "latest").head(SHOWN)
        results = shaped(shapes.MoveResults, shown.drop("key", "uci", "latest"))
        return [_described(exits[latest], each) for latest, each in zip(shown["latest"], results, strict=True)]


def _described(example: Exit, results: shapes.MoveResults) -> shapes.RepeatedExit:
    review, side, ply, expected = example
    board = review.board(ply)
    return {
        "color": side,
        "fen": board.fen(),
        "line": line_of(board),
        "played": review.numbered(ply),
        "expected": review.numbered(ply, expected) if expected else None,
        **results,
    }
