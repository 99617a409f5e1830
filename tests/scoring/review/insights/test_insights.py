"""`tabiya insights` and `puzzles`, and the functions behind them."""

import json

import chess
import chess.pgn
import msgspec
import pytest

from etl.model.errors import InputError
from explorer_local import Explorer, Filter
from scoring import review
from scoring.review import player_games, player_insights, player_puzzles, reviewed_game, reviewed_players
from scoring.review.rules.chessmetrics import accuracy
from tests.games import games
from tests.scoring.review.club import FOE, ME, insights, rows


def test_results_by_colour_speed_month_and_ending(club):
    found = insights(club)
    assert rows([found], "player", "games", "wins", "losses", "score") == [(ME, 5, 1, 4, 0.2)]
    assert found["accuracy"] == pytest.approx((4 * (100 + accuracy(300)) / 2 + accuracy(120) / 2) / 5)
    assert rows(found["colors"], "color", "games", "score") == [("white", 1, 1), ("black", 4, 0)]
    assert rows(found["speeds"], "speed", "games") == [("rapid", 4), ("bullet", 1)]
    assert rows(found["months"], "month", "accuracy_games") == [("2024-01", 4), ("2024-03", 1)]
    assert rows(found["decided"], "decided", "wins", "losses") == [("board", 0, 4), ("clock", 1, 0)]
    assert rows(found["endings"], "ending", "games") == [("resignation", 4), ("timeout", 1)]


def test_moves_by_phase_class_and_clock_leave_out_what_is_not_judged(club):
    found = insights(club)
    assert rows(found["phases"], "phase", "moves", "opponent_moves", "opponent_accuracy") == [("Opening", 10, 10, 100)]
    assert rows(found["classes"], "class", "moves", "share") == [
        ("Great", 4, 0.4),
        ("Inaccuracy", 1, 0.1),
        ("Mistake", 5, 0.5),
    ]
    assert rows(found["clock"], "seconds", "moves", "mistake_rate") == [
        (0, 4, 1),
        (10, 1, 0),
        (120, 0, None),
        (300, 4, 0),
    ]
    assert rows(insights(club, "--model", "lichess")["classes"], "class", "moves") == [
        ("Good", 4),
        ("Mistake", 1),
        ("Blunder", 5),
    ]


def test_where_and_by_whom_the_book_and_the_repertoire_are_left(club):
    found = insights(club)
    assert rows(found["book_exits"], "by", "games", "exit_move") == [("player", 1, 2), ("opponent", 4, 3)]
    assert found["exit_moves"] == [{"move": 2, "player": 1, "opponent": 0}, {"move": 3, "player": 0, "opponent": 4}]
    assert rows(found["openings"], "opening", "follow_up", "follow_up_games") == [
        ("King's Knight Opening", None, 0),
        (FOE, accuracy(120) / 2, 1),
    ]
    assert rows(found["repertoire"]["forgotten"], "line", "played", "expected", "games", "cpl") == [
        ("1. e4 e5 2. Nf3", "2...f6", "2...Nc6", 4, 300)
    ]


def test_filters_pick_the_players_games(club):
    for options, count in (["--color", "black"], 4), (["--speeds", "bullet"], 1), (["--until", "2024-02"], 4):
        assert insights(club, *options)["games"] == count
    assert "passes --ratings 2500" in club.run("insights", "--player", ME, "--ratings", 2500, status=2).stderr
    assert f"{ME} (5); {FOE} (4)" in club.run("puzzles", "--player", "Cy", status=2).stderr


def test_four_games_with_nothing_to_compare_them_with_show_no_leak(club):
    peers = insights(club)["peers"]
    assert rows([peers], "bin", "rating_is_foreign", "compared", "positions") == [(1600, False, 0, [])]
    assert "No position has 5 of your games" in club.run("insights", "--player", ME).stdout


def test_a_foreign_rating_is_pointed_out(bench):
    bench.index(games("e4 e5", "1-0", 40))
    bench.json("review", bench.file(games("e4 {[%eval 0.3]} e5", times=3, Black=ME, Site="Chess.com")), "--no-engine")
    printed = bench.run("insights", "--player", ME, "-o", bench.folder / "r.html").stdout
    assert printed.count("not Lichess's") == 1
    assert "hundreds of points. Give its equivalent with --peer-rating." in printed
    assert "hundreds of points.</p>" in (bench.folder / "r.html").read_text()
    assert "not Lichess's" not in bench.run("insights", "--player", ME, "--peer-rating", 1700).stdout


def test_puzzles_are_the_blunders_of_either_model_once_each(club):
    found = club.json("puzzles", "--player", ME)
    assert rows(found["puzzles"], "played", "solution", "line", "eval", "class", "times") == [
        ("f6", "Nc6", ["Nc6", "Bb5"], 0.3, "Blunder", 4)
    ]
    assert found["unsolved"] == 1
    assert rows(club.json("puzzles", "--player", ME, "--mistakes")["puzzles"], "played", "class") == [
        ("f6", "Blunder"),
        ("g4", "Mistake"),
    ]


def test_the_python_functions_give_json(club):
    explorer = Explorer(club.root)
    assert reviewed_players(explorer)[0] == {"name": ME, "games": 5}
    assert player_insights(explorer, ME) == insights(club)
    assert player_puzzles(explorer, [ME]) == club.json("puzzles", "--player", ME)
    assert rows(player_games(explorer, ME), "color", "points")[:2] == [("white", 1), ("black", 0)]
    [listed] = player_games(explorer, ME, Filter(speeds="bullet"), color=chess.WHITE)
    game = json.loads(json.dumps(reviewed_game(explorer, listed["game"]), allow_nan=False))
    assert rows(game["moves"], "eval", "best_line")[2] == (-1.2, ["c4"])
    assert game["moves"][0]["fen"] == "rnbqkbnr/pppppppp/8/8/3P4/8/PPP1PPPP/RNBQKBNR b KQkq - 0 1"
    with pytest.raises(InputError):
        reviewed_game(explorer, "none")


def test_the_python_functions_give_just_the_fields_and_types_that_they_declare(leaky):
    explorer = Explorer(leaky.root)
    calls = {
        reviewed_players: (),
        player_insights: (ME,),
        player_games: (ME,),
        reviewed_game: (player_games(explorer, ME)[-1]["game"],),
        player_puzzles: (ME,),
    }
    for function, arguments in calls.items():
        found = function(explorer, *arguments)
        assert msgspec.convert(found, function.__annotations__["return"]) == found


def test_without_reviews_the_way_to_them_is_told(bench):
    bench.index(games("e4"))
    assert reviewed_players(Explorer(bench.root)) == []
    assert "tabiya review" in bench.run("insights", "--player", ME, status=2).stderr


@pytest.mark.parametrize("model", ["chessmetrics", "lichess"])
def test_accuracy_after_the_book_is_the_mean_of_the_games_own(bench, shared, model):
    bench.index(export := shared / "players" / "lichess_export.pgn")
    bench.run("review", export, "--since", "2025-06", "--no-engine")
    explorer = Explorer(bench.root)
    found, listed = (ask(explorer, "Student", model=model) for ask in (review.player_insights, review.player_games))
    for name in "follow_up", "transition":
        known = [value for game in listed if (value := game[name][game["color"]]) is not None]
        assert (found[name], found[f"{name}_games"]) == (pytest.approx(sum(known) / len(known)), len(known))
