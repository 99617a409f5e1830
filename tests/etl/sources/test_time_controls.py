"""Speeds from time controls as people write them. The kernel's own tests hold the many spellings."""

import json

import pytest

from etl.model.filter import Filter
from tests.games import games

BROADCAST = "https://lichess.org/broadcast/open/round-1/Round001/Board001"
IN_TWO_READINGS = (
    games("1. e4 {[%clk 1:30:25]}", TimeControl="90+30", Site="Town hall", GameURL=BROADCAST)
    + games("1. d4", TimeControl="90+30")
    + games("1. c4", TimeControl="90+30", Site=None, White="Student")
)


def speeds(bench):
    return [game["speed"] for game in bench.table("games")]


def test_words_give_the_speed_without_a_warning(bench):
    controls = "15 min + 10 sec", "G/90", "3 days per move", "3'+2\\\"", "Blitz", "?"
    bench.index("".join(games("1. e4", TimeControl=control, Site=None) for control in controls))
    assert (speeds(bench), bench.warnings) == (["rapid", "classical", "correspondence", "blitz", "blitz", None], [])


def test_a_number_with_two_readings_has_no_speed_and_a_warning_unless_the_game_tells(bench):
    warning = " ".join(bench.run("index", bench.file(IN_TWO_READINGS)).stderr.split())
    assert speeds(bench) == ["classical", "rapid", None]
    assert "1 game has a time control that may be in minutes or in seconds, such as 90+30 in Student" in warning
    assert "without a speed" in warning and "--clock-unit minutes" in warning


@pytest.mark.parametrize(("unit", "speed"), [("minutes", "classical"), ("seconds", "rapid")])
def test_the_clock_unit_settles_only_what_is_open(bench, unit, speed):
    assert "minutes" not in bench.run("index", bench.file(IN_TWO_READINGS), "--clock-unit", unit).stderr
    assert speeds(bench) == ["classical", "rapid", speed]


def test_a_game_that_a_filter_drops_for_its_doubtful_speed_is_warned_of(bench):
    assert bench.index(IN_TWO_READINGS, keep=Filter(speeds="classical")).games == 1
    assert "90+30" in bench.warnings[0]


def test_a_time_control_that_cannot_be_read_is_warned_of(bench):
    bench.index(games("1. e4", TimeControl="leisurely"))
    assert speeds(bench) == [None]
    assert "cannot be read, such as leisurely" in bench.warnings[0]


def test_a_review_reads_them_alike_and_follows_the_clock_unit(bench):
    def review(*options):
        done = bench.run("review", bench.file(IN_TWO_READINGS), "--no-engine", "--json", *options)
        return [game["speed"] for game in json.loads(done.stdout)["games"]], "--clock-unit" in done.stderr

    assert review() == (["classical", "rapid", None], True)
    assert review("--clock-unit", "minutes") == (["classical", "rapid", "classical"], False)
