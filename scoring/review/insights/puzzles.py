"""Makes a puzzle of each position in which a player went badly wrong."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict, get_args
from unicodedata import normalize

import chess

from etl.model.errors import InputError
from explorer_local.tables.names import folded, suggestion
from scoring.engine.search import EvalFields, eval_fields
from scoring.review.document import Graded
from scoring.review.insights.selection import Selection
from scoring.review.record import Move, Review
from scoring.review.rules.lichess import win_chance
from scoring.review.rules.phase import PHASES
from scoring.review.rules.swing import ERRORS, Model

ECO_START = re.compile(r"[a-e]\d{0,2}")


class PuzzleFields(Graded, EvalFields):
    fen: str
    side: str
    played: str
    played_uci: str
    solution: str | None
    solution_uci: str
    line: list[str]
    eval_after: float | None
    mate_after: int | None
    cpl: int | None
    models: list[Model]
    phase: str
    times: int
    game: str
    ply: int
    white: str | None
    black: str | None
    date: str | None
    url: str | None
    synthetic: bool


class PuzzleSet(TypedDict):
    player: str
    games: int
    unsolved: int
    puzzles: list[PuzzleFields]


@dataclass(frozen=True)
class Puzzle:
    review: Review
    move: Move
    """This is the latest of the player's errors in the position that has a known solution."""
    times: int

    @cached_property
    def board(self) -> chess.Board:
        return self.review.board(self.move.ply)

    @cached_property
    def line(self) -> list[str]:
        return self.move.line.san(self.board)

    @property
    def grade(self) -> str:
        return str(_harsher_grade(self.move))

    @property
    def cost(self) -> float:
        """The winning chances that the position has cost, in all the games in which it went wrong."""
        before, after, side = self.move.before, self.move.after, self.move.side == "white"
        return self.times * (win_chance(before, side) - win_chance(after, side)) if before and after else 0.0

    @property
    def models(self) -> list[Model]:
        """Names the models that give the move its grade. Another one is milder."""
        return [model for model in get_args(Model) if self.move.verdict(model).grade == self.grade]

    def to_json(self) -> PuzzleFields:
        review, move, after = self.review, self.move, eval_fields(self.move.after)
        return {
            "fen": self.board.fen(),
            "side": move.side,
            **eval_fields(move.before),
            "played": move.san,
            "played_uci": move.uci,
            "solution": move.best,
            "solution_uci": move.line.moves[0],
            "line": self.line,
            "eval_after": after["eval"],
            "mate_after": after["mate"],
            "cpl": move.cpl,
            "class": self.grade,
            "models": self.models,
            "phase": move.phase,
            "times": self.times,
            "game": review.game,
            "ply": move.ply,
            "white": review.white,
            "black": review.black,
            "date": review.date,
            "url": review.url,
            "synthetic": review.is_synthetic,
        }


@dataclass(frozen=True)
class Puzzles:
    player: str
    games: int
    puzzles: list[Puzzle]
    """Those that went wrong most often come first, and among them the newest. Of the best few, the best does."""
    unsolved: int
    """This many positions are left out, because no better move is known."""

    def to_json(self) -> PuzzleSet:
        puzzles = [puzzle.to_json() for puzzle in self.puzzles]
        return {"player": self.player, "games": self.games, "unsolved": self.unsolved, "puzzles": puzzles}


@dataclass(frozen=True)
class Wanted:
    """Which errors make puzzles. Blunders always do."""

    mistakes: bool = False
    phase: str | None = None
    opening: str | None = None
    """A part of the opening's name, or the start of its ECO code."""
    best: int | None = None

    def __post_init__(self) -> None:
        if self.phase and self.phase.title() not in PHASES:
            raise InputError(f"The phase {self.phase!r} is not one of {', '.join(PHASES).lower()}.")
        if self.best is not None and self.best < 1:
            raise InputError(f"The best {self.best} puzzles are none.")

    def takes_game(self, review: Review) -> bool:
        words = _plain(self.opening or "")
        if ECO_START.fullmatch(words):
            return (review.eco or "").lower().startswith(words)
        return words in _plain(review.opening or "")

    def takes_move(self, move: Move) -> bool:
        grades = ("Blunder", "Mistake") if self.mistakes else ("Blunder",)
        return _harsher_grade(move) in grades and (not self.phase or move.phase == self.phase.title())


def find_puzzles(selection: Selection, wanted: Wanted) -> Puzzles:
    """Finds the moves that either model calls a blunder, or a mistake too if those are wanted."""
    games = [(review, side) for review, side in reversed(selection.games) if wanted.takes_game(review)]
    if not games:
        played = Counter(review.opening.split(":")[0] for review, _ in selection.games if review.opening)
        raise InputError(f"No reviewed game has the opening {wanted.opening!r}. {suggestion(played)}")
    by_position = defaultdict(list)
    for review, side in games:
        for move in review.moves:
            if move.side == side and wanted.takes_move(move) and not _allows_repetition(review, move):
                by_position[move.key].append((review, move))
    found = []
    for errors in by_position.values():
        if solved := [(review, move) for review, move in errors if move.best]:
            found.append(Puzzle(*solved[0], len(errors)))
    found.sort(key=lambda puzzle: -puzzle.times)
    shown = _best_first(found)[: wanted.best] if wanted.best else found
    return Puzzles(selection.player, len(games), shown, len(by_position) - len(found))


def _best_first(puzzles: list[Puzzle]) -> list[Puzzle]:
    """The costliest come first. One game's errors are often alike, so each gives one before any gives two."""
    taken, rounds = Counter[str](), list[tuple[int, Puzzle]]()
    for puzzle in sorted(puzzles, key=lambda puzzle: -puzzle.cost):
        rounds.append((taken[puzzle.review.game], puzzle))
        taken[puzzle.review.game] += 1
    return [puzzle for _, puzzle in sorted(rounds, key=lambda pair: pair[0])]


def _plain(name: str) -> str:
    """An opening's name without what people spell in several ways."""
    letters = (letter for letter in normalize("NFKD", folded(name)) if letter.isalnum())
    return "".join(letters).replace("defence", "defense")


def _harsher_grade(move: Move) -> str | None:
    return next((grade for grade in reversed(ERRORS) if grade in (move.grade, move.lichess_grade)), None)


def _allows_repetition(review: Review, move: Move) -> bool:
    """Whether `move` is an error because of the game's earlier positions, which a puzzle does not show."""
    return move.cp_after == 0 and review.board(move.ply + 1).can_claim_threefold_repetition()
