"""Writes figures as text, with a dash for one that is unknown."""

from scoring.estimate import Estimate, clamped

UNKNOWN = "-"
HANDFUL_GAMES = 20
"""No percentage is given of fewer games than this."""


def percent(share: float | None, digits: int = 0) -> str:
    return UNKNOWN if share is None else f"{share:.{digits}%}"


def score_text(score: Estimate, digits: int = 1) -> str:
    """A score with half its 95% interval, like `52.1% ± 1.4`."""
    return f"{clamped(score.value):.{digits}%} ± {100 * score.margin:.{digits}f}"


def points_text(difference: Estimate) -> str:
    """A difference of scores in percentage points, like `+1.3 ± 2.0`."""
    return f"{100 * difference.value:+z.1f} ± {100 * difference.margin:.1f}"


def figure(value: float | None, digits: int = 1) -> str:
    return UNKNOWN if value is None else f"{value:,.{digits}f}"
