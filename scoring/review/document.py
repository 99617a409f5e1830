"""Gives a reviewed game as plain dicts that are ready for JSON."""

from collections.abc import Callable
from typing import TypedDict

import chess

from scoring.engine.search import EvalFields, eval_fields
from scoring.review.record import FOLLOW_UP_MOVES, TRANSITION_MOVES, Departure, Move, Review
from scoring.review.rules.lichess import win_chance
from scoring.review.rules.swing import Model

Graded = TypedDict("Graded", {"class": str | None})


class BySide[T](TypedDict):
    white: T
    black: T


class Player(TypedDict):
    name: str | None
    rating: int | None


class BookExit(TypedDict):
    ply: int
    by: str | None


class RepertoireExit(TypedDict):
    ply: int | None
    by: str | None
    expected: str | None


class GameSummary(TypedDict):
    game: str
    url: str | None
    white: Player
    black: Player
    date: str | None
    speed: str | None
    result: str
    ending: str
    eco: str | None
    opening: str | None
    fen: str | None
    plies: int
    synthetic: bool
    nodes: int | None
    book: str | None
    book_exit: BookExit | None
    repertoire: BySide[RepertoireExit | None]
    accuracy: BySide[float | None]
    follow_up: BySide[float | None]
    transition: BySide[float | None]


class ListedGame(GameSummary):
    """This is a game in one player's list, with that player's colour and points."""

    color: str
    points: float | None


class JudgedMove(Graded, EvalFields):
    ply: int
    side: str
    san: str
    uci: str
    cpl: int | None
    accuracy: float | None
    phase: str
    book: bool | None
    win_chance: float | None
    best: str | None
    clock: float | None


class ReplayedMove(JudgedMove):
    best_line: list[str]
    fen: str
    """This is the position after the move."""


class ReplayedGame(GameSummary):
    moves: list[ReplayedMove]


def game_summary(review: Review, model: Model) -> GameSummary:
    return {
        "game": review.game,
        "url": review.url,
        "white": {"name": review.white, "rating": review.white_rating},
        "black": {"name": review.black, "rating": review.black_rating},
        "date": review.date,
        "speed": review.speed,
        "result": review.result,
        "ending": review.ending,
        "eco": review.eco,
        "opening": review.opening,
        "fen": review.fen,
        "plies": len(review.moves),
        "synthetic": review.is_synthetic,
        "nodes": review.nodes,
        "book": review.book,
        "book_exit": {"ply": review.exit_ply, "by": review.exit_by} if review.exit_ply else None,
        "repertoire": _by_side(lambda side: _repertoire_exit(review.departure(side))),
        "accuracy": _by_side(lambda side: review.accuracy(side, model)),
        "follow_up": _by_side(lambda side: review.after_book(side, model, FOLLOW_UP_MOVES)),
        "transition": _by_side(lambda side: review.after_book(side, model, TRANSITION_MOVES)),
    }


def judged_move(review: Review, move: Move, model: Model) -> JudgedMove:
    accuracy, grade = move.verdict(model)
    after = move.after
    is_book = not review.exit_ply or move.ply < review.exit_ply
    return {
        "ply": move.ply,
        "side": move.side,
        "san": move.san,
        "uci": move.uci,
        "cpl": move.cpl,
        "accuracy": accuracy,
        "class": grade,
        "phase": move.phase,
        "book": None if review.book is None else is_book,
        **eval_fields(after),
        "win_chance": win_chance(after, chess.WHITE) / 100 if after else None,
        "best": move.best,
        "clock": move.clock,
    }


def replayed_game(review: Review, model: Model) -> ReplayedGame:
    """Plays the game through, to give each move its best line in SAN and the position after it."""
    board = review.board()
    moves: list[ReplayedMove] = []
    for move in review.moves:
        best_line = move.line.san(board)
        board.push_uci(move.uci)
        moves.append({**judged_move(review, move, model), "best_line": best_line, "fen": board.fen()})
    return {**game_summary(review, model), "moves": moves}


def _by_side[T](value_of: Callable[[str], T]) -> BySide[T]:
    return {"white": value_of("white"), "black": value_of("black")}


def _repertoire_exit(left: Departure | None) -> RepertoireExit | None:
    return {"ply": left.ply, "by": left.by, "expected": left.expected} if left else None
