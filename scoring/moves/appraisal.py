"""What the games say of the moves of a position, and of the moves that we would have after them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Self

import chess

from etl.model.position_key import position_key
from explorer_local import Counts, MoveCounts
from explorer_local.notation.position import after
from scoring.estimate import Estimate
from scoring.moves.most_played import most_played
from scoring.moves.prior import Appraisal, MoveRecord, Prior, fit
from scoring.moves.study import Study

MIN_GAMES = 5
"""A move needs this many games to be considered for them."""
FITTED_MOVES = 800
"""The prior is fitted to this many moves, of the most played positions."""
WIDTHS = 5, 3, 2, 2
"""How many of our moves are looked behind: in the position itself, one move later, and so on."""
LEAST_CHANCE, LEAST_GAMES = 0.05, 30
"""A later position is looked at if it is met this often, and has this many games."""

Pawns = Mapping[chess.Move, float | None]


def played_often(counts: Counts) -> list[chess.Move]:
    return [played.move for played in counts.moves if played.games >= MIN_GAMES]


@dataclass(frozen=True)
class Appraiser:
    study: Study
    prior: Prior
    _known: dict[int, dict[chess.Move, Appraisal]] = field(default_factory=dict)

    @classmethod
    def fitted(cls, study: Study, start: chess.Board, *, with_evals: bool = False) -> Self:
        """Fits the prior from the first position of the start's games on, so that most starts share one."""
        origin = start.root() if study.counts(start.root()).games else start
        positions = list(_fitted_positions(study, origin))
        evals = [dict[chess.Move, float | None]() for _ in positions]
        if with_evals:
            families = [(board, played_often(study.counts(board))) for board in positions]
            reached = [after(board, move, stack=False) for board, moves in families for move in moves]
            study.progress.stage("Fitting the prior", len(reached), of_searches=True)
            study.screening.quick_evals(reached)  # Together, to keep all engines busy.
            evals = [quick_pawns(study, *family) for family in families]
        records = (_records(study, board, pawns).values() for board, pawns in zip(positions, evals, strict=True))
        often = [[record for record in each if record.games >= MIN_GAMES] for each in records]
        return cls(study, fit(often, study.counts(origin).variance))

    def baseline(self, board: chess.Board, side: chess.Color) -> Estimate:
        """The rating-adjusted score of all the position's games."""
        counts = self.study.counts(board)
        return Estimate.of_games(max(counts.games, 1), self.study.surplus(counts, side), self.prior.variance)

    def moves(self, board: chess.Board, pawns: Pawns | None = None) -> dict[chess.Move, Appraisal]:
        """Appraises each played move, and each of those whose eval is given, from the mover's side."""
        key = position_key(board)
        if pawns or key not in self._known:
            records = _records(self.study, board, pawns or {})
            found = dict(zip(records, self.prior.appraise(list(records.values())), strict=True))
            return found if pawns else self._known.setdefault(key, found)
        return self._known[key]

    def merits(self, board: chess.Board, chance: float) -> dict[chess.Move, float]:
        """What each move gains for sure, with what our next moves then gain. We meet the position with `chance`."""
        return self._merits(board, chance, self.moves(board), WIDTHS)

    def _merits(
        self, board: chess.Board, chance: float, appraisals: Mapping[chess.Move, Appraisal], widths: tuple[int, ...]
    ) -> dict[chess.Move, float]:
        """A move is marked down by one standard error, as far as it is less sure than the most played."""
        surest = min((each.doubt for each in appraisals.values()), default=0.0)
        merits = {move: each.gain.value - (each.doubt - surest) for move, each in appraisals.items()}
        if widths and chance >= LEAST_CHANCE:
            tried = [played.move for played in self.study.counts(board).moves if played.games >= LEAST_GAMES]
            most_played_first = [*tried[:1], *sorted(tried[1:], key=lambda move: -merits[move])]
            for move in most_played_first[: widths[0]]:
                merits[move] += self._later_gain(after(board, move, stack=False), chance, widths[1:])
        return merits

    def _later_gain(self, board: chess.Board, chance: float, widths: tuple[int, ...]) -> float:
        """What our best answers gain, over the opponent's common replies."""
        counts, gain = self.study.counts(board), 0.0
        for reply in counts.moves:
            share = reply.games / counts.games
            if chance * share < LEAST_CHANCE or reply.games < LEAST_GAMES:
                break
            later = after(board, reply.move, stack=False)
            merits = self._merits(later, chance * share, self.moves(later), widths)
            gain += share * max((merits[move] for move in played_often(self.study.counts(later))), default=0.0)
        return gain


def quick_pawns(study: Study, board: chess.Board, moves: list[chess.Move]) -> dict[chess.Move, float | None]:
    """The first eval of each move, for the mover."""
    evals = study.screening.quick_evals([after(board, move, stack=False) for move in moves])
    return {move: value.pawns(board.turn) if value else None for move, value in zip(moves, evals, strict=True)}


def _fitted_positions(study: Study, origin: chess.Board) -> Iterator[chess.Board]:
    moves = 0
    for board, _ in islice(most_played(study.counts, origin, 2 * MIN_GAMES), FITTED_MOVES):
        if (often := len(played_often(study.counts(board)))) > 1:
            yield board
            if (moves := moves + often) >= FITTED_MOVES:
                return


def _records(study: Study, board: chess.Board, pawns: Pawns) -> dict[chess.Move, MoveRecord]:
    counts = study.counts(board)
    usual = sum(played.rating_sum for played in counts.moves) / (sum(p.rated_games for p in counts.moves) or 1)

    def record(played: MoveCounts) -> MoveRecord:
        lead = (played.rating_sum - usual * played.rated_games) / played.games
        return MoveRecord(played.games, study.surplus(played, board.turn), pawns.get(played.move), lead)

    played = {each.move: record(each) for each in counts.moves}
    return played | {move: MoveRecord(0, 0.0, value) for move, value in pawns.items() if move not in played}
