"""Judges a move as Lichess does, by the winning chances that it loses."""

import math
from collections.abc import Sequence
from statistics import fmean, harmonic_mean

import chess

from scoring.engine.search import Eval, winning_chance
from scoring.review.rules.swing import Swing, Verdict, bounded_cp

SCALE, DECAY, OFFSET, BONUS = 103.1668, 0.04354, 3.1669, 1
DROPS = {"Blunder": 15, "Mistake": 10, "Inaccuracy": 5}
"""A class takes the drops from its limit on."""
MATE_LEADS = {"Inaccuracy": 999, "Mistake": 700}
"""A mate that is allowed or let go is less than a blunder where its side leads by more than this anyway."""
WINDOW_PLIES, LEAST_WINDOW, MOST_WINDOW = 10, 2, 8
LEAST_WEIGHT, MOST_WEIGHT = 0.5, 12.0
LEAST_ACCURACY = 1.0
"""The harmonic mean takes no accuracy as less than this, since one zero would otherwise decide it."""


def win_chance(value: Eval, color: chess.Color) -> float:
    """Gives that side's winning chances in percent."""
    return _chance(bounded_cp(value, color))


def _chance(cp: int) -> float:
    return 100 * winning_chance(cp / 100)


def accuracy(drop: float) -> float:
    return max(0.0, min(SCALE * math.exp(-DECAY * drop) - OFFSET + BONUS, 100.0))


def mark(drop: float) -> str:
    """Gives the class of a drop in winning chances. What Lichess leaves unmarked is called Good."""
    return next((name for name, limit in DROPS.items() if drop >= limit), "Good")


def verdict(swing: Swing) -> Verdict:
    before, after = swing.before, swing.after
    if not (before and after):
        return Verdict(100.0, "Best") if swing.is_best else Verdict(None, None)
    drop = win_chance(before, swing.mover) - win_chance(after, swing.mover)
    if swing.is_best:
        grade = "Best"
    elif swing.loses_by_mate(after) and not swing.loses_by_mate(before):
        grade = _mate_mark(-swing.cp(before))
    elif swing.wins_by_mate(before) and not swing.wins_by_mate(after):
        grade = _mate_mark(swing.cp(after))
    else:  # Lichess bounds the evals for accuracy, but not for its marks.
        grade = mark(_chance(before.order(swing.mover)) - _chance(after.order(swing.mover)))
    return Verdict(accuracy(drop), grade)


def _mate_mark(lead: int) -> str:
    return next((name for name, limit in MATE_LEADS.items() if lead > limit), "Blunder")


def volatilities(chances: Sequence[float | None]) -> list[float]:
    """Gives a weight to each move, from the win chance in each position. The first moves share the first window."""
    plies = len(chances) - 1
    size = max(LEAST_WINDOW, min(plies // WINDOW_PLIES, MOST_WINDOW))
    starts = (max(0, ply + 1 - size) for ply in range(1, plies + 1))
    windows = ([chance for chance in chances[start : start + size] if chance is not None] for start in starts)
    return [max(LEAST_WEIGHT, min(_deviation(window), MOST_WEIGHT)) for window in windows]


def _deviation(values: Sequence[float]) -> float:
    """`statistics.pstdev` works in exact fractions, and would take longer than all the rest of a review."""
    return math.dist(values, [fmean(values)] * len(values)) / math.sqrt(len(values)) if values else 0.0


def game_accuracy(weighted: Sequence[tuple[float, float]]) -> float | None:
    """Gives a player's accuracy in a game, from the accuracy and the volatility of each of their moves."""
    if not weighted:
        return None
    accuracies, weights = zip(*weighted, strict=True)
    return fmean([fmean(accuracies, weights), harmonic_mean([max(LEAST_ACCURACY, value) for value in accuracies])])
