"""A library of format 1 opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pytest import approx


@pytest.fixture
def old(bench):
    bench.library.mkdir()
    with closing(sqlite3.connect(bench.library / "library.sqlite")) as database:
        database.executescript(Path(__file__).with_name("library-1.sql").read_text())
    return bench


def test_it_has_its_figures_cards_homework_and_lacking_replies(old):
    shown = old.json("library", "show", "Built")
    assert (shown["line_moves"], shown["daily"], shown["new"]) == ([["e4", "e5", "Nf3", "Nc6"]], 7, 0)
    assert (shown["coverage"], shown["honest_score"]) == approx((0.8333, 0.4639), abs=1e-4)
    assert shown["lacking"] == [{"moves": ["e4", "e5"], "reply": "Bc4", "games": 1}]
    asked = old.run("drill", "Built", stdin="?\n").stdout
    assert "You played this in 2 of your last 3 games here." in asked
    assert "Your note: Defends e5." in asked
    assert "Find a better move than" in old.run("drill", "Homework", stdin="").stdout


def test_its_course_comes_back_and_its_edits_can_be_undone(old):
    old.run("library", "export", "Course", "-o", out := old.folder / "a.pgn")
    assert out.read_text() == "{ Invented. } 1. d4! { Solid. [%cal Gc2c4] } (1. c4) d5 2. c4 *\n"
    assert old.json("library", "show", "Built", "--moves", "e4 e5 Nf3")["moves"][1]["role"] == "banned"
    undone = [old.json("library", "undo", "Built")["edit"] for _ in range(2)]
    assert undone == ["wrote the note on 1. e4 e5 2. Nf3 Nc6", "banned 1. e4 e5 2. Nf3 d6"]
