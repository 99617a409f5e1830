"""Which games to show for a position.

Each row keeps the last of its games, so these are a sample: the latest games of the highest bins, and of all bins.
"""

import datetime
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import chess

from explorer_local.tables.counts import MoveCounts, Rows
from explorer_local.tables.games import Game

if TYPE_CHECKING:
    from etl._native import RowExample

Example = tuple[chess.Move, Game]


@dataclass(frozen=True)
class Limits:
    """Says how much of an answer is wanted. Example games cost more than all the rest."""

    moves: int | None = None
    top_games: int = 4
    recent_games: int = 8


@dataclass(frozen=True)
class Examples:
    top: tuple[Example, ...]
    recent: tuple[Example, ...]
    only: dict[chess.Move, Game]
    """Holds the game of each move that was played just once."""
    numbers: dict[Example, int]
    """Holds each example's number in the dataset, if it has one."""
    months: dict[Game, str | None]
    """Holds the month that each game is counted in."""

    @classmethod
    def of(
        cls,
        rows: Rows,
        moves: Sequence[MoveCounts],
        limits: Limits,
        fetch: Callable[[Collection[int]], dict[int, Game]],
    ) -> Self:
        top, recent = rows.held.strongest(2 * limits.top_games), rows.held.latest(limits.recent_games)
        only = rows.held.with_moves([played.move for played in moves if played.games == 1])
        months = {number: month for _, number, month in (*top, *recent, *only)}
        games = fetch(months)

        def examples(chosen: Iterable[RowExample]) -> list[Example]:
            return [(chess.Move(*parts), games[number]) for parts, number, _ in chosen]

        return cls(
            top=tuple(sorted(examples(top), key=_strength, reverse=True)[: limits.top_games]),
            recent=tuple(sorted(examples(recent), key=_time, reverse=True)),
            only=dict(examples(only)),
            numbers={(chess.Move(*parts), games[number]): number for parts, number, _ in (*top, *recent, *only)},
            months={game: months[number] for number, game in games.items()},
        )


NO_EXAMPLES = Examples((), (), {}, {}, {})


def _strength(example: Example) -> int:
    return (example[1].white_rating or 0) + (example[1].black_rating or 0)


def _time(example: Example) -> tuple[str, datetime.time]:
    return example[1].date or "", example[1].time or datetime.time.min
