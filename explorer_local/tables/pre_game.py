"""The ratings before a game on Chess.com, whose tags have those after it.

Such ratings already contain the result, so they must not be used to predict it.
"""

import datetime
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import pyarrow as pa
import pyarrow.compute as pc

from explorer_local.tables.games import COLUMNS, WHITE_POINTS, Game

CHESSCOM = "chesscom"
MAX_RATING_CHANGE = 16
"""An established rating changes by at most about this much in one game."""


class RatedGame(Protocol):
    @property
    def site(self) -> str | None: ...
    @property
    def white(self) -> str | None: ...
    @property
    def black(self) -> str | None: ...
    @property
    def white_rating(self) -> int | None: ...
    @property
    def black_rating(self) -> int | None: ...
    @property
    def speed(self) -> str | None: ...
    @property
    def date(self) -> str | None: ...
    @property
    def time(self) -> datetime.time | None: ...
    @property
    def result(self) -> str: ...


class Ratings(NamedTuple):
    white_rating: int | None = None
    black_rating: int | None = None


def estimate_pre_game_ratings(games: Sequence[RatedGame]) -> list[Ratings]:
    """Return each game's ratings before it. On Chess.com they are null unless a previous game gives them.

    The player with more of the games has the rating of their previous game at that speed. The opponent is taken to
    have lost what that player gained, up to `MAX_RATING_CHANGE`.
    """
    ratings = [Ratings(game.white_rating, game.black_rating) for game in games]
    indices = [index for index, game in enumerate(games) if game.site == CHESSCOM]
    game_counts = Counter(name for index in indices for name in (games[index].white, games[index].black))
    latest_ratings: dict[tuple[str | None, str | None], int] = {}
    for index in sorted(indices, key=lambda index: (games[index].date or "", games[index].time or datetime.time.min)):
        game, ratings[index] = games[index], Ratings()
        if not (game.white_rating and game.black_rating and game.white and game.black and game.time is not None):
            continue
        is_white = game_counts[game.white] >= game_counts[game.black]
        if previous_rating := latest_ratings.get((game.white if is_white else game.black, game.speed)):
            ratings[index] = _undo_change(game.white_rating, game.black_rating, game.result, previous_rating, is_white)
        latest_ratings[game.white, game.speed] = game.white_rating
        latest_ratings[game.black, game.speed] = game.black_rating
    return ratings


def _undo_change(white_rating: int, black_rating: int, result: str, previous_rating: int, is_white: bool) -> Ratings:
    """`previous_rating` is White's if `is_white`. A change against the result shows that games are missing."""
    white_gain = white_rating - previous_rating if is_white else previous_rating - black_rating
    if white_gain * (WHITE_POINTS.get(result, 0.5) - 0.5) < 0:
        return Ratings()
    clamped_gain = max(-MAX_RATING_CHANGE, min(white_gain, MAX_RATING_CHANGE))
    return (
        Ratings(previous_rating, black_rating + clamped_gain)
        if is_white
        else Ratings(white_rating - clamped_gain, previous_rating)
    )


def with_pre_game_ratings(games: pa.Table | pa.RecordBatch) -> pa.Table | pa.RecordBatch:
    """Return rows of the games table with the ratings of `estimate_pre_game_ratings`."""
    if not pc.any(pc.equal(games["site"], CHESSCOM)).as_py():
        return games
    ratings = estimate_pre_game_ratings([Game(**row) for row in games.select(COLUMNS).to_pylist()])
    for name, values in zip(Ratings._fields, zip(*ratings, strict=True), strict=True):
        games = games.set_column(games.schema.get_field_index(name), name, pa.array(values, pa.uint16()))
    return games
