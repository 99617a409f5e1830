"""Picks one player's stored reviews."""

import datetime
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import chess
import msgspec
import pyarrow as pa

from etl.dataset.dataset import Dataset
from etl.dataset.location import name_of
from etl.dataset.reviews import read_reviews, review_heads
from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.notice import Part, Remedy
from etl.model.words import count
from explorer_local.tables.games import WHITE_POINTS
from explorer_local.tables.names import normalize_player
from explorer_local.tables.pre_game import CHESSCOM, estimate_pre_game_ratings
from scoring.review.players import check_names, count_accounts, side_of
from scoring.review.record import Head, Move, Review, from_table, passing_heads


@dataclass(frozen=True)
class Selection:
    player: str
    """The name is spelt as the games spell it."""
    keep: Filter
    side: str | None
    """If this is set, only the player's games with that colour were taken."""
    games: list[tuple[Review, str]]
    """Each game comes with the player's side. The oldest is first."""

    @classmethod
    def of(cls, dataset: Dataset, player: str | Sequence[str], keep: Filter, color: chess.Color | None) -> Self:
        return cls._of(dataset, player, keep, color, None)[0]

    @classmethod
    def with_moves(
        cls,
        dataset: Dataset,
        player: str | Sequence[str],
        keep: Filter,
        color: chess.Color | None,
        fields: Sequence[str],
    ) -> tuple[Self, pa.Table]:
        """Also gives a table of each `game` with some fields of its `moves`, in no order.

        That is for sums over many games. The reviews' own moves are then read only if they are asked for.
        """
        return cls._of(dataset, player, keep, color, fields)

    @classmethod
    def _of(
        cls,
        dataset: Dataset,
        player: str | Sequence[str],
        keep: Filter,
        color: chess.Color | None,
        fields: Sequence[str] | None,
    ) -> tuple[Self, pa.Table]:
        names = [player] if isinstance(player, str) else player
        if not (heads := stored_heads(dataset)):
            raise InputError(f"{name_of(dataset.root)} has no reviews yet.", Remedy.REVIEW_GAMES)
        for notice in check_names(count_accounts(heads), names, "the stored reviews"):
            logging.getLogger(__name__).warning("%s", notice)
        sides = {head.game: side for head in heads if (side := side_of(head, names))}
        own = [head for head in heads if head.game in sides]
        wanted = None if color is None else chess.COLOR_NAMES[color]
        chosen = [head.game for head in passing_heads(own, keep) if wanted in (sides[head.game], None)]
        if not chosen:
            games = f"None of the {count(len(own), 'reviewed game')} of {' or '.join(names)}"
            raise InputError(games, *_conditions(keep, wanted), ".")
        table = read_reviews(dataset, chosen, fields)
        reviews = _without_moves(dataset, table) if fields else from_table(table)
        ratings = dict(zip((head.game for head in own), estimate_pre_game_ratings(own), strict=True))
        reviews = [
            msgspec.structs.replace(review, **ratings[review.game]._asdict()) if review.site == CHESSCOM else review
            for review in reviews
        ]
        reviews.sort(key=lambda review: (review.date or "", review.time or datetime.time.min))
        spelt = _spelling([str(head.name(sides[head.game])) for head in own])
        selection = cls(spelt, keep, wanted, [(review, sides[review.game]) for review in reviews])
        return selection, table.select(["game", "moves"])

    @property
    def options(self) -> str:
        """Writes the choice of games in the form that JSON's `filter` has. It is empty for all games."""
        return f"{self.keep.options} --color {self.side}".strip() if self.side else self.keep.options

    @property
    def description(self) -> str:
        """Writes the choice of games in words, like `blitz, as Black`."""
        return f"{self.keep.description}, as {self.side.title()}" if self.side else self.keep.description

    @property
    def synthetic(self) -> bool:
        return any(review.is_synthetic for review, _ in self.games)


class _StoredMoves(Sequence[Move]):
    def __init__(self, dataset: Dataset, game: str) -> None:
        self._dataset, self._game = dataset, game

    @cached_property
    def _moves(self) -> Sequence[Move]:
        return from_table(read_reviews(self._dataset, [self._game]))[0].moves

    def __len__(self) -> int:
        return len(self._moves)

    def __getitem__(self, at: Any) -> Any:
        return self._moves[at]


def _without_moves(dataset: Dataset, table: pa.Table) -> list[Review]:
    bare = from_table(table.drop_columns("moves"))
    return [msgspec.structs.replace(review, moves=_StoredMoves(dataset, review.game)) for review in bare]


def stored_heads(dataset: Dataset) -> list[Head]:
    return msgspec.convert(review_heads(dataset, Head.__struct_fields__).to_pylist(), list[Head])


def points(head: Head, side: str) -> float | None:
    """Gives what that side scored, or `None` for an unfinished game."""
    white = WHITE_POINTS.get(head.result)
    return white if white is None or side == "white" else 1 - white


def _conditions(keep: Filter, side: str | None) -> list[Part]:
    if keep == ALL_GAMES:
        return [f"has the {side} pieces"]
    return ["passes", keep, f"with the {side} pieces" if side else ""]


def _spelling(names: Sequence[str]) -> str:
    """Names each of the player's accounts once, as its first game spells it."""
    first = {normalize_player(name): name for name in reversed(dict.fromkeys(names))}
    return " / ".join(sorted(first.values()))
