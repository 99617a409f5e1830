"""The library: one person's repertoires and homework by name, and the edits that can be undone."""

import os
import secrets
import sqlite3
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec
import platformdirs
from msgspec.structs import replace

from etl.model.errors import InputError
from etl.model.notice import Remedy
from explorer_local.tables.names import folded, one_line
from scoring.library.database import encoded, transaction
from scoring.library.records import Before, Header, Position
from scoring.library.saved import Saved

FILE = "library.sqlite"
KEPT_EDITS = 100
MAX_NAME = 100
NAMED_ENTRIES = 10

_position = msgspec.json.Decoder(Position).decode


class Edit(NamedTuple):
    id: int
    description: str


class Revision(NamedTuple):
    """One change to an entry."""

    before: Saved
    after: Saved
    edit: Edit | None
    """None if it changed nothing."""


class Library:
    """Any number of programs may read and write one library at once."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        """Without a folder it is `$TABIYA_LIBRARY`, or else the user's data folder. The first write makes it."""
        self.folder = Path(folder or os.environ.get("TABIYA_LIBRARY") or platformdirs.user_data_dir("tabiya"))
        if self.folder.is_file():
            raise InputError(f"{self.folder} is a file, and a library is a folder.", Remedy.CHECK_LIBRARY)
        self._known: dict[str, tuple[str, Saved]] = {}

    @property
    def path(self) -> Path:
        return self.folder / FILE

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.path)

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.path, writes=True)

    def names(self, *, homework: bool = True) -> list[str]:
        """Lists the repertoires and the homework, the one that was changed last first."""
        with self.reading() as database:
            return _names(database, homework=homework)

    def read(self, name: str) -> Saved:
        """Names match in any letter case."""
        with self.reading() as database:
            return self._existing(database, name)

    def __contains__(self, name: str) -> bool:
        return folded(name) in map(folded, self.names())

    def check_free(self, name: str) -> None:
        """Fails now if `add` would later."""
        checked_name(name)
        if name in self:
            raise _taken(name)

    def free_name(self, wanted: str) -> str:
        """Gives the name, with a number if it is taken."""
        stem, taken = wanted[: MAX_NAME - 6], set(map(folded, self.names()))
        return next(name for n in count(1) if folded(name := f"{stem} ({n})" if n > 1 else stem) not in taken)

    def add(self, saved: Saved, course: str | None = None) -> Saved:
        """Stores a new entry, with the PGN that it was imported from. Newer homework replaces older."""
        with self.writing() as database:
            before = self._read(database, saved.name)
            if before and not (before.header.is_deleted or (before.is_homework and saved.is_homework)):
                raise _taken(before.name)
            if course is not None:
                database.execute("INSERT OR IGNORE INTO courses VALUES (?, ?)", (saved.header.course, course))
            replaced = self._write(database, before, saved)
            if before:
                _log(database, saved.name, "saved it anew", Before(before.header, replaced))
        return saved

    def change(self, name: str, edit: Callable[[Saved], tuple[Saved, str]], amends: int | None = None) -> Revision:
        """Applies a function that gives the new entry and words for the edit. No other writer runs meanwhile.

        `amends` is the id of an edit with which this one is undone, if nothing has come between. If that edit has been
        undone already, nothing is done.
        """
        self.read(name)  # A misspelt folder is not made.
        with self.writing() as database:
            before = self._existing(database, name)
            if amends and not database.execute("SELECT 1 FROM edits WHERE id = ?", (amends,)).fetchone():
                return Revision(before, before, None)
            after, description = edit(before)
            replaced = self._write(database, before, after)
            if not replaced and after.header == before.header:
                return Revision(before, after, None)
            if (last := _last_edit(database, name)) and last.id == amends:
                earlier = _take_edit(database, last)
                logged = _log(database, name, last.description, Before(earlier.header, replaced | earlier.positions))
            else:
                logged = _log(database, name, description, Before(before.header, replaced))
        return Revision(before, after, logged)

    def delete(self, name: str) -> None:
        """Takes an entry off the list. `undo` brings it back."""
        self.change(name, lambda saved: (Saved(replace(saved.header, is_deleted=True), saved.positions), "deleted it"))

    def undo(self, name: str) -> Revision:
        """Takes back the last edit. Answers in the drill are no edits, and stay."""
        if not self.last_edit(name):
            raise InputError(f"{self.read(name).name} has no edit to undo.")
        with self.writing() as database:
            if not ((edit := _last_edit(database, name)) and (now := self._read(database, name))):
                raise InputError(f"{name} has no edit to undo.")
            record = _take_edit(database, edit)
            positions = {key: each for key, each in {**now.positions, **record.positions}.items() if each}
            self._write(database, now, earlier := Saved(record.header, positions))
        return Revision(now, earlier, edit)

    def last_edit(self, name: str) -> Edit | None:
        with self.reading() as database:
            return _last_edit(database, name)

    def course(self, saved: Saved) -> str:
        """Gives the PGN that a repertoire was imported from, which is empty for one that was built."""
        with self.reading() as database:
            rows = database.execute("SELECT pgn FROM courses WHERE digest = ?", (saved.header.course,))
            return "".join(pgn for (pgn,) in rows)

    def _existing(self, database: sqlite3.Connection, name: str) -> Saved:
        if (saved := self._read(database, name)) and not saved.header.is_deleted:
            return saved
        lacking = f"The library has nothing called {name[:MAX_NAME]!r}."
        if names := _names(database):
            more = " and more" if names[NAMED_ENTRIES:] else ""
            raise InputError(f"{lacking} It has {'; '.join(names[:NAMED_ENTRIES])}{more}.")
        raise InputError(f"{lacking} It is empty.", Remedy.FILL_LIBRARY)

    def _read(self, database: sqlite3.Connection, name: str) -> Saved | None:
        entry = folded(name)
        if not (row := database.execute("SELECT revision, header FROM entries WHERE id = ?", (entry,)).fetchone()):
            return None
        if not (known := self._known.get(entry)) or known[0] != row[0]:
            rows = database.execute("SELECT key, record FROM positions WHERE entry = ?", (entry,))
            positions = {int(key): _position(record) for key, record in rows}
            known = self._known[entry] = row[0], Saved(msgspec.json.decode(row[1], type=Header), positions)
        return known[1]

    def _write(self, database: sqlite3.Connection, before: Saved | None, after: Saved) -> dict[int, Position | None]:
        """Writes the positions that differ, and returns what they were."""
        entry, revision = folded(after.name), secrets.token_hex(8)
        old, new = before.positions if before else {}, after.positions
        changed = [key for key in old.keys() | new.keys() if old.get(key) != new.get(key)]
        database.executemany(
            "DELETE FROM positions WHERE entry = ? AND key = ?", ((entry, str(key)) for key in changed if key in old)
        )
        database.executemany(
            "INSERT INTO positions VALUES (?, ?, ?)",
            ((entry, str(key), encoded(new[key])) for key in changed if key in new),
        )
        database.execute(
            "INSERT INTO entries VALUES (?1, ?2, ?3, NULL, ?4) "
            "ON CONFLICT (id) DO UPDATE SET revision = ?2, changed = ?3, header = ?4",
            (entry, revision, time.time(), encoded(after.header)),
        )
        self._known[entry] = revision, after
        return {key: old.get(key) for key in changed}


