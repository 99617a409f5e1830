"""The two sources that every judgement draws on: the filter's games and the engine."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import chess

from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.notice import Remedy
from etl.model.position_key import position_key
from etl.model.progress import SILENT, Progress
from explorer_local import Counts, Explorer, MoveCounts
from explorer_local.tables.ratings import RatingModel
from scoring.engine.evaluator import Evaluator
from scoring.engine.screening import Screening
from scoring.estimate import clamped
from scoring.moves.blend import ADAPTIVE_PRIOR_GAMES, shrunk
from scoring.settings import Engines

if TYPE_CHECKING:
    from explorer_local.tables.holdout import HeldOut


@dataclass
class Study:
    explorer: Explorer
    filter: Filter
    evaluator: Evaluator
    progress: Progress
    held_out: HeldOut | None = None
    """The games that are kept for a back-test. No count includes them."""
    is_swapped: bool = False
    """Whether the held-out games are the ones to build on, and the others the ones to test on."""
    _counts: dict[int, Counts] = field(default_factory=dict)
    _held_counts: dict[int, Counts] = field(default_factory=dict)

    def counts(self, board: chess.Board) -> Counts:
        return self._held(board) if self.is_swapped else self._rest(board)

    def look_up(self, boards: Sequence[chess.Board]) -> None:
        """Reads the counts of many positions at once, which is quicker than one by one."""
        if not self.held_out:
            self._counts.update(
                zip(map(position_key, boards), self.explorer.lookup_many(boards, self.filter), strict=True)
            )

    def test_counts(self, board: chess.Board) -> Counts:
        """The counts of the held-out games, or of all the filter's if none are held out."""
        return self._rest(board) if self.is_swapped else self._held(board)

    def swapped(self) -> Study:
        return replace(self, is_swapped=not self.is_swapped)

    def _rest(self, board: chess.Board) -> Counts:
        if (key := position_key(board)) not in self._counts:
            counts = self.explorer.lookup(board, self.filter)
            self._counts[key] = counts.without(self._held(board)) if self.held_out else counts
        return self._counts[key]

    def _held(self, board: chess.Board) -> Counts:
        if not self.held_out:
            return self._rest(board)
        if (key := position_key(board)) not in self._held_counts:
            self._held_counts[key] = self.held_out.counts(board)
        return self._held_counts[key]

    @property
    def holdout(self) -> float:
        return self.held_out.share if self.held_out else 0.0

    @cached_property
    def ratings(self) -> RatingModel:
        return RatingModel.fitted(self.explorer.dataset, self.filter, self.holdout)

    @cached_property
    def screening(self) -> Screening:
        """Gives the evals by which moves are chosen. Each is a full one, unless a builder sets its own."""
        return Screening(self.evaluator)

    def surplus(self, results: Counts | MoveCounts, side: chess.Color) -> float:
        """That side's points beyond half a point a game, and beyond what its lead in rating predicts."""
        return results.surplus(side, self.ratings.slope)

    def shrunk_score(self, board: chess.Board, move: chess.Move) -> float:
        """The mover's rating-adjusted score with a move, shrunk toward that of the position."""
        counts, side = self.counts(board), board.turn
        usual, played = self.surplus(counts, side) / max(counts.games, 1), counts.of_move(move)
        surplus, games = (self.surplus(played, side), played.games) if played else (0.0, 0)
        return clamped(0.5 + shrunk(surplus, games, usual, ADAPTIVE_PRIOR_GAMES))

    def check(self, board: chess.Board, *, needs_games: bool) -> None:
        """Refuses a finished game, and a filter that leaves no games, before any engine time is spent."""
        self.explorer.openings.at(board)  # A bad file of names fails here too.
        if outcome := chess.Board(board.epd()).outcome():
            ending = outcome.termination.name.lower().replace("_", " ")
            raise InputError(f"The game is over in this position, by {ending}. Give an earlier one.")
        if not self.counts(board).games:
            reason = self.explorer.explore(board, self.filter).empty_reason or "All the games here are held out."
            if needs_games or self.explorer.lookup(board).games:
                raise InputError(reason, Remedy.WIDEN_FILTER)
            self.progress.warn(reason)


@contextmanager
def studying(
    explorer: Explorer, engines: Engines, keep: Filter = ALL_GAMES, progress: Progress = SILENT, holdout: float = 0.0
) -> Iterator[Study]:
    with Evaluator(explorer.dataset, engines, progress) as evaluator, ExitStack() as stack:
        study = Study(explorer, keep, evaluator, progress)
        if holdout:
            from explorer_local.tables.holdout import HeldOut  # It needs polars, which is slow to import.

            study.held_out = stack.enter_context(HeldOut(explorer.dataset, holdout, keep, progress))
        yield study
