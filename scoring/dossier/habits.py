"""What an opponent has played lately, in the positions that they meet most."""

from collections.abc import Iterator
from typing import NamedTuple

import chess

from explorer_local import Opening
from explorer_local.notation.openings import Openings
from explorer_local.notation.position import after
from scoring.dossier.games import Played, Record, by_move, usual_way

LATELY = 50
"""Their last so many games with a colour count as lately."""
POSITIONS, MOVES = 9, 3


class Choice(NamedTuple):
    move: chess.Move
    opening: Opening | None
    games: list[Played]
    """These are the late ones."""
    earlier: int


class Habit(NamedTuple):
    board: chess.Board
    games: int
    earlier: int
    choices: list[Choice]


def habits(record: Record, openings: Openings) -> list[Habit]:
    """The positions come in the order of a tree, the commonest line first."""
    late = set(record.games[-LATELY:])
    theirs = ([visit for visit in visits if visit.played in late] for visits in record.visits.values())
    repeated = [
        visits for visits in theirs if visits and record.is_their_turn(visits[0]) and (visits[1:] or visits[0].ply < 2)
    ]
    found = []
    for visits in sorted(repeated, key=lambda visits: (-len(visits), visits[0].ply))[:POSITIONS]:
        board = usual_way(visits)
        earlier = [visit.move for visit in record.at(board) if visit.played not in late]
        choices = [
            Choice(move, openings.at(after(board, move)), games, earlier.count(move))
            for move, games in by_move(visits)[:MOVES]
        ]
        found.append(Habit(board, len(visits), len(earlier), choices))
    return sorted(found, key=lambda habit: list(_place_in_tree(record, late, habit.board)))


def _place_in_tree(record: Record, late: set[Played], board: chess.Board) -> Iterator[tuple[int, str]]:
    walker = chess.Board()
    for move in board.move_stack:
        yield -sum(visit.move == move and visit.played in late for visit in record.at(walker)), move.uci()
        walker.push(move)
