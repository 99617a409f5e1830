"""What a finished repertoire can be expected to do, and whether it had the games to be built from."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import ceil, floor, hypot, log10
from statistics import median

import chess

from explorer_local.tables.ratings import RatingModel
from scoring.estimate import Estimate
from scoring.moves.prior import Appraisal, Prior
from scoring.repertoire.builders.choice import Chooser
from scoring.repertoire.coverage import Gap
from scoring.repertoire.graph import Node, Origin, Step
from scoring.repertoire.played import as_played
from scoring.repertoire.repertoire import Prospects, Repertoire
from scoring.repertoire.replies import Replies, certainty
from scoring.settings import Plan

ENOUGH_GAMES = 10
"""A repertoire has enough games if half of the replies that it prepares for have this many."""
MARGIN = 3
"""More games also bring rarer replies into a repertoire, so it takes this many times what a proportion would say."""


def add_evidence(built: Repertoire, chooser: Chooser) -> None:
    """Gives each move that is shown its honest score, and the games of its position."""
    for node, step in dict.fromkeys(pair for path in built.paths for pair in path):
        step.position_games = chooser.study.counts(node.board).games
        if step.games and step.origin is not Origin.ENGINE:
            was_chosen = node.is_ours and step.eval
            known = chooser.appraisals(node.board) if was_chosen else chooser.appraiser.moves(node.board)
            step.appraisal = known.get(step.move)


def prospects(built: Repertoire, chooser: Chooser, replies: Replies, filled_share: float) -> Prospects:
    """Follows the games through all the moves, the engine's too. `filled_share` is that of the budget."""
    chances = as_played(built, replies, built.root.board).chances()
    appraiser, start, gains = chooser.appraiser, built.root.board, dict[Node, Estimate]()
    for node in chances:
        if not node.is_ours:
            gains[node] = Estimate(conceded(appraiser.moves(node.board), node.steps), 0.0)
        elif (own := built.find(node.board)) and own.steps and (known := own.steps[0].appraisal):
            gains[node] = known.gain
    baseline = appraiser.baseline(start, built.side)
    found = summed_up(chances, gains, baseline, chooser.study.ratings, appraiser.prior, chooser.plan)
    return replace(found, games_needed=_games_needed(built, chooser.study.counts(start).games, filled_share))


def conceded(appraisals: Mapping[chess.Move, Appraisal], replies: Iterable[Step]) -> float:
    """What one opponent's replies give away beside the usual ones."""
    return -sum(reply.share * appraisals[reply.move].gain.value for reply in replies if reply.move in appraisals)


def summed_up(
    chances: Mapping[Node, float],
    gains: Mapping[Node, Estimate],
    baseline: Estimate,
    ratings: RatingModel,
    prior: Prior,
    plan: Plan,
) -> Prospects:
    """Takes the chance of each position that games reach, and what we gain by the move that is played there."""
    parts = [(chances[node], gain) for node, gain in gains.items()]
    gaps = [
        Gap(node, reply, chance * reply.share)
        for node, chance in chances.items()
        if not node.is_ours
        for reply in node.steps
        if reply.share and not reply.to.steps
    ]
    gaps.sort(key=lambda gap: (not certainty(gap.reply, plan), -gap.chance))
    return Prospects(
        baseline=baseline,
        gain=Estimate(sum(c * gain.value for c, gain in parts), hypot(*(c * gain.error for c, gain in parts))),
        book_moves=sum(chance for node, chance in chances.items() if node.is_ours and node.steps),
        commonest_gap=next((gap for gap in gaps if any(gap.reply.to.board.legal_moves)), None),
        games_needed=None,
        ratings=ratings,
        prior=prior,
    )


def _games_needed(built: Repertoire, games: int, filled_share: float) -> int | None:
    """About how many games from the start would do, to one digit. None if it has enough."""
    replies = {step for path in built.paths for node, step in path if not node.is_ours}
    typical = median([step.games for step in replies if step.origin is Origin.GAMES] or [games])
    if typical >= ENOUGH_GAMES and filled_share >= 1:
        return None
    needed = MARGIN * max(games, 1) * max(ENOUGH_GAMES / max(typical, 1), 1) / min(filled_share, 1)
    unit: int = 10 ** floor(log10(needed))
    return ceil(needed / unit) * unit
