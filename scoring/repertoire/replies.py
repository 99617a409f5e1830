"""What the other side will play: the filter's games, led by one opponent's or by the player's own if there are any."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import chess

from etl.model.position_key import position_key
from explorer_local import Counts
from explorer_local.tables.counts import NO_GAMES
from scoring.repertoire.graph import Origin, Step
from scoring.repertoire.reasons import Habit
from scoring.settings import Plan

if TYPE_CHECKING:
    from explorer_local.player.tree import PlayerTree

FILTER_GAMES = 1
"""Beside an opponent's own games, all the filter's together weigh as much as this many."""
FILTER_GAMES_BESIDE_OWN = 5
"""The same beside the player's own games, whose opponents were many different people."""
HABIT_GAMES = 2
"""A move of the player's own games counts for something from this many games on."""
LATEST_GAMES = 20
HALF_SURE_GAMES = 3
"""The share of a reply with this many games is half believed."""


@dataclass(frozen=True)
class Replies:
    counts: Callable[[chess.Board], Counts]
    opponent: PlayerTree | None = None
    name: str = ""
    own: PlayerTree | None = None
    """The games of the player for whom the repertoire is built."""

    def of_opponent(self, board: chess.Board) -> Counts:
        return self.opponent.rows(position_key(board)).counts if self.opponent else NO_GAMES

    def of_own_games(self, board: chess.Board) -> Counts:
        return self.own.rows(position_key(board)).counts if self.own else NO_GAMES

    def of_latest_games(self, board: chess.Board) -> Counts:
        """The player's own latest games in a position, since people change their openings."""
        return self.own.latest_counts(position_key(board), LATEST_GAMES) if self.own else NO_GAMES

    def at(self, board: chess.Board) -> list[Step]:
        """The opponent's own replies first, then the likeliest. The shares add up to 1."""
        everyone, own = self.counts(board), self.of_opponent(board) if self.opponent else self.of_own_games(board)
        weight, least = (FILTER_GAMES, 1) if self.opponent else (FILTER_GAMES_BESIDE_OWN, HABIT_GAMES)
        usual, theirs = ({played.move: played for played in counts.moves} for counts in (everyone, own))
        weight, steps = weight if everyone.games else 0, []
        for move, played in (theirs | usual).items():
            games = theirs[move].games if move in theirs else 0
            share = played.games / everyone.games if move in usual else 0.0
            share = (games + weight * share) / (own.games + weight) if own.games else share
            score = played.points(not board.turn) / played.games
            habit = Habit(self.name, games, own.games) if games >= least else None
            steps.append(Step(move, Origin.GAMES, share, played.games, score, reason=habit))
        return sorted(steps, key=lambda step: (bool(self.opponent) and step.move not in theirs, -step.share))

    def may_branch(self, board: chess.Board, reply: Step, plan: Plan) -> bool:
        """Whether a reply may have a line of its own beside the main one."""
        return isinstance(reply.reason, Habit) or self.counts(board).games >= plan.min_games


def certainty(reply: Step, plan: Plan) -> float:
    """How far a reply's share can be believed. At 0 it has too few games to be prepared for."""
    if isinstance(reply.reason, Habit):
        return 1.0
    return reply.games / (reply.games + HALF_SURE_GAMES) if reply.games >= plan.min_reply_games else 0.0
