"""`--from-games`: a repertoire that starts from what the player plays."""

import json

import pytest

from tests.games import games
from tests.worlds import scoring

USUAL = scoring("e4 e5 Nf3 Nc6 Bb5 a6", 150, 150) + scoring("e4 e5 Bc4 Nf6", 50, 50) + scoring("e4 e5 f4 exf4", 10, 10)
BLACK = "repertoire", "--side", "black", "--moves", "e4", "--from-games", "anna"


def first_replies(bench, *options):
    summary = bench.json(*BLACK, *options, "-o", out := bench.folder / "a.json")
    [first] = json.loads(out.read_text())["tree"]
    return summary, {reply["san"]: reply["children"][0] for reply in first["children"]}


@pytest.mark.parametrize("options", [["--lines", 3], ["--cover", 4, "--strategy", "blend"]])
def test_a_sound_pet_line_is_kept_and_a_losing_one_is_replaced(bench, stockfish, options):
    own = games("e4 e5 Nf3 Nf6 Nxe5 d6", times=12, Black="Anna") + games("e4 e5 Bc4 Qg5", times=12, Black="Anna")
    bench.index(scoring("e4 e5 Nf3 Nc6 Bb5 a6", 150, 150) + scoring("e4 e5 Bc4 Nf6", 100, 100))
    summary, answers = first_replies(bench, "--games-pgn", bench.file(own), "--nodes", 20_000, "--depth", 6, *options)
    assert answers["Nf3"]["san"] == "Nf6"
    assert "You played this in 12 of your last 12 games here." in answers["Nf3"]["why"]
    assert "You played Qg5 in 12 of your last 12 games here, but it loses about" in answers["Bc4"]["why"]
    [replaced] = summary["replaced"]
    assert (replaced["moves"], replaced["played"], replaced["move"]) == (
        ["e4", "e5", "Bc4"],
        "Qg5",
        answers["Bc4"]["san"],
    )
    assert (replaced["loss"] > 0.75, summary["own_games"], summary["kept"]) == (True, 24, 3)


def test_gaps_are_filled_in_the_order_in_which_the_player_meets_them(bench):
    bench.index(USUAL)
    assert list(
        first_replies(bench, "--no-engine", "--lines", 2, "--games-pgn", bench.file(games("e4 e5", Black="Anna")))[1]
    ) == ["Nf3", "Bc4"]
    bench.run("review", bench.file(games("e4 e5 f4 d5", times=9, Black="Anna")), "--no-engine")
    _, answers = first_replies(bench, "--no-engine", "--lines", 2)
    assert {reply: answer["san"] for reply, answer in answers.items()} == {"f4": "d5", "Nf3": "Nc6"}
    assert list(answers) == ["f4", "Nf3"]


def test_the_latest_games_count_and_one_game_is_no_habit(bench):
    old = games("e4 e5 Nf3 Nf6", times=40, Black="Anna", UTCDate="2020.01.01")
    new = games("e4 e5 Nf3 d6", times=11, Black="Anna") + games("e4 e5 Bc4 h6", Black="Anna")
    bench.index(USUAL + new + old)
    _, answers = first_replies(bench, "--no-engine", "--lines", 2)
    assert (answers["Nf3"]["san"], answers["Bc4"]["san"]) == ("d6", "Nf6")


def test_an_unknown_player_is_named_with_what_helps(bench):
    bench.index(USUAL)
    assert "anna has no games as Black in the dataset. Run `tabiya review`" in bench.run(*BLACK, status=2).stderr
