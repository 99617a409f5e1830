"""What the games say of a repertoire's positions. It is stored with them, so that a library outlasts its dataset."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import chess
from msgspec.structs import replace

from etl.model.position_key import position_key
from etl.model.progress import SILENT, Progress
from explorer_local import Explorer
from explorer_local.notation.position import after
from scoring.estimate import Estimate
from scoring.library.records import Move, Position, Reply, Start, Yardstick
from scoring.library.saved import Saved
from scoring.moves.appraisal import Appraiser
from scoring.moves.study import Study, studying
from scoring.repertoire.builders.prospects import conceded
from scoring.repertoire.graph import Origin
from scoring.repertoire.reasons import Habit
from scoring.repertoire.replies import Replies
from scoring.settings import Engines

NO_ENGINE = Engines(enabled=False)


@dataclass(frozen=True)
class Evidence:
    appraiser: Appraiser
    replies: Replies
    side: chess.Color

    @property
    def study(self) -> Study:
        return self.appraiser.study

    def measured(self, board: chess.Board, position: Position) -> Position:
        """The position with its games. A move that has an appraisal keeps it, since a builder's knows the evals."""
        counts, opening = self.study.counts(board), self.study.explorer.openings.at(board)
        steps = [] if board.turn == self.side else self.replies.at(board)
        appraisals = self.appraiser.moves(board) if counts.games else {}
        replies = tuple(
            Reply(
                step.move.uci(),
                position_key(after(board, step.move, stack=False)),
                step.share,
                step.games,
                step.score,
                step.reason if isinstance(step.reason, Habit) else None,
            )
            for step in steps
        )

        def with_games(move: Move) -> Move:
            played = counts.of_move(chess.Move.from_uci(move.uci))
            if not played:
                return replace(move, games=0, score=None)
            appraisal = None if move.origin is Origin.ENGINE else move.appraisal or appraisals[played.move]
            return replace(move, games=played.games, score=played.points(self.side) / played.games, appraisal=appraisal)

        moves, gift = tuple(map(with_games, position.moves)), conceded(appraisals, steps)
        return replace(position, moves=moves, opening=opening, games=counts.games, replies=replies, conceded=gift)

    def all_measured(
        self, boards: Mapping[int, chess.Board], positions: Mapping[int, Position], progress: Progress = SILENT
    ) -> dict[int, Position]:
        progress.stage("Looking up positions", len(boards))
        self.study.look_up(list(boards.values()))
        found = {}
        for key, board in boards.items():
            found[key] = self.measured(board, positions[key])
            progress.advance()
        return found

    def counted(self, start: Start) -> Start:
        return replace(start, games=self.study.counts(start.place.board()).games)

    def yardstick(self, starts: tuple[Start, ...]) -> Yardstick | None:
        """None if no game comes to a start."""
        if not (games := sum(start.games for start in starts)):
            return None
        scores = (start.games * self.appraiser.baseline(start.place.board(), self.side).value for start in starts)
        prior = self.appraiser.prior
        return Yardstick(Estimate.of_games(games, sum(scores) - games / 2, prior.variance), self.study.ratings, prior)


@contextmanager
def quick_evidence(saved: Saved, explorer: Explorer | None) -> Iterator[Evidence | None]:
    """For a single edit: it fits nothing, and starts no engine. None without a dataset, or for an unmeasured course."""
    basis, known = saved.header.basis, saved.header.yardstick
    if not (explorer and basis and known):
        yield None
        return
    with studying(explorer, NO_ENGINE, basis.filter) as study:
        study.ratings = known.ratings
        yield Evidence(Appraiser(study, known.prior), Replies(study.counts), saved.side)
