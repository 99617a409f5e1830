"""A review knows the history that threefold repetition and the fifty-move rule depend on."""

import pytest

from scoring.review.rules.swing import ERRORS
from tests.games import games

pytestmark = pytest.mark.heavy

ENGINE = "--nodes", 20_000, "--workers", 1


def list_errors(bench, text):
    [game] = bench.json("review", bench.file(text), *ENGINE)["games"]
    return [(move["san"], move["class"]) for move in game["moves"] if move["class"] in ("Brilliancy", *ERRORS)]


def test_allowing_a_threefold_repetition_throws_away_a_win(bench, stockfish):
    position = {"SetUp": 1, "FEN": "6k1/p4pp1/7p/8/8/P6P/1Q3PP1/6K1 w - - 0 30"}
    moves = "30. Kh1 Kh7 31. Kg1 Kg8 32. Kh1 Kh7 33. Kg1 Kg8"
    errors = list_errors(bench, games(moves, "1/2-1/2", White="Student", **position))
    assert errors == [("Kg1", "Blunder")]
    assert bench.json("puzzles", "--player", "Student")["puzzles"] == []


def test_reaching_the_fifty_moves_throws_away_a_win(bench, stockfish):
    position = {"SetUp": 1, "FEN": "6k1/p4pp1/7p/8/8/P6P/1Q3PP1/6K1 w - - 98 90"}
    assert list_errors(bench, games("90. Kh1 Kh7", "1/2-1/2", **position)) == [("Kh1", "Blunder")]


def test_the_move_that_saves_the_game_by_the_fifty_move_rule_is_no_error_and_no_puzzle(bench, stockfish):
    position = {"SetUp": 1, "FEN": "3k4/2r5/3K4/3B4/8/8/8/R7 b - - 99 110"}
    assert list_errors(bench, games("110... Rc8", "1/2-1/2", Black="Student", **position)) == []
    assert bench.json("puzzles", "--player", "Student")["puzzles"] == []
