"""Weighs the peers' games of several rating bins as the player's own games are spread over them."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import chess

from explorer_local import Counts
from explorer_local.tables.counts import MoveCounts
from scoring.estimate import Estimate
from scoring.moves.blend import shrunk

PRIOR_GAMES = 50
"""What peers score in a position or with a move is shrunk by this many games."""
VARIANCE = 0.25
"""No result varies more than this."""

Bin = int | None
"""This is a rating bin's lower edge, or `None` for all ratings."""


class PeerRecord(NamedTuple):
    games: int
    worth: float
    """The games are weighted, and so tell as much as this many of equal weight."""
    score: float
    surplus: float
    """The score beyond a half, and beyond what the ratings predict."""

    def estimate(self, prior: float) -> Estimate:
        """Gives the surplus, shrunk toward the prior."""
        games = round(self.worth)
        return Estimate(shrunk(self.surplus * games, games, prior, PRIOR_GAMES), sqrt(VARIANCE / (games + PRIOR_GAMES)))


NO_RECORD = PeerRecord(0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class PeerMix:
    counts: Mapping[Bin, Counts]
    own_games: Mapping[Bin, int]
    color: chess.Color
    slope: float

    @property
    def moves(self) -> list[chess.Move]:
        return sorted({each.move for at in self.own_games for each in self.counts[at].moves}, key=chess.Move.uci)

    def record(self, move: chess.Move | None = None) -> PeerRecord:
        """Sums up the games of a move, or of the position. A bin with few games weighs less than its share."""
        parts: list[tuple[float, Counts | MoveCounts]] = []
        for at, own in self.own_games.items():
            counts = self.counts[at]
            if (part := counts.of_move(move) if move else counts) and part.games:
                parts.append((own / (counts.games + PRIOR_GAMES), part))
        if not parts:
            return NO_RECORD
        total = sum(weight * part.games for weight, part in parts)
        return PeerRecord(
            sum(part.games for _, part in parts),
            round(total**2 / sum(weight**2 * part.games for weight, part in parts), 6),
            sum(weight * part.points(self.color) for weight, part in parts) / total,
            sum(weight * part.surplus(self.color, self.slope) for weight, part in parts) / total,
        )
