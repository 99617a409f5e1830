"""From a repertoire's PGN and a filter to its back-test."""

import os
from dataclasses import dataclass, replace

import chess

from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.progress import SILENT, Progress
from explorer_local import Explorer
from explorer_local.notation.arguments import check_arguments
from explorer_local.notation.position import line_of
from scoring.backtest.overlap import overlap
from scoring.backtest.refutations import Refuted, refuted
from scoring.backtest.score import Scored, TestedLine, score
from scoring.estimate import Estimate
from scoring.moves.study import Study, studying
from scoring.repertoire.course import read_course
from scoring.repertoire.coverage import Coverage
from scoring.repertoire.played import as_played
from scoring.repertoire.repertoire import Repertoire
from scoring.repertoire.replies import Replies
from scoring.settings import Engines, Method


@dataclass(frozen=True)
class Backtest:
    course: Repertoire
    """The repertoire as it was written or built."""
    played: Repertoire
    """The same, with the test games' replies."""
    starts: list[tuple[chess.Board, int]]
    """Each start with its number of test games."""
    filter: Filter
    holdout: float
    """The share of the filter's games that were tested on, or 0 for all."""
    synthetic: bool
    scored: Scored
    overlap: float | None = None
    """The share of the test games that built it. None if the file does not tell."""
    refuted: list[Refuted] | None = None

    @property
    def games(self) -> int:
        return self.scored.games

    @property
    def covered(self) -> Coverage:
        return self.played.covered

    @property
    def coverage(self) -> float:
        return self.covered.share

    @property
    def score(self) -> Estimate:
        return self.scored.score

    @property
    def baseline(self) -> Estimate:
        return self.scored.baseline

    @property
    def gain(self) -> Estimate:
        return self.scored.gain

    @property
    def worst_lines(self) -> list[TestedLine]:
        """The lines that score below the baseline, the most surely so first."""
        baseline = self.baseline.value
        below = [line for line in self.scored.lines if line.score.value < baseline]
        return sorted(below, key=lambda line: (line.score.value - baseline) / line.score.error)


@check_arguments
def backtest(
    explorer: Explorer,
    pgn: str | os.PathLike[str],
    side: chess.Color,
    board: chess.Board | None = None,
    filter: Filter = ALL_GAMES,
    *,
    holdout: float = 0.0,
    check: Engines | None = None,
    max_loss: float = Method.max_loss,
    progress: Progress = SILENT,
) -> Backtest:
    """Tests a PGN on the filter's games, or their `holdout` share, from its own start unless it is given one.

    With engines to `check`, it also finds the moves that lose more than `max_loss` pawns.
    """
    course = read_course(pgn, side, progress)
    with studying(explorer, check or Engines(enabled=False), filter, progress, holdout) as study:
        result = measure(study, course, board)
        seen = overlap(study, result.played)
        if seen.warning:
            progress.warn(seen.warning)
        found = refuted(study, course, result.played, max_loss) if check else None
    return replace(result, overlap=seen.share, refuted=found)


def measure(study: Study, course: Repertoire, board: chess.Board | None) -> Backtest:
    """Follows the study's test games through a repertoire."""
    study.progress.stage("Following the games", None)
    played = as_played(course, Replies(study.test_counts), board)
    starts = [(node.board, study.test_counts(node.board).games) for node in played.starts]
    if not any(games for _, games in starts):
        start = played.root.board
        reason = study.explorer.explore(start, study.filter).empty_reason or "None of its games is held out."
        raise InputError(f"There is no test game from {line_of(start)}.", reason)
    synthetic = study.explorer.dataset.manifest.synthetic
    return Backtest(
        course,
        played,
        starts,
        study.filter,
        study.holdout,
        synthetic,
        score(played, study.test_counts, study.ratings.slope),
    )
