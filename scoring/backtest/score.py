"""Following a course through the test games for its score."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import hypot, sqrt

import chess

from etl.model.position_key import position_key
from explorer_local import Counts
from explorer_local.notation.position import after
from scoring.backtest.contrast import Contrast, difference
from scoring.estimate import Estimate
from scoring.repertoire.graph import Graph, Node


@dataclass(frozen=True)
class TestedLine:
    board: chess.Board
    """The position after the last move of ours that the games could judge."""
    chance: float
    games: int
    score: Estimate


@dataclass(frozen=True)
class Scored:
    games: int
    variance: float
    baseline: Estimate
    contrasts: list[Contrast]
    lines: list[TestedLine]
    unjudged: float
    """The chance of coming to a move of ours that has too few games. From there on it counts as the baseline does."""

    @cached_property
    def gain(self) -> Estimate:
        """What it scores above the baseline."""
        return difference(self.contrasts, [], self.variance)

    @property
    def score(self) -> Estimate:
        return Estimate(self.baseline.value + self.gain.value, hypot(self.baseline.error, self.gain.error))

    def lead_over(self, other: Scored) -> Estimate:
        """What it scores above another repertoire that was tested on the same games."""
        return difference(self.contrasts, other.contrasts, self.variance)


def score(played: Graph, counts: Callable[[chess.Board], Counts], slope: float) -> Scored:
    """A move is judged unless one of its games would weigh more than 1 / √N, for N games at the start.

    That bound, as in truncated importance sampling, keeps a few games from deciding the result, and fades as N grows.
    `slope` is that of the games' `RatingModel`.
    """
    side = played.side
    pooled = Counts.pooled(counts(node.board) for node in played.starts)

    def contrast(node: Node, chance: float) -> Contrast | None:
        here, move = counts(node.board), node.steps[0].move
        ours = here.of_move(move)
        if not ours or chance * (1 / ours.games - 1 / here.games) > 1 / sqrt(pooled.games):
            return None
        advantage = ours.surplus(side, slope) / ours.games - here.surplus(side, slope) / here.games
        return Contrast(position_key(node.board), move, chance, ours.games, here.games, advantage)

    chances = played.chances(lambda node, chance: not node.is_ours or contrast(node, chance) is not None)
    ours = {node: chance for node, chance in chances.items() if node.is_ours}
    contrasts = {node: found for node, chance in ours.items() if (found := contrast(node, chance))}
    unjudged = sum(chance for node, chance in ours.items() if node not in contrasts)
    lines = []
    for node, last in contrasts.items():
        games = counts(node.board).of_move(last.move)
        if games and not any(reply.to in contrasts for reply in node.steps[0].to.prepared):
            line_score = Estimate.of_games(games.games, games.surplus(side, slope), pooled.variance)
            lines.append(TestedLine(after(node.board, last.move), last.reach, games.games, line_score))
    baseline = Estimate.of_games(pooled.games, pooled.surplus(side, slope), pooled.variance)
    return Scored(pooled.games, pooled.variance, baseline, list(contrasts.values()), lines, min(unjudged, 1.0))
