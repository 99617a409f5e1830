"""Where an opponent's own moves lead when they meet a repertoire."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import chess

from etl.model.position_key import position_key
from explorer_local.notation.position import after
from scoring.dossier.games import Played, Record, by_move
from scoring.repertoire.graph import Graph
from scoring.repertoire.replies import LATEST_GAMES

SHOWN, LEAST_CHANCE = 8, 0.02

Ending = Literal["gap", "new to them", "line ends"]


class Meeting(NamedTuple):
    board: chess.Board
    chance: float
    """How likely they are to come here, by their latest games in each position on the way."""
    ending: Ending
    """In a gap, they have just played a move that the repertoire lacks."""
    games: list[Played]
    """The games in which they played their last move of the line."""


def meetings(record: Record, repertoire: Graph) -> list[Meeting]:
    """The likeliest comes first. A position that they reach in several ways is shown by the likeliest."""
    found = list[Meeting]()
    for start in repertoire.starts:
        chance, games, board = 1.0, list[Played](), chess.Board()
        for move in start.board.move_stack if start.board.root() == board else ():
            if board.turn == record.color:
                share, games = next(((s, g) for played, s, g in _replies(record, board) if played == move), (0.0, []))
                chance *= share
            board.push(move)
        if chance:
            found += _onward(record, repertoire, start.board, chance, games)
    by_position: dict[int, Meeting] = {}
    for meeting in sorted(found, key=lambda meeting: -meeting.chance):
        if (usual := by_position.setdefault(key := position_key(meeting.board), meeting)) is not meeting:
            by_position[key] = usual._replace(chance=usual.chance + meeting.chance)
    return sorted(by_position.values(), key=lambda meeting: -meeting.chance)[:SHOWN]


def _replies(record: Record, board: chess.Board) -> list[tuple[chess.Move, float, list[Played]]]:
    visits = record.at(board)[-LATEST_GAMES:]
    return [(move, len(games) / len(visits), games) for move, games in by_move(visits)]


def _onward(
    record: Record, repertoire: Graph, board: chess.Board, chance: float, games: list[Played]
) -> Iterator[Meeting]:
    node = repertoire.find(board)
    if chance < LEAST_CHANCE:
        return
    if board.turn != record.color:
        if node and node.steps and not board.is_repetition(2):
            yield from _onward(record, repertoire, after(board, node.steps[0].move), chance, games)
        else:
            yield Meeting(board, chance, "line ends" if node and node.steps else "gap", games)
    elif not (replies := _replies(record, board)):
        if games:
            yield Meeting(board, chance, "new to them", games)
    elif not (node and node.prepared):
        yield Meeting(board, chance, "line ends", games or [visit.played for visit in record.at(board)])
    else:
        for move, share, theirs in replies:
            yield from _onward(record, repertoire, after(board, move), chance * share, theirs)
