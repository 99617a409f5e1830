"""Which games a typed name stands for, and what is said where it may stand for others."""

import chess
import pytest

from etl.model.errors import TabiyaError
from explorer_local import Explorer
from tests.games import games


@pytest.fixture(scope="module")
def club(new_bench):
    bench = new_bench()
    names = {"Holm, Maria": "e4", "Holm,Maria": "d4", "Holm,M": "c4", "Alex": "Nf3"}
    chesscom = {"Site": "Chess.com", "Link": "https://www.chess.com/game/live/1", "White": "alex", "Black": "Rival"}
    text = "".join(games(f"1. {move} d5", White=name, Black="Rival") for name, move in names.items())
    bench.pgn = bench.file(text + games("1. b3 d5", **chesscom))
    bench.index(bench.pgn)
    return bench


@pytest.mark.parametrize("name", ["Holm, Maria", "holm,maria", "Maria Holm"])
def test_the_comma_and_the_order_do_not_matter_and_an_initial_is_suggested(club, name):
    assert club.moves(player=name, color=chess.WHITE).keys() == {"e4", "d4"}
    assert "Holm,M" in club.run("search", "--player", name).stderr.replace("Holm,Maria", "")


@pytest.mark.parametrize(
    "command",
    [
        ("search", "--player", "Holm, Maria", "--player"),
        ("explore", "--color", "white", "--player", "Holm, Maria", "--player"),
        ("review", "PGN", "--no-engine", "--player", "Holm, Maria", "--player"),
        ("dossier", "--side", "black", "--no-engine", "--opponent", "Holm, Maria", "--opponent"),
    ],
    ids=lambda command: command[0],
)
def test_a_name_without_games_is_reported(club, command):
    command = [club.pgn if word == "PGN" else word for word in command]
    assert "Holm,N has no games" in club.run(*command, "Holm,N", status=2 if "review" in command else 0).stderr


def test_accounts_of_one_name_on_two_sites_are_reported_and_can_be_chosen(club):
    assert "lichess:Alex" in club.run("search", "--player", "Alex").stderr
    first_moves = [
        set(club.moves(player=name, color=chess.WHITE)) for name in ("alex", "lichess:alex", "chesscom:alex")
    ]
    assert first_moves == [{"Nf3", "b3"}, {"Nf3"}, {"b3"}]


def test_a_search_names_the_rating_range_that_it_used(club):
    assert "1600 to 1799" in club.run("search", "--ratings", "1700-1799").stdout
    assert "1600 to 1799" in club.json("search", "--ratings", "1700-1799")["filter"]


@pytest.mark.parametrize(
    "call",
    [
        lambda explorer: explorer.explore(chess.Board()).counts.points("white"),
        lambda explorer: explorer.search(player=[]),
        lambda explorer: explorer.lookup(chess.STARTING_FEN),
    ],
    ids=["points", "search", "lookup"],
)
def test_an_argument_of_the_wrong_type_is_an_error(club, call):
    with pytest.raises(TabiyaError):
        call(Explorer(club.root))
