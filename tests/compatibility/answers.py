"""What a stored dataset and its files answer. These are facts that no later release may change, and no sentences."""

import json
import sqlite3
import zipfile
from contextlib import closing
from tempfile import TemporaryDirectory

import duckdb

from explorer_local import Explorer
from scoring import review
from tests.compatibility.invented import PAWN_ENDING
from tests.compatibility.surface.example import ENGINE

EXPLORED = {
    "the start": (),
    "1. e4": ("--moves", "1. e4"),
    "the dump's evals": ("--moves", "1. c4 e5"),
    "a set-up position": ("--fen", PAWN_ENDING),
    "no ratings": ("--moves", "1. g3"),
    "speed and rating": ("--moves", "1. e4", "--speeds", "blitz", "--ratings", 1800),
    "February": ("--moves", "1. d4", "--since", "2024-02"),
    "Student as Black": ("--moves", "1. e4", "--player", "Student", "--color", "black"),
    "Student as White": ("--player", "Student", "--color", "white"),
}
EVALUATED = {"searched": "1. e4", "imported": "1. Nf3", "imported mate": "1. f3 e5 2. g4", "dump": "1. c4"}
WHOLE_REVIEWS = 5
PUZZLES = ("puzzles", "--player", "Student", "--mistakes")
REPERTOIRE = ("repertoire", "--side", "black", "--moves", "1. e4", *ENGINE)
BACKTEST_FACTS = ("games", "coverage", "coverage_by_move", "unknown", "overlap", "gaps", "starts", "conflicts")


def explored(bench):
    """A player's tree also has their reviewed games, so their indexed ones are asked of a copy without reviews."""
    with TemporaryDirectory() as folder:
        bench.run("dataset", "export", copy := f"{folder}/copy")
        return {
            name: bench.json("explore", *arguments, "--dataset", copy if "--player" in arguments else bench.root)
            for name, arguments in EXPLORED.items()
        }


def evals(bench):
    return {name: bench.json("evals", "show", "--moves", moves) for name, moves in EVALUATED.items()}


def reviews(bench):
    """Gives every game's result and accuracy, and the moves of the oldest few by both models."""
    explorer = Explorer(bench.root)
    games = review.player_games(explorer, "Student")
    whole = {
        f"{game['game']} by {model}": _without(review.reviewed_game(explorer, game["game"], model=model), "book")
        for game in games[-WHOLE_REVIEWS:]
        for model in ("chessmetrics", "lichess")
    }
    summaries = [_only(game, "game", "color", "points", "accuracy") for game in games]
    return {"players": review.reviewed_players(explorer), "games": summaries, **whole}


def puzzles(bench):
    """Takes Mistakes too, and leaves out the class, so that the line between the two may move."""
    found = bench.json(*PUZZLES)
    return found | {"puzzles": [_without(puzzle, "class") for puzzle in found["puzzles"]]}


def sql(bench):
    queries = {
        "games": "SELECT result, count(*), count(id), count(fen) FROM '{}' GROUP BY ALL ORDER BY ALL",
        "positions": "SELECT count(DISTINCT key), sum(white), sum(draws), sum(black), sum(expected_sum) FROM '{}'",
        "evals": "SELECT source, count(DISTINCT key) FROM '{}' GROUP BY ALL ORDER BY ALL",
        "reviews": "SELECT count(DISTINCT game), sum(len(moves)) FROM '{}'",
    }
    return {
        table: list(map(list, duckdb.sql(query.format(bench.root / table / "**/*.parquet")).fetchall()))
        for table, query in queries.items()
    }


QUESTIONS = {"explored": explored, "evals": evals, "reviews": reviews, "puzzles": puzzles, "sql": sql}
"""Their answers stay the same when the dataset is compacted or exported."""


def backtested(bench, pgn):
    return _only(bench.json("backtest", pgn, "--side", "black"), *BACKTEST_FACTS)


def deck_command(release):
    """Pins the moves, and stops while every position has many games, so that any builder reaches the same ones."""
    return *REPERTOIRE, "--depth", 4, "--pin", release / "tree.pgn"


def identities(deck, scratch):
    """Reads from an .apkg what Anki knows its deck, its note type and its cards by."""
    with zipfile.ZipFile(deck) as package:
        collection = package.extract("collection.anki2", scratch)
    with closing(sqlite3.connect(collection)) as database:
        decks, models = map(json.loads, database.execute("SELECT decks, models FROM col").fetchone())
        cards = database.execute("SELECT guid, ord, mid, did FROM cards JOIN notes ON nid = notes.id").fetchall()
    fields = {int(model): tuple(field["name"] for field in models[model]["flds"]) for model in models}
    return {(guid, template, model, fields[model], at, decks[str(at)]["name"]) for guid, template, model, at in cards}


def _only(document, *names):
    return {name: document[name] for name in names}


def _without(document, name):
    return {key: value for key, value in document.items() if key != name}
