"""Which games a build keeps or a question asks about."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce
from operator import and_
from typing import Any, Self

from etl.model.bins import RATING_BINS, SPEEDS, month_named, rating_bin, rating_spans, speed_named
from etl.model.errors import InputError
from etl.model.notice import Phrase

MAX_RATING = 9999


@dataclass(frozen=True, init=False)
class Filter(Phrase):
    """Names speeds, rating bins and an inclusive range of months. The kernel decides which games pass.

    A condition that is `None` takes every game, even one that does not give its speed, ratings or month.
    """

    speeds: tuple[str, ...] | None = None
    ratings: tuple[int, ...] | None = None
    since: str | None = None
    until: str | None = None

    def __init__(
        self,
        speeds: Collection[str] | str | None = None,
        ratings: Collection[int] | str | None = None,
        since: str | None = None,
        until: str | None = None,
        *,
        allow_reversed: bool = False,
    ) -> None:
        """Lists may be written as on the command line. Any rating stands for the bin that holds it.

        A range of months that ends before it starts is refused. With `allow_reversed`, it takes no game.
        """
        set_field = super().__setattr__
        if speeds is not None:
            names = {speed_named(name) for name in _items("speed", speeds)}
            set_field("speeds", tuple(speed for speed in SPEEDS if speed in names))
        if ratings is not None:
            set_field("ratings", tuple(sorted({edge for item in _items("rating", ratings) for edge in _bins(item)})))
        if since is not None:
            set_field("since", month_named(since, default_month=1))
        if until is not None:
            set_field("until", month_named(until, default_month=12))
        if self.since and self.until and self.since > self.until and not allow_reversed:
            raise InputError(f"No month is both since {self.since} and until {self.until}.")

    def parts(self) -> list[Self]:
        """Returns each condition as a filter of its own."""
        return [type(self)(**{name: value}) for name, value in self._conditions().items()]

    def __and__(self, other: Filter) -> Self:
        """Returns the filter of the games that pass both."""
        return type(self)(
            _common(self.speeds, other.speeds),
            _common(self.ratings, other.ratings),
            max(filter(None, (self.since, other.since)), default=None),
            min(filter(None, (self.until, other.until)), default=None),
        )

    def __str__(self) -> str:
        return self.options

    def in_words(self) -> str:
        return f"the filter ({self.description})"

    @property
    def description(self) -> str:
        """Gives the conditions in plain words, like `blitz or rapid, rated 1600 to 1999, since 2024-01`."""
        conditions = (
            self.speeds and " or ".join(self.speeds),
            self.ratings and f"rated {rating_spans(self.ratings)}",
            self.since and f"since {self.since}",
            self.until and f"until {self.until}",
        )
        return ", ".join(condition for condition in conditions if condition) or "all games"

    @property
    def options(self) -> str:
        """Gives the form in which manifests, PGN tags and JSON hold a filter. It is empty for all games."""
        return " ".join(f"--{name} {value}" for name, value in self._conditions().items())

    @classmethod
    def from_options(cls, text: str) -> Self:
        """Reads `options`. A condition that is there twice must hold both times."""
        conditions = re.findall(r"--(speeds|ratings|since|until) (\S+)", text)
        return reduce(and_, (cls(**{name: value}) for name, value in conditions), cls())

    def _conditions(self) -> dict[str, Any]:
        named = {"speeds": self.speeds, "ratings": self.ratings, "since": self.since, "until": self.until}
        return {
            name: value if isinstance(value, str) else ",".join(map(str, value))
            for name, value in named.items()
            if value is not None
        }


ALL_GAMES = Filter()


def _common[T](ours: tuple[T, ...] | None, theirs: tuple[T, ...] | None) -> tuple[T, ...] | None:
    if ours is None or theirs is None:
        return ours or theirs
    return tuple(value for value in ours if value in theirs)


def _items(noun: str, given: Collection[str] | Collection[int] | str) -> list[str]:
    items = re.findall(r"[^,;\s]+", given) if isinstance(given, str) else [str(item) for item in given]
    if not items:
        raise InputError(f"The list of {noun}s is empty. Name one, or leave the option out to take all.")
    return items


def is_widened(ratings: str) -> bool:
    """Whether the bins of `ratings` cover more than it says. A bin's lower edge alone names that bin."""
    ranges = map(_parse_range, _items("rating", ratings))
    return any(
        low not in RATING_BINS or (high not in (low, MAX_RATING) and high + 1 not in RATING_BINS)
        for low, high in ranges
    )


def _bins(item: str) -> list[int]:
    """Returns the bin of `1650`, or the bins that `1600-2000` or `2000+` reaches into."""
    low, high = _parse_range(item)
    return [edge for edge in RATING_BINS if rating_bin(low) <= edge <= high]


def _parse_range(item: str) -> tuple[int, int]:
    if found := re.fullmatch(r"(?P<low>\d{1,4})(?:[-–](?P<high>\d{1,4})|(?P<open>\+))?", item, re.ASCII):
        low = int(found["low"])
        high = MAX_RATING if found["open"] else int(found["high"] or low)
        if low <= high:
            return low, high
    raise InputError(f"{item!r} is not a rating. Write bins like 1600,1800, or a range like 1600-1999.")
