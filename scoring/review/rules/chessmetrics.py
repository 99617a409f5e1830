"""Judges a move by the centipawns that it loses. This is the default model."""

import math

from scoring.review.rules.swing import Swing, Verdict

SCALE, DECAY, OFFSET = 103.1668, 0.01, 3.1669
BRILLIANT_MARGIN = 300
LOSS_LIMITS = {"Great": 50, "Good": 100, "Inaccuracy": 200, "Mistake": 1000}
"""A class takes the losses below its limit."""
DECIDED = 700
"""From this advantage on, a mate that comes or goes changes little."""
WON = 300
"""From this advantage on, allowing a draw by rule throws away a win."""


def loss(swing: Swing) -> int | None:
    """Gives the centipawns that the move loses, if the evals tell."""
    if swing.is_best or swing.loses_by_mate(swing.before):
        return 0
    if not (swing.before and swing.after):
        return None
    return max(0, swing.cp(swing.before) - swing.cp(swing.after))


def accuracy(cpl: int) -> float:
    """Gives 100 for no loss. The curve itself starts at 99.9999, because its constants are rounded."""
    return max(0.0, SCALE * math.exp(-DECAY * cpl) - OFFSET) if cpl else 100.0


def verdict(swing: Swing) -> Verdict:
    if (cpl := loss(swing)) is None:
        return Verdict(None, None)
    if swing.is_best:
        return Verdict(100.0, "Brilliancy" if _is_brilliant(swing) else "Best")
    if _blunders_a_mate(swing) or (swing.allows_draw and cpl >= WON):
        return Verdict(0.0, "Blunder")
    return Verdict(accuracy(cpl), next((name for name, limit in LOSS_LIMITS.items() if cpl < limit), "Blunder"))


def _is_brilliant(swing: Swing) -> bool:
    if swing.is_recapture or swing.allows_draw or not (swing.before and swing.second_best):
        return False
    return swing.cp(swing.before) - swing.cp(swing.second_best) > BRILLIANT_MARGIN


def _blunders_a_mate(swing: Swing) -> bool:
    if not (swing.before and swing.after):
        return False
    allows = swing.loses_by_mate(swing.after) and swing.cp(swing.before) > -DECIDED
    return allows or (swing.wins_by_mate(swing.before) and swing.cp(swing.after) < DECIDED)
