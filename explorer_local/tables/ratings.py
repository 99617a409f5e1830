"""What the players' ratings predict of a game's result, fitted to a dataset's own games.

    White's expected score = 0.5 + white_edge + slope × (Elo's expectation for White − 0.5)

Elo's formula has a slope of 1 and no edge. Ratings are noisy, so real results follow it less steeply.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median_low
from typing import Self

import chess
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from etl._native import game_facts
from etl.dataset.dataset import Dataset
from etl.model.filter import ALL_GAMES, Filter
from etl.model.manifest import GamesFile, Manifest
from etl.model.rules import Rules
from etl.model.schema import GAMES
from explorer_local.tables.pre_game import CHESSCOM, with_pre_game_ratings

COLUMNS = ("site", "id", "white_rating", "black_rating", "speed", "date", "result", "moves")
OPENING_CHARACTERS = 39
"""Games have the same opening if their first eight plies are the same."""
SAMPLED_GROUPS = 32
"""So many row groups of the games table are read, spread over the filter's months."""
USUAL_SLOPE = 0.85
"""It serves a dataset without its games. Lichess and over-the-board games both give about this."""
SURE_ERRORS = 2
"""The slope stays 1 unless the games put it this many standard errors away."""
EDGE_PRIOR_GAMES = 200
RECENT_GAMES = 20
LEAST_VARIANCE = 0.05
"""Of one result. A few games that happen to fit a line prove no more than others."""


def recent_rating(ratings: Sequence[int]) -> int | None:
    """The median of a player's last ratings, of which the oldest comes first."""
    return median_low(ratings[-RECENT_GAMES:]) if ratings else None


def elo_expectation(rating: float, opponent_rating: float) -> float:
    return float(1 / (1 + 10 ** ((opponent_rating - rating) / 400)))


@dataclass(frozen=True)
class RatingModel:
    slope: float = 1.0
    white_edge: float = 0.0

    def expected(self, color: chess.Color, elo: float = 0.5) -> float:
        """The score to expect of that side, given what Elo's formula expects of it."""
        return 0.5 + (self.white_edge if color == chess.WHITE else -self.white_edge) + self.slope * (elo - 0.5)

    @classmethod
    def fitted(cls, dataset: Dataset, keep: Filter = ALL_GAMES, holdout: float = 0.0) -> Self:
        """Fits the filter's games, other than a held-out share."""
        if dataset.manifest.lacks_games:
            return cls(USUAL_SLOPE)
        facts = dataset.read(partial(_sample, dataset, keep, holdout))
        if not facts:
            return cls()
        games = pa.Table.from_batches(facts).combine_chunks()
        white, draws, rated, expected = (
            games[name].to_numpy().astype(float) for name in ("white", "draws", "rated_games", "expected_sum")
        )
        openings = games["opening"].chunk(0).dictionary_encode().indices.to_numpy()
        return cls.of_games(expected / 1000 + (1 - rated) / 2, white + draws / 2, openings)

    @classmethod
    def of_games(cls, elo: np.ndarray, points: np.ndarray, openings: np.ndarray) -> Self:
        """Fits White's points to Elo's expectations. Each game has the number of its opening, from 0.

        A bad move that strong players like could pass for a flat slope. So the slope leaves its usual range only as far
        as it does among games with the same opening.
        """
        overall, within = _slope(elo, points, np.zeros_like(openings)), _slope(elo, points, openings)
        slope = min(max(overall, min(within, USUAL_SLOPE)), max(within, 1.0))
        edge = (points - 0.5 - slope * (elo - 0.5)).sum() / (len(points) + EDGE_PRIOR_GAMES)
        return cls(round(slope, 3), round(float(edge), 4))


def _slope(elo: np.ndarray, points: np.ndarray, groups: np.ndarray) -> float:
    """The least-squares slope within the groups, moved toward 1 by its doubt."""
    sizes = np.bincount(groups)
    spread, results = (values - (np.bincount(groups, values) / sizes)[groups] for values in (elo, points))
    if (squares := spread @ spread) < 1e-9:
        return 1.0
    departure = spread @ results / squares - 1
    rests = results - (1 + departure) * spread
    doubt = SURE_ERRORS**2 * max(rests @ rests / (len(rests) - len(sizes)), LEAST_VARIANCE) / squares
    return float(max(1 + departure - doubt / departure, 0.0)) if departure**2 > doubt else 1.0


def _sample(dataset: Dataset, keep: Filter, holdout: float, manifest: Manifest) -> list[pa.RecordBatch]:
    groups, rules, sample = list(_groups(manifest, keep)), Rules.for_filter(keep), []
    for at in sorted({step * len(groups) // SAMPLED_GROUPS for step in range(SAMPLED_GROUPS)} if groups else ()):
        file, index = groups[at]
        games = dataset.reader(file).group(index, COLUMNS)
        is_used = pa.repeat(True, len(games))
        if pc.any(is_chesscom := pc.equal(games["site"], CHESSCOM).fill_null(False)).as_py():
            games = with_pre_game_ratings(dataset.reader(file).group(index))
            is_used = pc.invert(pc.and_(is_chesscom, games["white_rating"].is_null()))
        if holdout:
            from explorer_local.tables.holdout import is_held_out  # It needs polars, which is slow to import.

            is_used = pc.and_(is_used, ~is_held_out(games["id"], file.first_row + index * GAMES.group_rows, holdout))
        games = games.filter(is_used)
        facts = game_facts(games, rules)
        openings = pc.binary_slice(games["moves"].cast(pa.binary()), 0, OPENING_CHARACTERS)
        sample.append(facts.append_column("opening", openings).filter(facts["kept"]))
    return list(filter(len, sample))


def _groups(manifest: Manifest, keep: Filter) -> Iterator[tuple[GamesFile, int]]:
    for file in manifest.games:
        if file.may_have(keep):
            yield from ((file, index) for index in range(-(-file.rows // GAMES.group_rows)))
