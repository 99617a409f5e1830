"""A build's bins, filter and limits, in the form that the kernel takes."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, Self

from etl.model import limits
from etl.model.bins import RATING_BINS, SPEEDS, month_number
from etl.model.filter import ALL_GAMES, Filter

UNRELIABLE_EVALS = ("2016-12", "2020-07", "2020-08")
"""Lichess warns that the dumps' `[%eval]` comments are wrong in these months."""

ClockUnit = Literal["seconds", "minutes"]
CLOCK_UNITS: dict[ClockUnit, int] = {"seconds": 1, "minutes": 60}


@dataclass(frozen=True)
class Rules:
    max_ply: int
    keep_speeds: tuple[int, ...] | None
    keep_ratings: tuple[int, ...] | None
    since: int | None
    until: int | None
    clock_unit: int | None
    annotations: bool = False

    speeds = tuple(SPEEDS.items())
    rating_bins = RATING_BINS
    unreliable_evals = tuple(map(month_number, UNRELIABLE_EVALS))
    max_game_bytes = limits.MAX_GAME_BYTES
    max_tag_bytes = limits.MAX_TAG_BYTES
    max_comment_bytes = limits.MAX_COMMENT_BYTES
    max_nesting = limits.MAX_NESTING

    @classmethod
    def of(cls, max_ply: int, keep: Filter = ALL_GAMES, clock_unit: ClockUnit | None = None) -> Self:
        return cls(
            max_ply,
            keep_speeds=tuple(map(list(SPEEDS).index, keep.speeds)) if keep.speeds else None,
            keep_ratings=keep.ratings,
            since=month_number(keep.since) if keep.since else None,
            until=month_number(keep.until) if keep.until else None,
            clock_unit=CLOCK_UNITS[clock_unit] if clock_unit else None,
        )

    @classmethod
    @lru_cache(maxsize=256)
    def for_filter(cls, keep: Filter) -> Self:
        """Returns rules for filtering what is already stored, which needs no number of plies."""
        return cls.of(0, keep)
