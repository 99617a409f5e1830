"""`search`, against a replay by python-chess."""

import csv
from collections import Counter

import chess
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer_local import Explorer, Filter
from explorer_local.notation.position import parse_position
from explorer_local.tables import players
from tests import oracle
from tests.games import games, varied_games

ISOLANI, CARLSBAD = "8/pp3ppp/4p3/8/3P4/8/PP3PPP/8", "8/pp3ppp/2p5/3p4/3P4/4P3/PP3PPP/8"
SICILIAN = "1. e4 c5 2. Nf3 d6 3. d4 cxd4 4. Nxd4"


def plies_found(explorer, **query):
    found = explorer.search(**query, limit=100_000)
    assert found.games == len(found.matches)
    assert Counter(match.result for match in found.matches) == Counter(
        {"1-0": found.white, "1/2-1/2": found.draws, "0-1": found.black}
    )
    return {match.number: match.ply for match in found.matches}


@pytest.fixture(scope="module")
def varied(new_bench):
    (bench := new_bench()).index(text := varied_games(5, 48, 200), max_ply=10)
    return Explorer(bench.root), [list(oracle.boards_of(game)) for game in oracle.read_games(text)]


def material_of(board):
    men = "".join(sorted(map(str, board.piece_map().values()), key="KQRBNPkqrbnp".index))
    return men.upper()


@settings(max_examples=150)
@given(st.data())
def test_any_pattern_finds_the_games_and_plies_that_a_replay_does(varied, data):
    explorer, replays = varied
    boards = data.draw(st.sampled_from(replays))
    board = boards[-data.draw(st.integers(1, len(boards)))]
    board = board.mirror() if data.draw(st.booleans()) else board
    some = chess.BaseBoard(None)
    some.set_piece_map(
        dict(data.draw(st.lists(st.sampled_from(list(board.piece_map().items())), min_size=1, max_size=5)))
    )
    parts = {"board": board, "pieces": some.board_fen(), "pawns": board.board_fen(), "material": material_of(board)}
    query = {name: parts[name] for name in data.draw(st.lists(st.sampled_from(list(parts)), min_size=1, max_size=2))}
    query["either_color"] = data.draw(st.booleans())
    expected = {number: oracle.first_ply(replay, oracle.fits(**query)) for number, replay in enumerate(replays)}
    assert plies_found(explorer, **query) == {number: ply for number, ply in expected.items() if ply is not None}


@pytest.mark.parametrize("limit", [400, pytest.param(None, marks=pytest.mark.slow)])
def test_january_2013_gives_the_matches_of_a_replay(bench, january_dump, limit):
    bench.index(january_dump, limit=limit)
    queries = [
        {"pieces": ISOLANI},
        {"pieces": "6k1/5ppp/8/8/8/8/8/2KR4", "either_color": True},
        {"pawns": CARLSBAD},
        {"pawns": "8/8/8/8/8/8/8/8"},
        {"material": "KRPKR", "either_color": True},
        {"material": "KQK", "pieces": "8/8/8/8/8/8/8/8"},
        {"board": parse_position(moves="1. e4 e5 2. Nf3 Nc6 3. Bc4")},
    ]
    tests, expected = [oracle.fits(**query) for query in queries], [{} for _ in queries]
    for number, game in zip(range(limit or 10**9), oracle.read_games(oracle.text_of(january_dump)), strict=False):
        boards = list(oracle.boards_of(game))
        for test, found in zip(tests, expected, strict=True):
            if (ply := oracle.first_ply(boards, test)) is not None:
                found[number] = ply
    assert sum(map(bool, expected)) >= 4
    assert [plies_found(Explorer(bench.root), **query) for query in queries] == expected


@pytest.fixture(scope="module")
def club(new_bench):
    (bench := new_bench()).index(
        games(SICILIAN, "1-0", White="Carlsen,M", Black="Müller, Jörg", ECO="B54", WhiteElo=2800)
        + games(SICILIAN, "0-1", White="Müller, Jörg", Black="CARLSEN,M", ECO="B90", UTCDate="2024.03.01")
        + games("1. e4 e5", "1/2-1/2", White="=1+1", Black="Carlsen,M", TimeControl="60+0", ECO="C20")
        + games("1. d4 d5", White="Other", Black="Another", Site="https://lichess.org/abcdefgh")
    )
    return bench


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        (("--player", "carlsen,m"), {0, 1, 2}),
        (("--player", "Carlsen,M", "--color", "black"), {1, 2}),
        (("--player", "Carlsen,M", "--opponent", "MÜLLER, JÖRG"), {0, 1}),
        (("--opponent", "Carlsen,M", "--color", "black"), {0}),
        (("--player", "Carlsen,M", "--result", "½-½"), {2}),
        (("--eco", "b90-b99"), {1}),
        (("--eco", "B", "--moves", "1. e4", "--since", "2024-02"), {1}),
        (("--moves", "1. e4", "--speeds", "bullet"), {2}),
        (("--moves", "1. e4 e5", "--result", "1-0"), set()),
    ],
)
def test_conditions_combine(club, options, numbers):
    assert {match["number"] for match in club.json("search", *options)["matches"]} == numbers


