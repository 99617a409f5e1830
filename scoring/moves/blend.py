"""The blend of three signals by which a move is chosen. Each is on 0 to 1, from the mover's side."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from scoring.estimate import clamped
from scoring.settings import Weighting

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


ENGINE_RANGE = 1.5
"""The eval, in pawns either way, at which the engine's signal reaches its ends."""
WORST_SCORE, BEST_SCORE = 0.35, 0.65
DATABASE_WEIGHT, COMPLEXITY_WEIGHT = 0.35, 0.30
PUBLISHED_SURE_GAMES, PUBLISHED_PRIOR_GAMES = 5000, 20
ADAPTIVE_HALF_SURE_GAMES, ADAPTIVE_PRIOR_GAMES, ADAPTIVE_COMPLEXITY_GAMES = 100, 50, 30
HALF_MERIT = 0.025
"""A move that scores this much more than the most played one has a signal half way from 0.5 to 1."""
TOLERANCE, LEAST_TOLERANCE = 0.05, 0.01


class Signals(NamedTuple):
    engine: float
    database: float
    complexity: float


def engine_signal(pawns: float) -> float:
    return clamped((pawns + ENGINE_RANGE) / (2 * ENGINE_RANGE))


def shrunk[Figures: (float, "NDArray[np.float64]")](
    points: Figures, games: Figures, prior: Figures, prior_games: int
) -> Figures:
    return (points + prior * prior_games) / (games + prior_games)


@dataclass(frozen=True)
class Evidence:
    """The games behind one move, and behind its position, with the mover's points."""

    games: int
    points: float
    position_games: int
    weighting: Weighting
    adjusted_score: float = 0.5
    """The mover's score between equal ratings, shrunk toward the position's."""
    merit: float = 0.0
    """What the move and our next ones gain for sure, over what the most played move does."""

    @property
    def confidence(self) -> float:
        if self.weighting == "published":
            return min(self.games / PUBLISHED_SURE_GAMES, 1.0)
        return self.position_games / (self.position_games + ADAPTIVE_HALF_SURE_GAMES)

    @property
    def score(self) -> float:
        """The mover's score, shrunk toward a prior."""
        if self.weighting == "published":
            return shrunk(self.points, self.games, 0.5, PUBLISHED_PRIOR_GAMES)
        return self.adjusted_score

    @property
    def weights(self) -> Signals:
        database, complexity = DATABASE_WEIGHT * self.confidence, COMPLEXITY_WEIGHT * self.confidence
        return Signals(1 - database - complexity, database, complexity)

    @property
    def tolerance(self) -> float:
        """Moves this near the top score count as equal, and the most played of them is taken."""
        return TOLERANCE * self.weights.engine + LEAST_TOLERANCE if self.weighting == "adaptive" else 0.0

    def signals(self, pawns: float, complexity: float) -> Signals:
        """`complexity` is in pawns for `published`, and otherwise from 0 to 1."""
        if self.weighting == "published":
            database = clamped((self.score - WORST_SCORE) / (BEST_SCORE - WORST_SCORE))
            return Signals(engine_signal(pawns), database, clamped(complexity))
        database = (1 + self.merit / (HALF_MERIT + abs(self.merit))) / 2
        trust = self.games / (self.games + ADAPTIVE_COMPLEXITY_GAMES)
        return Signals(engine_signal(pawns), database, clamped(complexity) * trust)

    def blend(self, pawns: float, complexity: float) -> float:
        return sum(
            weight * signal for weight, signal in zip(self.weights, self.signals(pawns, complexity), strict=True)
        )
