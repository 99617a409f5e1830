"""States a leak and its moves as the fields of JSON."""

from collections.abc import Mapping, Sequence

import chess

from explorer_local.tables.counts import Results
from scoring.estimate import Estimate, clamped
from scoring.moves.blend import shrunk
from scoring.review.insights import shapes
from scoring.review.insights.better_move import BetterMove
from scoring.review.insights.interval import score_interval
from scoring.review.insights.leaks import Shortfall
from scoring.review.insights.peer_mix import Bin, PeerMix

GAP_PRIOR_GAMES = 20
"""The worst of many gaps is partly bad luck, so it is shrunk toward none by this many games."""


def results_of(scored: Sequence[float]) -> Results:
    """Counts the player's wins as White's."""
    return Results(scored.count(1), scored.count(0.5), scored.count(0))


def peer_move(board: chess.Board, move: chess.Move, peers: PeerMix) -> shapes.PeerMove:
    record = peers.record(move)
    return {
        "san": board.san(move),
        "uci": move.uci(),
        "peer_games": record.games,
        "peer_score": record.score if record.games else None,
        "peer_interval": score_interval(record.score, record.worth) if record.games else None,
    }


def better_fields(board: chess.Board, better: BetterMove, peers: PeerMix) -> shapes.BetterMove:
    return {
        **peer_move(board, better.move, peers),
        "gain": better.gain.value,
        "gain_interval": list(better.gain.interval),
        "checked": better.is_checked,
    }


def leak_cost(shortfall: Shortfall, score: float) -> float:
    """Gives the points that a leak has cost. The gap of a few games is shrunk, since they were picked for it."""
    games = len(shortfall.group.games)
    return games * shrunk(games * min(-shortfall.gap.value, 1 - score), games, 0.0, GAP_PRIOR_GAMES)


def leak_fields(
    shortfall: Shortfall, scored: Sequence[float], move: shapes.UsualMove | None, bins: Mapping[Bin, int]
) -> shapes.Leak:
    games, results, gap = len(scored), results_of(scored), shortfall.gap
    score = sum(scored) / games
    expected = Estimate(score - gap.value, shortfall.level_error)
    return {
        "move": move,
        "games": games,
        "wins": results.white,
        "draws": results.draws,
        "losses": results.black,
        "score": score,
        "score_interval": score_interval(score, games),
        "expected": clamped(expected.value),
        "expected_interval": expected.score_interval,
        "gap": gap.value,
        "gap_interval": list(gap.interval),
        "cost": leak_cost(shortfall, score),
        "bins": sorted(at for at in bins if at is not None),
    }
