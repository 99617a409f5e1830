"""Which names are one player's, in the games table and in reviews alike."""

import chess
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer_local.tables.names import PlayerNames, by_player, folded, suggestion
from explorer_local.tables.players import is_among
from tests.games import games

SPELLINGS = [
    ("E\u0301le\u0300ve", "Élève"),
    ("Élève", "E\u0301LE\u0300VE"),
    ("Student,  A", "Student, A"),
    ("Student,\u00a0B", " student,  b "),
    ("Weiß", "WEISS"),
    ("GROSS", "Groß"),
    ("Παππάς", "ΠΑΠΠΆΣ"),
    ("\uff21nna", "anna"),
    ("Müller", "Müller".encode().decode("ascii", "surrogateescape")),
]
"""Each pair is a name in a file, and what a user types for it."""


@pytest.fixture(scope="module")
def club(new_bench):
    bench = new_bench()
    written = dict.fromkeys(name for name, _ in SPELLINGS)
    bench.pgn = bench.file("".join(games("1. e4 e5", White=name, Black="Rival") for name in written))
    bench.index(bench.pgn)
    return bench


@pytest.mark.parametrize(("written", "typed"), SPELLINGS, ids=range(len(SPELLINGS)))
def test_the_explorer_and_a_review_find_the_same_games_of_a_player(club, written, typed):
    expected = 2 if written.endswith("ve") else 1
    assert club.moves(player=typed, color=chess.WHITE) == {"e4": (expected, 0, 0)}
    reviewed = club.json("review", club.pgn, "--no-engine", "--player", typed)["games"]
    assert len(reviewed) == expected
    assert written in [game["white"]["name"] for game in reviewed]


@pytest.mark.parametrize("typed", ["Eleve", "Student, C", "Student", " "])
def test_other_letters_or_other_words_are_another_player(club, typed):
    assert club.moves(player=typed, color=chess.WHITE) == {}


NAMES = st.text("aAsSß \t\u00a0e\u0301é\uff21", max_size=3)


@given(st.lists(st.none() | NAMES, max_size=30), st.lists(NAMES, max_size=3))
def test_a_column_is_matched_as_each_of_its_names_would_be(players, names):
    wanted = [folded(name) for name in names if name.strip()]
    expected = [player is not None and folded(player) in wanted for player in players]
    column = pa.chunked_array([players[:9], players[9:]], pa.string())
    assert is_among(pa.table({"white": column}), chess.WHITE, names).to_pylist() == expected


def test_a_scan_folds_no_plain_name_of_another_player_and_any_other_name_once(monkeypatch):
    seen = []
    monkeypatch.setattr(PlayerNames, "matches", lambda _, name, site: seen.append(name) or name == "ANNA")
    players = [*(f"Player_{number}, A" for number in range(1000)), *["Élève", "ANNA"] * 500]
    assert is_among(pa.table({"white": players}), chess.WHITE, ["anna"]).true_count == 500
    assert seen == ["Élève", "ANNA"]


def test_a_players_spellings_add_up_under_the_first():
    assert by_player({"Bo": 3, "Weiß": 2, " ": 9, "WEISS": 2}) == [("Weiß", 4), ("Bo", 3)]


def test_the_five_busiest_players_are_suggested():
    games_of = dict(zip("abcdef", range(500, 3500, 500), strict=True))
    assert suggestion(games_of) == "Those with the most: f (3,000); e (2,500); d (2,000); c (1,500); b (1,000)."
    assert suggestion({}) == "Those with the most: nobody has a name."
