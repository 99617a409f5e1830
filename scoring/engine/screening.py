"""Quick searches of all positions, and deeper ones of those that a builder asks to have checked."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum

import chess

from etl.model.position_key import position_key
from scoring.engine.evaluator import Evaluator
from scoring.engine.search import Eval, Search, best_evals

QUICK_SHARE, MEDIUM_SHARE = 50, 8
"""The full nodes are so many times those of the lesser searches."""
LEAST_NODES = 2000
SURE_NODES = 20_000
"""A search of fewer nodes may be a pawn out in a quiet opening."""


class Effort(IntEnum):
    QUICK = 0
    MEDIUM = 1
    FULL = 2


class Screening:
    """A position's eval is that of the effort that this run has asked for, whatever deeper ones it has stored since.

    So a second build repeats the first. While it is off, every search is a full one.
    """

    def __init__(self, evaluator: Evaluator, *, is_on: bool = False) -> None:
        self._evaluator, self._is_on = evaluator, is_on
        self.has_efforts = is_on and evaluator.has_engine and self._nodes(Effort.QUICK) < evaluator.nodes
        """Whether a check can change an eval."""
        self._efforts: dict[int, list[Effort]] = {}

    def searches(self, boards: Sequence[chess.Board]) -> list[Search | None]:
        places = defaultdict(list)
        for at, board in enumerate(boards):
            places[self.effort(board)].append(at)
        found: dict[int, Search | None] = {}
        for effort, group in places.items():
            found.update(zip(group, self._at(effort, [boards[at] for at in group]), strict=True))
        return [found[at] for at in range(len(boards))]

    def search(self, board: chess.Board) -> Search | None:
        return self.searches([board])[0]

    def evals(self, boards: Sequence[chess.Board]) -> list[Eval | None]:
        return best_evals(self.searches(boards))

    def quick_evals(self, boards: Sequence[chess.Board]) -> list[Eval | None]:
        """The evals before any check, for what must not change as checks come in."""
        return best_evals(self._at(Effort.QUICK, boards))

    def sure_evals(self, boards: Sequence[chess.Board]) -> list[Eval | None]:
        """Evals to state as fact. They are full ones where a medium search is too short, and change no other eval."""
        if self._nodes(Effort.MEDIUM) < SURE_NODES:
            return best_evals(self._at(Effort.FULL, boards))
        return self.evals(boards)

    def history(self, board: chess.Board, width: int) -> list[Search]:
        """The position's searches so far, the deepest last. The first has `width` lines."""
        later = (self._at(effort, [board])[0] for effort in self._efforts.get(position_key(board), ()))
        return list(filter(None, [*self._at(Effort.QUICK, [board], width), *later]))

    def effort(self, board: chess.Board) -> Effort:
        if not self.has_efforts:
            return Effort.FULL
        return self._efforts.get(position_key(board), [Effort.QUICK])[-1]

    def deepen(self, wanted: Iterable[tuple[chess.Board, Effort]]) -> None:
        """Searches the boards in batches, so that all engines work."""
        boards = defaultdict(list)
        for board, effort in sorted(wanted, key=lambda each: -each[1]):
            if self.effort(board) < effort:
                self._efforts.setdefault(position_key(board), []).append(effort)
                boards[effort].append(board)
        for effort, group in boards.items():
            self._at(effort, group)

    def _at(self, effort: Effort, boards: Sequence[chess.Board], width: int = 1) -> list[Search | None]:
        if not self._is_on:
            return self._evaluator.searches(boards, width)
        return self._evaluator.narrow_searches(boards, self._nodes(effort), width)

    def _nodes(self, effort: Effort) -> int:
        full = self._evaluator.nodes
        nodes = max(full // (QUICK_SHARE, MEDIUM_SHARE, 1)[effort], LEAST_NODES)
        return nodes if 2 * nodes <= full else full
