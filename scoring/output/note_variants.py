"""Gives decks that teach different moves in one position an Anki note each.

A note's id is made from its position and a variant number. The first deck to have a position takes variant 0, so a
rebuilt deck keeps its progress. Another deck shares that note only while it teaches the same move.
A deck is a rebuild of an earlier one if it has the same title, and the same file name or first card.
"""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from itertools import chain, count

from platformdirs import user_data_path

BUSY_SECONDS = 30


def assign_variants(title: str, file_name: str, moves: Mapping[str, str]) -> dict[str, int]:
    """Return and record the variant of each position in `moves`, which maps a deck's positions to its moves."""
    path = user_data_path("tabiya", ensure_exists=True) / "anki-notes.sqlite"
    with closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as database, database:
        database.execute("BEGIN IMMEDIATE")
        database.execute(
            "CREATE TABLE IF NOT EXISTS notes (position TEXT, deck INTEGER, move TEXT, variant INTEGER, "
            "PRIMARY KEY (position, deck)) WITHOUT ROWID"
        )
        deck, variants = _register_deck(database, title, file_name, str(next(iter(moves.items()), ""))), {}
        for position, move in moves.items():
            rows = database.execute("SELECT deck, move, variant FROM notes WHERE position = ?", (position,)).fetchall()
            variants[position] = variant = _choose_variant(deck, move, rows)
            database.execute("INSERT OR REPLACE INTO notes VALUES (?, ?, ?, ?)", (position, deck, move, variant))
    return variants


def _register_deck(database: sqlite3.Connection, title: str, file_name: str, first_card: str) -> int:
    """Return the id of the deck that this one rebuilds, or a new id."""
    database.execute("CREATE TABLE IF NOT EXISTS decks (id INTEGER PRIMARY KEY, title, file_name, first_card)")
    values = {"title": title, "file_name": file_name, "first_card": first_card}
    (deck,) = database.execute(
        "SELECT id FROM decks WHERE title = :title AND (file_name = :file_name OR first_card = :first_card) "
        "ORDER BY file_name = :file_name DESC",
        values,
    ).fetchone() or (None,)
    statement = "INSERT OR REPLACE INTO decks VALUES (:id, :title, :file_name, :first_card)"
    return database.execute(statement, values | {"id": deck}).lastrowid or 0


def _choose_variant(deck: int, move: str, rows: list[tuple[int, str, int]]) -> int:
    """Prefer the deck's own variant, then that of another deck with the same move, then the lowest unused one."""
    blocked = {variant for other_deck, other_move, variant in rows if other_deck != deck and other_move != move}
    own = [variant for other_deck, _, variant in rows if other_deck == deck]
    shared = [variant for _, other_move, variant in rows if other_move == move]
    return next(variant for variant in chain(own, shared, count()) if variant not in blocked)
