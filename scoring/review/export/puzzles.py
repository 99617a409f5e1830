"""Writes puzzles as PGN, CSV, JSON or an Anki deck."""

import csv
import io
import re

import chess

from etl.model.words import count
from explorer_local.notation.writing import braced, date_tag, tag_line
from scoring.output.files import FORMULA_START, json_bytes
from scoring.output.synthetic import SYNTHETIC_PUZZLE
from scoring.review.export.blunders import by_models
from scoring.review.insights.puzzles import Puzzle, Puzzles

EXTENSIONS = (".pgn", ".csv", ".json", ".apkg")
COLUMNS = (
    *("fen", "side", "eval", "mate", "played", "solution", "line", "eval_after", "mate_after", "cpl", "class"),
    *("phase", "times", "white", "black", "date", "ply", "url", "synthetic", "models"),
)


def encode(found: Puzzles, extension: str) -> bytes:
    match extension:
        case ".pgn":
            return "".join(_pgn(found, *each) for each in enumerate(found.puzzles, 1)).encode()
        case ".csv":
            return _csv(found).encode()
        case ".apkg":
            return _deck(found)
    return json_bytes(found.to_json())


def explanation(puzzle: Puzzle) -> str:
    move, played = puzzle.move, puzzle.review.numbered(puzzle.move.ply)
    again = f" This position went wrong {puzzle.times} times." if puzzle.times > 1 else ""
    grade = f"{puzzle.grade.lower()} {by_models(puzzle.models)}"
    return f"The game had {played}, a {grade} ({move.before} to {move.after}).{again}"


def solution_of(puzzle: Puzzle) -> list[chess.Move]:
    return list(map(chess.Move.from_uci, puzzle.move.line.moves))


def _pgn(found: Puzzles, number: int, puzzle: Puzzle) -> str:
    review, (first, *rest) = puzzle.review, solution_of(puzzle)
    board = puzzle.board.copy(stack=False)
    tags = {
        "Event": f"Puzzle {number} of {found.player}",
        "Site": review.url or "?",
        "Date": date_tag(review.date),
        "Round": str(number),
        "White": review.white or "?",
        "Black": review.black or "?",
        "Result": "*",
        "SetUp": "1",
        "FEN": board.fen(),
        "Orientation": puzzle.move.side,
        "Annotator": "Tabiya",
    } | ({"Synthetic": "true"} if review.is_synthetic else {})
    opening = [
        braced(f"{puzzle.move.side.title()} to move."),
        board.variation_san([first]),
        braced(explanation(puzzle)),
    ]
    board.push(first)
    movetext = " ".join(filter(None, [*opening, board.variation_san(rest), "*"]))
    return "".join(tag_line(*tag) for tag in tags.items()) + f"\n{movetext}\n\n"


def _csv(found: Puzzles) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, extrasaction="ignore")
    writer.writeheader()
    for row in (puzzle.to_json() for puzzle in found.puzzles):
        names = {"white": _as_text(row["white"]), "black": _as_text(row["black"])}
        writer.writerow({**row, **names, "line": " ".join(row["line"]), "models": " ".join(row["models"])})
    return text.getvalue()


def _as_text(name: str | None) -> str:
    """Keeps a spreadsheet from reading the name as a formula."""
    return re.sub(FORMULA_START, r"'\1", name or "")


def _deck(found: Puzzles) -> bytes:
    from scoring.output.deck import Card, anki_deck  # It needs an extra, which the other formats do not.

    cards = (
        Card(
            puzzle.board,
            solution_of(puzzle)[0],
            f"{puzzle.move.side.title()} to move. {', '.join(filter(None, [puzzle.review.title, puzzle.review.date]))}",
            f"{puzzle.board.variation_san(solution_of(puzzle))}. {explanation(puzzle)}",
            SYNTHETIC_PUZZLE if puzzle.review.is_synthetic else None,
        )
        for puzzle in found.puzzles
    )
    about = f"From {count(found.games, 'reviewed game')}."
    return anki_deck(f"Puzzles of {found.player}", about, "tabiya puzzle", cards)