def checked_name(name: str) -> str:
    """Gives a name as it is stored, on one line."""
    tidy = one_line(name)
    if not (0 < len(tidy) <= MAX_NAME and tidy.isprintable() and folded(tidy).strip()):
        raise InputError(f"A name must have 1 to {MAX_NAME} characters, all of which can be printed.")
    return tidy


def _taken(name: str) -> InputError:
    return InputError(f"The library has {name!r} already.", Remedy.REPLACE_IN_LIBRARY)


def _names(database: sqlite3.Connection, *, homework: bool = True) -> list[str]:
    rows = database.execute(
        "SELECT json_extract(header, '$.name') FROM entries "
        "WHERE json_extract(header, '$.is_deleted') IS NOT 1 AND (? OR json_extract(header, '$.side') IS NOT NULL) "
        "ORDER BY changed DESC",
        (homework,),
    )
    return [name for (name,) in rows]


def _last_edit(database: sqlite3.Connection, name: str) -> Edit | None:
    rows = database.execute("SELECT id, description FROM edits WHERE entry = ? ORDER BY id DESC", (folded(name),))
    return next(map(Edit._make, rows), None)


def _take_edit(database: sqlite3.Connection, edit: Edit) -> Before:
    [(record,)] = database.execute("SELECT record FROM edits WHERE id = ?", (edit.id,))
    database.execute("DELETE FROM edits WHERE id = ?", (edit.id,))
    return msgspec.json.decode(record, type=Before)


def _log(database: sqlite3.Connection, name: str, description: str, record: Before) -> Edit:
    entry = folded(name)
    added = database.execute("INSERT INTO edits VALUES (NULL, ?, ?, ?)", (entry, description, encoded(record)))
    database.execute(
        "DELETE FROM edits WHERE id IN (SELECT id FROM edits WHERE entry = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        (entry, KEPT_EDITS),
    )
    return Edit(added.lastrowid or 0, description)
