"""Tags and clocks that give a wrong value if they are taken literally."""

import pytest

from explorer_local.notation.pgn import read_pgn
from tests.games import games

FOOLS_MATE = "1. f3 e5 2. g4 Qh4#"
STUDY_URL = "https://lichess.org/study/Qm41TzR8/Hk72LpW0"


def parse_with_both_readers(bench, text):
    """Return the game's row from indexing and its tree, after checking that the two agree."""
    bench.index(text, annotations=True)
    [row], [whole_row], [game] = bench.table("games"), bench.table("whole_games"), read_pgn(text, "test")
    assert game.row == row
    clocks = [node.clock for node in game.main_line.nodes[1:]]
    assert (whole_row["clocks"] or [None] * len(clocks)) == clocks
    return row | whole_row


@pytest.mark.parametrize(
    ("control", "expected"),
    [
        ("90+30", None),
        ("5400/40+30:1800+30", "classical"),
        ("7200/40:3600", "classical"),
        ("G/25 d/5", "classical"),
        ("G/25;d/5", "classical"),
        ("G/24 d=5", "classical"),
        ("G/24+5d", "classical"),
        ("G/5 d/0", "blitz"),
        ("3 days per move", "correspondence"),
        ("1/259200", "correspondence"),
    ],
)
def test_a_speed_is_right_or_null(bench, control, expected):
    assert parse_with_both_readers(bench, games("1. e4", Site="?", TimeControl=control))["speed"] == expected


@pytest.mark.parametrize(
    ("control", "clocks", "expected"),
    [
        ("5400+30", ["1:30", "1:29"], [5400, 5340]),
        ("G/120", ["1:59", "2:00"], [7140, 7200]),
        ("180+2", ["3:00", "2:58"], [180, 178]),
        ("5400+30", ["1:29:00", "59:30"], [5340, 3570]),
        ("90+30", ["1:30", "1:29"], None),
        (None, ["1:30", "1:29"], None),
        (None, ["15:00", "14:58"], [900, 898]),
    ],
)
def test_a_clock_of_two_fields_is_read_by_the_time_control_or_dropped(bench, control, clocks, expected):
    moves = "1. e4 {{[%clk {}]}} e5 {{[%clk {}]}}".format(*clocks)
    assert parse_with_both_readers(bench, games(moves, Site="?", TimeControl=control))["clocks"] == expected


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"Site": STUDY_URL, "Date": "1994.03.12"}, ("1994-03-12", False)),
        ({"Site": "Hastings", "Date": "1994.??.??"}, ("1994", False)),
        ({"Site": STUDY_URL, "Date": "????.??.??"}, (None, False)),
        ({"Site": "?", "ChapterURL": STUDY_URL}, (None, False)),
        ({"Site": "Hastings", "Date": "2023.09.30"}, ("2023-10-01", True)),
        ({"Site": "https://lichess.org/abcdefgh", "StudyName": "Mine"}, ("2023-10-01", True)),
    ],
)
def test_the_utc_tags_count_only_if_they_are_the_games(bench, tags, expected):
    row = parse_with_both_readers(bench, games("1. e4", UTCDate="2023.10.01", UTCTime="01:00:00", **tags))
    assert (row["date"], row["time"] is not None) == expected


@pytest.mark.parametrize(
    ("moves", "stated", "tags", "expected"),
    [
        (FOOLS_MATE, "1-0", {}, "0-1"),
        (FOOLS_MATE.rstrip("#"), "1/2-1/2", {}, "0-1"),
        ("1. Qf7", "1-0", {"FEN": "7k/8/6K1/8/8/8/8/5Q2 w - - 0 1"}, "1/2-1/2"),
    ],
)
def test_the_board_overrules_a_mistyped_result(bench, moves, stated, tags, expected):
    assert parse_with_both_readers(bench, games(moves, stated, Site="?", **tags))["result"] == expected
    assert "contradicts" in bench.warnings[0]


def test_a_server_may_award_a_game_on_time_despite_a_mate(bench):
    assert parse_with_both_readers(bench, games(FOOLS_MATE, "1-0", Termination="Time forfeit"))["result"] == "1-0"


def test_a_double_forfeit_is_no_castling(bench):
    opening = "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5"
    text = games(opening, "0-0", Site="?") + games(f"{opening} 4. 0-0", Site="?") + games(opening, "0-0", Site="?")
    assert [len(game.main_line.ucis) for game in read_pgn(text, "test")] == [6, 7, 6]
    result = bench.index(text)
    assert (result.games, result.skipped) == (1, {"unfinished": 2})


@pytest.mark.parametrize(("site", "eval_count"), [("Biel SUI", 1), ("https://lichess.org/abcdefgh", 0)])
def test_unreliable_months_affect_only_the_evals_table_of_lichess_games(bench, site, eval_count):
    row = parse_with_both_readers(bench, games("1. e4 {[%eval 0.3]} e5", Site=site, UTCDate="2020.07.20"))
    assert (row["cp"], len(bench.table("evals"))) == ([30, None], eval_count)


def test_a_game_past_the_limit_of_plies_names_that_limit(bench):
    bench.index(games("Nf3 Nf6 Ng1 Ng8 " * 5001))
    assert "limit of 20,000 plies" in bench.warnings[0]
    assert [(row["plies"], row["cut"]) for row in bench.table("whole_games")] == [(20_000, "line_too_long")]
