"""A figure with its uncertainty."""

from collections.abc import Sequence
from math import hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple, Self

Z = NormalDist().inv_cdf(0.975)


def clamped(share: float) -> float:
    """Held to 0 to 1, which a score from a few games between unequal ratings can leave."""
    return max(0.0, min(share, 1.0))


class Estimate(NamedTuple):
    value: float
    error: float
    """The standard error."""

    @property
    def margin(self) -> float:
        """Half the 95% interval."""
        return Z * self.error

    @property
    def interval(self) -> tuple[float, float]:
        return self.value - self.margin, self.value + self.margin

    @property
    def score_interval(self) -> list[float]:
        return [clamped(end) for end in self.interval]

    @classmethod
    def of_games(cls, games: int, surplus: float, variance: float) -> Self:
        """The rating-adjusted score of some games."""
        return cls(0.5 + surplus / games, sqrt(variance / games))

    @classmethod
    def mean(cls, independent: Sequence[Self]) -> Self:
        count = len(independent)
        return cls(
            sum(each.value for each in independent) / count, hypot(*(each.error for each in independent)) / count
        )


def honest_fields(score: Estimate | None, gain: Estimate | None) -> dict[str, object]:
    """An honest score and its gain in JSON, each with its 95% interval."""
    return {
        "honest_score": score and clamped(score.value),
        "honest_interval": score and score.score_interval,
        "gain": gain and gain.value,
        "gain_interval": gain and gain.interval,
    }
