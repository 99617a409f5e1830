"""Where an opponent scores under their level, by more than luck explains, or repeats an error."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import chess
import numpy as np

from explorer_local.notation.position import after
from explorer_local.tables.ratings import RatingModel, elo_expectation
from scoring.dossier.games import Played, Record, Visit, by_move, usual_way
from scoring.engine.evaluator import Evaluator
from scoring.engine.search import Eval, Search, winning_chance
from scoring.estimate import Estimate
from scoring.moves.soundness import loses_too_much, pawns_lost
from scoring.review.insights.interval import errors_needed
from scoring.review.insights.leak_fields import results_of
from scoring.review.insights.leaks import Form, Group
from scoring.review.insights.one_color import OWN_GAMES

ERROR_PAWNS = 1.0
"""An error loses more than this, and leaves them worse by half of it."""
REPEATS, CHECKED_MOVES = 2, 150
SCREENING_SHARE = 10
"""Their repeated moves are first searched with the nodes divided by this."""
CONFIRMATION_NODES = 1_000_000
"""A move is called an error only after a search of this many nodes. Shorter ones misjudge sharp main lines."""
MIN_STORED_NODES = 200_000
"""Without an engine, a stored search of fewer nodes is not used."""
SHOWN = 5


class Slump(NamedTuple):
    expected: float
    """What their ratings and their other games with the colour lead one to expect in these games."""
    gap: Estimate


class Error(NamedTuple):
    loss: float
    eval: Eval
    refutation: tuple[chess.Move, ...]
    position_games: int
    """How often they had the position before the move."""


@dataclass(frozen=True)
class Weakness:
    board: chess.Board
    """The position that goes badly for them. For an error, it is the one after the move."""
    games: list[Played]
    cost: float
    """The points that it has cost them, or should have."""
    slump: Slump | None = None
    error: Error | None = None


def weaknesses(record: Record, model: RatingModel, evaluator: Evaluator) -> list[Weakness]:
    """The costliest comes first."""
    return sorted([*_slumps(record, model), *_errors(record, evaluator)], key=lambda each: -each.cost)[:SHOWN]


def _slumps(record: Record, model: RatingModel) -> Iterator[Weakness]:
    """It is the test by which `insights` finds a player's own leaks, and allows for the number of positions tried."""
    numbers = {played: number for number, played in enumerate(record.games)}
    surpluses = [played.points - model.expected(record.color, _elo(played, record.color)) for played in record.games]
    by_games: dict[frozenset[int], Sequence[Visit]] = {}
    for visits in sorted(record.visits.values(), key=lambda visits: visits[0].ply):
        if OWN_GAMES <= len(visits) <= len(numbers) - OWN_GAMES:
            by_games.setdefault(frozenset(numbers[visit.played] for visit in visits), visits)
    if not by_games:
        return
    groups = [Group(games, 0, sum(surpluses[number] for number in games), 0.0) for games in by_games]
    form = Form(np.array(surpluses)[:, None], results_of([played.points for played in record.games]).variance)
    for leak in form.leaks(groups, errors_needed(len(groups))):
        worst = max(leak, key=lambda shortfall: shortfall.errors)
        games = [visit.played for visit in by_games[worst.group.games]]
        slump = Slump(sum(played.points for played in games) / len(games) - worst.gap.value, worst.gap)
        yield Weakness(usual_way(by_games[worst.group.games]), games, -worst.gap.value * len(games), slump=slump)


def _elo(played: Played, color: chess.Color) -> float:
    white, black = played.game.white_rating, played.game.black_rating
    if not (white and black):
        return 0.5
    return elo_expectation(white, black) if color == chess.WHITE else elo_expectation(black, white)


def _errors(record: Record, evaluator: Evaluator) -> Iterator[Weakness]:
    """A move counts if they played it twice, and also the last time that they had the position."""
    theirs = (visits for visits in record.visits.values() if visits[1:] and record.is_their_turn(visits[0]))
    repeated = [
        (visits, games)
        for visits in theirs
        for move, games in by_move(visits)
        if move == visits[-1].move and len(games) >= REPEATS
    ]
    repeated = sorted(repeated, key=lambda pair: -len(pair[1]))[:CHECKED_MOVES]
    suspects = [(after(usual_way(visits), visits[-1].move), len(visits), games) for visits, games in repeated]
    if evaluator.has_engine:
        rough = evaluator.narrow_searches(_around(suspects), max(1, evaluator.nodes // SCREENING_SHARE), 1)
        suspects = [
            each
            for each, *pair in zip(suspects, rough[::2], rough[1::2], strict=True)
            if _is_error(record.color, ERROR_PAWNS / 2, *pair)
        ]
    searches = evaluator.searches(_around(suspects))
    if evaluator.has_engine and evaluator.nodes < CONFIRMATION_NODES:
        pairs = zip(suspects, searches[::2], searches[1::2], strict=True)
        suspects = [suspect for suspect, *pair in pairs if _is_error(record.color, ERROR_PAWNS, *pair)]
        searches = evaluator.narrow_searches(_around(suspects), CONFIRMATION_NODES, 1)
    searches = [
        search if search and (search.nodes or CONFIRMATION_NODES) >= MIN_STORED_NODES else None for search in searches
    ]
    for (board, visits, games), before, then in zip(suspects, searches[::2], searches[1::2], strict=True):
        if before and then and before.best.first != board.peek() and _is_error(record.color, ERROR_PAWNS, before, then):
            best, left = before.best.eval, then.best.eval
            drop = winning_chance(best.pawns(record.color)) - winning_chance(left.pawns(record.color))
            line = tuple(map(chess.Move.from_uci, then.best.moves))
            yield Weakness(
                board, games, drop * len(games), error=Error(pawns_lost(best, left, record.color), left, line, visits)
            )


def _around(suspects: Sequence[tuple[chess.Board, int, list[Played]]]) -> list[chess.Board]:
    """The positions before and after each move."""
    boards = [board.copy() for board, _, _ in suspects for _ in range(2)]
    for board in boards[::2]:
        board.pop()
    return boards


def _is_error(color: chess.Color, pawns: float, before: Search | None, then: Search | None) -> bool:
    if not (before and then):
        return False
    return loses_too_much(before.best.eval, then.best.eval, color, pawns) and then.best.eval.pawns(color) < -pawns / 2
