"""The Position Complexity Score: how much the side to move throws away in practice."""

from collections.abc import Sequence
from dataclasses import dataclass

import chess

from explorer_local import Counts, MoveCounts
from explorer_local.notation.position import after
from scoring.engine.search import Eval, winning_chance
from scoring.estimate import clamped
from scoring.moves.study import Study
from scoring.settings import Method

LEAST_MISTAKE_GAMES = 2
LEAST_SLIP, WORST_SLIP = 0.03, 0.25
"""In winning chances: a reply's loss counts from the first, which a search's noise reaches, up to the second."""
USUAL_SLIPS = 0.1
"""A bounded complexity of up to this much is no trap."""


@dataclass(frozen=True)
class Reply:
    played: MoveCounts
    share: float
    """Its share of all the position's games."""
    eval: Eval | None
    loss: float | None


@dataclass(frozen=True)
class Complexity:
    value: float | None
    """The mean loss in pawns. None if no common reply has a known eval."""
    games: int
    baseline: float | None
    """What the losses are measured from, in pawns for the side to move."""
    replies: tuple[Reply, ...]

    @property
    def bounded(self) -> float:
        """From 0 to 1: the share of all replies that lose as much as counts, where smaller losses count in part."""
        if self.baseline is None:
            return 0.0
        before, total = winning_chance(self.baseline), 0.0
        for reply in self.replies:
            if reply.loss and reply.played.games >= LEAST_MISTAKE_GAMES:
                slip = before - winning_chance(self.baseline - reply.loss)
                total += reply.share * clamped((slip - LEAST_SLIP) / (WORST_SLIP - LEAST_SLIP))
        return total

    @property
    def trapped(self) -> float:
        """The winning chances that the replies lose, beyond the share of them that go wrong in any position."""
        return (WORST_SLIP - LEAST_SLIP) * max(self.bounded - USUAL_SLIPS, 0.0)

    def weight(self, reply: Reply) -> float | None:
        """The reply's part in the mean: its share of the games of the replies that have an eval."""
        known = sum(each.played.games for each in self.replies if each.loss is not None)
        return None if reply.loss is None else reply.played.games / known


def common_replies(counts: Counts, method: Method, least_games: int = 1) -> list[MoveCounts]:
    return [p for p in counts.moves if p.games / counts.games >= method.min_share and p.games >= least_games]


def complexity(
    counts: Counts, turn: chess.Color, best: Eval | None, evals: Sequence[Eval | None], method: Method
) -> Complexity:
    """Takes the position's own eval and those of its most played replies. Replies without an eval are left out."""
    common = list(zip(counts.moves, evals, strict=False))
    known = [(played.games, value.pawns(turn)) for played, value in common if value]
    games = sum(games for games, _ in known)
    if not games:
        replies = tuple(Reply(played, played.games / counts.games, None, None) for played, _ in common)
        return Complexity(None if common else 0.0, counts.games, None, replies)
    if method.baseline == "mean":
        baseline = sum(n * pawns for n, pawns in known) / games
    else:
        baseline = best.pawns(turn) if best else max(pawns for _, pawns in known)
    replies = tuple(
        Reply(played, played.games / counts.games, value, max(baseline - value.pawns(turn), 0.0) if value else None)
        for played, value in common
    )
    return Complexity(sum(r.played.games * (r.loss or 0) for r in replies) / games, counts.games, baseline, replies)


def measure(study: Study, boards: Sequence[chess.Board], method: Method, least_games: int = 1) -> list[Complexity]:
    """Each board's complexity, with all searches in one batch."""
    families = [
        [board, *(after(board, p.move) for p in common_replies(study.counts(board), method, least_games))]
        for board in boards
    ]
    found = iter(study.screening.evals([member for family in families for member in family]))
    evals = [[next(found) for _ in family] for family in families]
    return [
        complexity(study.counts(b), b.turn, best, rest, method) for b, (best, *rest) in zip(boards, evals, strict=True)
    ]