def test_totals_are_of_all_matches_and_the_list_has_the_best_or_the_latest(club):
    best, latest = (club.json("search", "--moves", "1. e4", "--limit", 1, *more) for more in ((), ["--latest"]))
    assert [best[name] for name in ("games", "white", "draws", "black")] == [3, 1, 1, 1]
    assert [(m["white"], m["ply"]) for m in best["matches"] + latest["matches"]] == [
        ("Carlsen,M", 1),
        ("Müller, Jörg", 1),
    ]


@pytest.mark.parametrize(
    ("option", "value", "good"),
    [
        ("--pieces", "8/8/8", ISOLANI),
        ("--pieces", "8/8/8/8/8/8/8/7X", ISOLANI),
        ("--pawns", "P7/8/8/8/8/8/8/8", ISOLANI),
        ("--pawns", "8/ppppppppp/8/8/8/8/8/8", ISOLANI),
        ("--material", "RP vs R", "KRPKR"),
        ("--material", "KPPPPPPPPPK", "KRPKR"),
        ("--eco", "B99-B90", "B90-B99"),
        ("--result", "2-0", "1-0"),
    ],
)
def test_a_bad_pattern_is_shown_a_good_one(club, option, value, good):
    assert good in club.run("search", option, value, status=2).stderr


@pytest.mark.parametrize(("asked", "known"), [("Carlsen", "Carlsen,M"), ("jorg muller", "Müller, Jörg")])
def test_a_name_that_is_not_there_gets_suggestions(club, asked, known):
    assert f"Did you mean {known!r}?" in club.run("search", "--player", asked).stderr
    assert known in club.run("explore", "--player", asked, "--color", "white").output


def test_among_a_crowd_of_names_that_start_alike_only_the_likeliest_are_compared(bench, monkeypatch):
    crowd = [games("1. e4 e5", White=f"chess{number}", times=2) for number in range(100)]
    bench.index("".join(crowd) + games("1. e4 e5", White="ChessWizard"))
    bench.index(games("1. e4 e5", White="chesswisard2"))
    monkeypatch.setattr(players, "CROWD", 100)
    monkeypatch.setattr(players, "COMPARED_NAMES", 1)
    assert "Did you mean 'ChessWizard'?" in bench.run("search", "--player", "chesswisard").stderr
    monkeypatch.setattr(players, "CROWD", 1000)
    assert "Did you mean 'chesswisard2'?" in bench.run("search", "--player", "chesswisard").stderr


def test_the_matches_are_saved_in_each_format_with_their_moves_spelt_out(club, tmp_path):
    pgn, parquet, table = (tmp_path / f"found.{extension}" for extension in ("pgn", "parquet", "csv"))
    club.run("search", "--moves", "1. e4", "-o", pgn, "-o", parquet, "-o", table)
    lines = [" ".join(map(str, game.mainline_moves())) for game in oracle.read_games(pgn.read_text())]
    assert lines == ["e2e4 c7c5 g1f3 d7d6 d2d4 c5d4 f3d4"] * 2 + ["e2e4 e7e5"]
    assert pq.read_table(parquet)["moves"].to_pylist() == lines
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [(row["moves"], row["ply"]) for row in rows] == [(line, "1") for line in lines]
    assert rows[2]["white"] == "'=1+1"


def test_python_gets_games_and_batches(club):
    found = Explorer(club.root).search(filter=Filter(since="2024-02"), material="KQRRBBNNPPPPPPPKQRRBBNNPPPPPPP")
    [game], [batch] = found.pgn_games(), found.batches()
    assert (game.headers["ECO"], game.end().san()) == ("B90", "Nxd4")
    assert batch.select(["game", "ply", "plies"]).to_pylist() == [{"game": 1, "ply": 7, "plies": 7}]


@pytest.mark.parametrize("name", [3, "abcdefgh", "https://lichess.org/abcdefgh/black#2"])
def test_a_game_is_opened_by_its_number_its_id_or_its_address(club, name):
    assert club.json("game", name)["moves"] == ["d2d4", "d7d5"]
    assert "numbers 0 to 3" in club.run("game", 4, status=2).stderr


def test_a_dataset_at_a_url_gives_the_same_matches(club, site):
    club.run("dataset", "export", site.folder / "club")
    options = "search", "--pieces", "8/8/8/8/3N4/8/8/8", "--player", "Carlsen,M"
    assert club.json(*options, "--dataset", f"{site.url}/club") == club.json(*options)
    assert club.json(*options)["games"] == 2


def test_threads_and_parts_change_no_answer(january, monkeypatch):
    whole = january.json("search", "--pawns", CARLSBAD, "--workers", 1)
    monkeypatch.setattr("explorer_local.search.scan.PART_GAMES", 5000)
    assert january.json("search", "--pawns", CARLSBAD, "--workers", 3) == whole
    assert whole["games"] > len(whole["matches"]) == 20
