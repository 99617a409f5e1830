"""Finds a sound move with which peers do better than with the player's, once their ratings are allowed for."""

from math import hypot
from typing import NamedTuple

import chess

from etl.dataset.dataset import Dataset
from scoring.engine.table import get_family_searches
from scoring.estimate import Estimate
from scoring.moves.soundness import loses_too_much
from scoring.review.insights.peer_mix import PeerMix
from scoring.review.record import Move

MOVE_GAMES = 10
LEAST_GAIN = 0.03
"""Another move is worth learning only if it scores this much more."""


class BetterMove(NamedTuple):
    move: chess.Move
    gain: Estimate
    is_checked: bool
    """Evals show that it is sound. Otherwise there are none."""


def better_move(dataset: Dataset, board: chess.Board, played: Move, peers: PeerMix) -> BetterMove | None:
    """The gain must be more than luck, unless evals show that the player's move is unsound and the other is not."""
    own, level = chess.Move.from_uci(played.uci), peers.record().surplus
    to_beat = peers.record(own).estimate(level)
    gains = {}
    for move in peers.moves:
        if move != own and board.is_legal(move) and (record := peers.record(move)).worth >= MOVE_GAMES:
            theirs = record.estimate(level)
            if theirs.value - to_beat.value >= LEAST_GAIN:
                gains[move] = Estimate(theirs.value - to_beat.value, hypot(theirs.error, to_beat.error))
    if not gains:
        return None
    evals = {move: search.best.eval for move, search in get_family_searches(dataset, board, gains).items()}
    before = evals.get(None, played.before)
    is_error = bool(played.before and played.after and loses_too_much(played.before, played.after, board.turn))
    found = []
    for move, gain in gains.items():
        then = evals.get(move)
        if before and then and loses_too_much(before, then, board.turn):
            continue
        is_checked = bool(before and then) or board.san(move) == played.best
        if gain.value > gain.margin or (is_error and is_checked):
            found.append(BetterMove(move, gain, is_checked))
    return max(found, key=lambda each: each.gain.value - each.gain.margin, default=None)
