"""Games from the games table, by row number."""

import datetime
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, fields
from itertools import groupby
from operator import attrgetter

from etl._native import rows_in
from etl.dataset.dataset import Dataset
from etl.model.manifest import GamesFile, Manifest

WHITE_POINTS = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}
"""Gives White's points for each result of a finished game."""


@dataclass(frozen=True)
class Game:
    """Holds what a game's tags say. A field is `None` where they do not say."""

    site: str | None
    id: str | None
    white: str | None
    black: str | None
    white_rating: int | None
    black_rating: int | None
    speed: str | None
    rated: bool | None
    date: str | None
    time: datetime.time | None
    result: str

    @property
    def players(self) -> str:
        """Names both players, with their ratings."""
        unnamed = "synthetic" if self.site == "synthetic" else "?"
        sides = (self.white, self.white_rating), (self.black, self.black_rating)
        return " – ".join(f"{name or unnamed} ({rating})" if rating else name or unnamed for name, rating in sides)

    @property
    def url(self) -> str | None:
        if self.id and self.site == "lichess":
            return f"https://lichess.org/{self.id}"
        if self.id and self.site == "chesscom":
            path = self.id if "/" in self.id else f"live/{self.id}"
            return f"https://www.chess.com/game/{path}"
        return None


COLUMNS = tuple(field.name for field in fields(Game))
_first_row = attrgetter("first_row")


def by_file(manifest: Manifest, rows: Iterable[int]) -> Iterator[tuple[GamesFile, list[int]]]:
    """Yields each file that has some of these rows of the games table, and their ascending places in it."""
    for after, some in groupby(sorted(set(rows)), key=lambda row: bisect_right(manifest.games, row, key=_first_row)):
        file = manifest.games[after - 1]
        yield file, [row - file.first_row for row in some]


def games_at(dataset: Dataset, manifest: Manifest, rows: Collection[int]) -> dict[int, Game]:
    """Returns the game in each of the rows. It reads only the pages that hold them."""
    wanted = [(dataset.reader(file).file, places) for file, places in by_file(manifest, rows)]
    games = (Game(*values) for batch in rows_in(wanted, COLUMNS) for values in batch.tuples())
    return dict(zip(sorted(set(rows)), games, strict=True))
