"""Puzzles as homework in a library, where the drill schedules them as it does a repertoire's moves."""

from etl.model.errors import InputError
from scoring.library.records import Exercise, Header, Place
from scoring.library.saved import Saved
from scoring.library.store import Library, checked_name
from scoring.review.export.puzzles import explanation, solution_of
from scoring.review.insights.puzzles import Puzzle, Puzzles


def save_homework(library: Library, name: str, found: Puzzles) -> Saved:
    """It replaces earlier homework of that name. A puzzle that both have keeps its card."""
    if not found.puzzles:
        raise InputError("These games hold no puzzles to keep.")
    exercises = tuple(map(_exercise, found.puzzles))
    synthetic = any(puzzle.review.is_synthetic for puzzle in found.puzzles)
    return library.add(Saved(Header(checked_name(name), exercises=exercises, synthetic=synthetic), {}))


def _exercise(puzzle: Puzzle) -> Exercise:
    review, move = puzzle.review, puzzle.move
    game = ", ".join(filter(None, [review.title, review.date]))
    words = f"{puzzle.board.variation_san(solution_of(puzzle))}. {explanation(puzzle)} From {game}."
    return Exercise(move.key, Place.of(puzzle.board.copy(stack=1)), move.line.moves[0], move.uci, words)
