"""Who left a repertoire first, and where."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import chess

from scoring.repertoire.course import on_lines
from scoring.repertoire.repertoire import Repertoire
from scoring.review.reading import digest
from scoring.review.record import Departure


class Prepared:
    """One colour's repertoire, for reviewing games against."""

    def __init__(self, repertoire: Repertoire) -> None:
        self._nodes, self._on_lines = repertoire.nodes, on_lines(repertoire)

    @cached_property
    def fingerprint(self) -> str:
        return digest([(key, [(s.move.uci(), s.origin) for s in node.steps]) for key, node in self._nodes.items()])

    def departure(self, keys: Sequence[int]) -> Departure | None:
        """Return the first departure by our side, or else the first by the opponent.

        `keys` are those of a game's positions. It is `None` for a game that never comes to the repertoire.
        """
        departures = self.list_departures(keys)
        if not any(key in self._nodes for key in keys[:-1]):
            return None
        return next((left for left in departures if left.expected), departures[0] if departures else Departure())

    def list_departures(self, keys: Sequence[int]) -> list[Departure]:
        """List each move that leaves the repertoire. A move stays if it reaches any of its positions.

        A game that has left, or has passed the end of a line, is followed again once it transposes into a line.
        """
        departures, has_left = [], False
        for ply, (node, following) in enumerate(pairwise(map(self._nodes.get, keys)), 1):
            if not node or (has_left and node not in self._on_lines):
                continue
            if not node.is_ours and node.ends_line:
                has_left = following not in self._on_lines
            else:
                has_left = not following
                if has_left and (node.steps or not node.is_ours):
                    expected = node.board.san(node.steps[0].move) if node.is_ours else None
                    departures.append(Departure(ply, chess.COLOR_NAMES[node.board.turn], expected))
        return departures
