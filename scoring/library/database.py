"""The library's SQLite file. Each change is one transaction, which is on the disk before the call returns."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from etl.model.any_path import path_exists
from etl.model.errors import InputError, TabiyaError
from etl.model.notice import Remedy

FORMAT = 1
APPLICATION = int.from_bytes(b"Tbya")
BUSY_SECONDS = 30
TABLES = (
    "entries (id TEXT PRIMARY KEY, revision TEXT, changed REAL, daily INTEGER, header TEXT)",
    "positions (entry TEXT, key TEXT, record TEXT, PRIMARY KEY (entry, key)) WITHOUT ROWID",
    "edits (id INTEGER PRIMARY KEY AUTOINCREMENT, entry TEXT, description TEXT, record TEXT)",
    "courses (digest TEXT PRIMARY KEY, pgn TEXT)",
    "cards (entry TEXT, key TEXT, uci TEXT, record TEXT, PRIMARY KEY (entry, key, uci)) WITHOUT ROWID",
    "departures (entry TEXT, game TEXT, record TEXT, PRIMARY KEY (entry, game)) WITHOUT ROWID",
)
"""A key is written in decimal, since SQLite's integers are signed. Each record is JSON."""


@contextmanager
def transaction(path: Path, *, writes: bool = False) -> Iterator[sqlite3.Connection]:
    """Writers take turns, and each sees what the one before wrote. Reading a library that is not there makes none."""
    if writes:
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        place = path if writes or path_exists(path) else ":memory:"
        with closing(sqlite3.connect(place, timeout=BUSY_SECONDS, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            _check_format(database, path, writes=writes)
            yield database
            database.execute("COMMIT")
    except sqlite3.OperationalError as error:
        raise TabiyaError(f"The library {path} cannot be used: {error}. Nothing in it was changed.") from None
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        raise TabiyaError(f"{path} is damaged, or is no library: {error}.", Remedy.CHECK_LIBRARY) from None


def encoded(record: object) -> str:
    return msgspec.json.encode(record).decode()


def _check_format(database: sqlite3.Connection, path: Path, *, writes: bool) -> None:
    [(application, version, tables)] = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    )
    if not tables:
        for table in TABLES:
            database.execute(f"CREATE {'' if writes else 'TEMP'} TABLE {table}")
        if writes:
            database.execute(f"PRAGMA application_id = {APPLICATION}")
            database.execute(f"PRAGMA user_version = {FORMAT}")
    elif application != APPLICATION:
        raise InputError(f"{path} is another program's database.", Remedy.CHECK_LIBRARY)
    elif version > FORMAT:
        raise InputError(f"{path} has format {version}, and this Tabiya reads up to {FORMAT}. Upgrade Tabiya.")
