"""The library's file: names, deletion, other writers, and being killed."""

import random
import shlex
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from explorer_local.notation.position import parse_position
from scoring.library import Library, store, write_note
from scoring.library.memory import Memory

pytestmark = pytest.mark.heavy

WRITER = """
import datetime, sys
from explorer_local.notation.position import parse_position
from scoring.library import Library, write_note
from scoring.library.memory import Memory

library, moves, first, last = Library(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:])
for number in range(first, last):
    write_note(library, "Black", parse_position(moves=moves), str(number))
    Memory(library, "Black").answer((number, "e7e5"), datetime.datetime.now(datetime.UTC), is_right=True)
    print(number, flush=True)
"""


def writer(club, moves, first, last):
    command = [sys.executable, "-c", WRITER, club.library, moves, str(first), str(last)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def answers(club):
    return {key for key, _ in Memory(Library(club.library), "Black").cards()}


def test_a_killed_writer_loses_no_finished_edit_or_answer(club):
    rng, cut_short = random.Random(1), 0
    for first in range(0, 8_000_000, 1_000_000):
        with writer(club, "e4 e5", first, first + 1_000_000) as process:
            finished = [process.stdout.readline()]
            time.sleep(rng.uniform(0, 0.03))
            while first % 2_000_000 and not (club.library / "library.sqlite-journal").exists():
                pass
            process.kill()
            last = int([*finished, *process.stdout][-1])
        cut_short += (club.library / "library.sqlite-journal").exists()
        assert int(club.at("e4 e5")["note"]) in (last, last + 1)
        assert set(range(first, last + 1)) <= answers(club)
    assert cut_short
    with closing(sqlite3.connect(club.library / "library.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_two_writers_lose_nothing_of_each_others(club):
    with writer(club, "e4 e5 Nf3", 0, 40) as one, writer(club, "e4 e5 Nc3", 100, 140) as other:
        assert (one.wait(), other.wait()) == (0, 0)
    assert (club.at("e4 e5 Nf3")["note"], club.at("e4 e5 Nc3")["note"]) == ("39", "139")
    assert answers(club) == {*range(40), *range(100, 140)}


def test_only_the_latest_edits_are_kept_for_undo(club, monkeypatch):
    monkeypatch.setattr(store, "KEPT_EDITS", 2)
    for text in "abc":
        write_note(Library(club.library), "Black", parse_position(moves="e4 e5"), text)
    for status in 0, 0, 2:
        club.run("library", "undo", "Black", status=status)
    assert club.at("e4 e5")["note"] == "a"


def test_a_deleted_repertoire_comes_back_by_undo_even_after_its_name_was_used_again(club):
    lines = club.lines()
    club.run("library", "delete", "black")
    assert club.json("library", "list") == {"repertoires": [], "homework": []}
    club.run("library", "import", club.file("1. d4"), "Black", "--side", "white")
    club.run("library", "undo", "Black")
    club.run("library", "undo", "Black")
    assert club.lines() == lines


@pytest.mark.parametrize("name", ["Sicilian'; DROP TABLE entries; --", "../x", "Ünï ♞ $(echo)", "[bold]x"])
def test_any_name_stays_text(bench, name):
    shown = bench.run("library", "import", bench.file("1. d4"), name, "--side", "white").stdout
    assert [each["name"] for each in bench.json("library", "list")["repertoires"]] == [name]
    assert shlex.split(shown.split("`")[1]) == ["tabiya", "drill", name]


def test_each_folder_is_a_library_of_its_own_and_reading_makes_none(club):
    pupil = club.folder / "pupil"
    assert club.json("library", "list", "--library", pupil)["repertoires"] == []
    assert "It is empty" in club.run("library", "note", "Black", "x", "--library", pupil, status=2).stderr
    assert not pupil.exists()
    club.run("dataset", "export", shared := club.folder / "shared")
    assert not list(shared.rglob("*.sqlite"))


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 2", "has format 2"),
        ("PRAGMA application_id = 7", "another program's"),
        ("UPDATE positions SET record = '{'", "is damaged"),
        (None, "is damaged, or is no library"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_left_alone(club, statement, message):
    path = club.library / "library.sqlite"
    if statement:
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(statement)
    else:
        path.write_text("Not a database. " * 20)
    before = path.read_bytes()
    assert message in club.run("library", "delete", "Black", status=2 if "PRAGMA" in str(statement) else 1).stderr
    assert path.read_bytes() == before
