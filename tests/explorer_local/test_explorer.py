import json
from contextlib import nullcontext

import chess
import pytest

from etl.dataset.dataset import Dataset
from etl.files.parquet import Reader
from etl.model.budget import Budget
from etl.model.errors import InputError
from etl.model.schema import POSITIONS
from explorer_local import Explorer, Filter
from explorer_local.notation.position import parse_position
from jobs.terminal.remedies import for_terminal
from tests.games import games, random_games


def answer(bench, moves="", **question):
    return Explorer(bench.root).explore(parse_position(moves=moves), **question)


def test_the_average_rating_is_the_movers_over_games_with_both_ratings(bench):
    bench.index(
        games("1. e4 e5", WhiteElo=1500, BlackElo=2000)
        + games("1. e4 e5", WhiteElo=1601, BlackElo=2100)
        + games("1. e4 c5", WhiteElo="?")
    )
    assert [move.average_rating for move in answer(bench).counts.moves] == [1551]
    assert [move.average_rating for move in answer(bench, "e4").counts.moves] == [2050, None]


def test_filters_are_inclusive_and_a_rating_means_its_bin(bench):
    bench.index(
        "".join(games(move, UTCDate=f"2024.0{month}.01") for month, move in enumerate(["a3", "b3", "c3", "d3"], 1))
    )
    assert set(bench.moves(filter=Filter(["Rapid"], [1799], "2024-02", "2024/3"))) == {"b3", "c3"}


def test_a_batch_equals_single_look_ups_and_reads_each_row_group_once(bench, monkeypatch):
    bench.index("".join(random_games(4, 400, plies=50)), budget=Budget(1, 10**8, 10**6, merge_bytes=120_000))
    lines = [game["moves"].split() for game in bench.table("games")[:100]]
    boards = [parse_position(moves=" ".join(line[:ply])) for line in lines for ply in (0, 3, len(line) - 1, len(line))]
    explorer, reads = Explorer(bench.root), []
    singly = [explorer.lookup(board) for board in boards]

    def noting_reads(dataset, file):
        def span(start, stop):
            reads.append((file.path, start))
            return nullcontext((dataset.root / file.path).read_bytes()[start:stop])

        return Reader(file.path, file, span)

    monkeypatch.setattr(Dataset, "_reader", noting_reads)
    assert Explorer(bench.root).lookup_many(boards) == singly
    assert len(reads) == len(set(reads)) > 2
    assert all(counts.games for counts in singly[2::4])


def test_a_position_that_spans_row_groups_is_whole(bench):
    dates = [f"{year}.{month}.1" for year in range(1300, 2000) for month in range(1, 13)]
    bench.index("".join(games("1. e4", UTCDate=date) for date in dates))
    assert len(dates) > 2 * POSITIONS.group_rows
    assert bench.moves() == {"e4": (len(dates), 0, 0)}
    assert answer(bench).examples.recent[0][1].date == "1999-12-01"


def test_an_open_explorer_sees_later_games(bench):
    bench.index(games("1. e4"))
    explorer = Explorer(bench.root)
    assert explorer.lookup(chess.Board()).games == 1
    bench.index(games("1. d4"))
    bench.run("dataset", "compact")
    assert explorer.lookup(chess.Board()).games == 2


def test_example_games(bench):
    bench.index(
        games("1. e4", WhiteElo=2600, BlackElo=2500, White="top", UTCDate="2020.01.01")
        + games("1. e4", "0-1", White="latest", UTCDate="2025.06.01")
        + games("1. d4", "1/2-1/2", White="only", Site="https://lichess.org/abcdefgh", Event="Casual game")
    )
    response = answer(bench).to_json()
    assert response["topGames"][0]["white"] == {"name": "top", "rating": 2600}
    assert [game["white"]["name"] for game in response["recentGames"]] == ["latest", "only", "top"]
    assert [move["game"] for move in response["moves"]] == [
        None,
        {
            "id": "abcdefgh",
            "winner": None,
            "speed": "rapid",
            "mode": "casual",
            "white": {"name": "only", "rating": 1700},
            "black": {"name": None, "rating": 1700},
            "year": 2024,
            "month": "2024-01",
        },
    ]


def test_the_response_castles_by_taking_the_rook(bench):
    bench.index(games("1. e4 e5 2. Nf3 Nf6 3. Be2 Be7 4. O-O"))
    response = answer(bench, "e4 e5 Nf3 Nf6 Be2 Be7").to_json()
    assert (response["moves"][0]["uci"], response["moves"][0]["san"], response["topGames"][0]["uci"]) == (
        "e1h1",
        "O-O",
        "e1h1",
    )


def test_the_response_has_the_fields_of_a_real_one(january, shared):
    real = json.loads((shared / "explorer" / "lichess.json").read_text())
    ours = Explorer(january.root, shared / "openings").explore(parse_position(moves="d4 d5 c4 c6 cxd5")).to_json()
    assert (ours.keys(), ours["opening"]) == (real.keys(), real["opening"])
    for name in "moves", "topGames", "recentGames":
        assert {field: type(value) for field, value in ours[name][0].items()} == {
            f: type(v) for f, v in real[name][0].items()
        }


def test_one_players_tree_over_several_accounts(bench):
    bench.index(
        games("1. e4 c5", White="Anna", BlackElo=1800)
        + games("1. e4 e5", "1/2-1/2", White="anna_2", BlackElo=1600, TimeControl="60+0")
        + games("1. d4", White="Annabel")
        + games("1. c4", Black="Anna"),
        min_games=9,
    )
    mine = {"player": ["ANNA", "Anna_2"], "color": chess.WHITE}
    assert bench.moves(**mine) == {"e4": (1, 1, 0)}
    assert bench.moves("e4", filter=Filter("bullet"), **mine) == {"e5": (0, 1, 0)}
    assert bench.moves(player="anna", color=chess.BLACK) == {"c4": (1, 0, 0)}
    [move] = answer(bench, **mine).to_json()["moves"]
    assert (move["averageOpponentRating"], move["performance"]) == (1700, 1700 + 193)


def test_the_trees_of_all_players_are_the_whole_table(bench):
    bench.index("".join(random_games(5, 80, plies=8)))
    names = [game["white"] for game in bench.table("games")]
    for moves in "", "Nh3", "Nf3 Nh6":
        for keep in Filter(), Filter("blitz,rapid", "1600+", "2024-01"):
            assert (
                answer(bench, moves, filter=keep, player=names, color=chess.WHITE).counts
                == answer(bench, moves, filter=keep).counts
            )


@pytest.mark.parametrize(
    ("build", "moves", "question", "reason"),
    [
        ({}, "", {"filter": Filter("bullet", "1600")}, "none passes --speeds bullet. Their speeds: blitz, rapid"),
        ({}, "", {"filter": Filter(ratings="2500")}, "none passes --ratings 2500. Their rating bins: 1000, 1600"),
        ({}, "", {"filter": Filter(since="2030")}, "none passes --since 2030-01. Their months: 2024-01"),
        ({}, "", {"filter": Filter("blitz", "1600")}, "none passes all of --speeds blitz --ratings 1600 at once"),
        ({"max_ply": 2}, "e4 e5", {}, "only the first 2 count. A new dataset can count more (--max-ply)"),
        ({"min_games": 2}, "e4", {}, "fewer than 2 games reached are left out, and this is one of them"),
        ({"keep": Filter("rapid")}, "f3", {}, "indexed with --speeds rapid"),
        ({"limit": 1}, "f3", {}, "indexed with --limit"),
        ({"keep": Filter("bullet")}, "", {}, "holds no games"),
        ({}, "f3 e5 g4 Qh4", {}, "checkmate"),
        ({}, "a3", {}, "No game went on"),
        ({}, "", {"player": "Bea", "color": chess.WHITE}, "Bea has no games as White in this dataset, nor"),
        ({}, "", {"player": "Anna", "color": chess.BLACK}, "but 1 with the other colour. Give the other --color"),
        ({}, "f3", {"player": "Anna", "color": chess.WHITE}, "No game of Anna as White went on"),
    ],
)
def test_an_empty_answer_says_what_emptied_it(bench, build, moves, question, reason):
    blitz = games("1. f3 e5 2. g4 Qh4#", "0-1", TimeControl="180+0", WhiteElo=1100, BlackElo=1100)
    bench.index(games("1. e4 e5 2. Nf3", White="Anna") + blitz, **build)
    empty = answer(bench, moves, **question)
    assert empty.counts.games == 0
    assert reason in for_terminal(empty.empty_reason)
    assert "--" not in empty.why_empty


def test_a_player_needs_a_colour(bench):
    bench.index(games("1. e4"))
    with pytest.raises(InputError, match="a name and a colour"):
        answer(bench, player="Anna")


def test_a_dataset_without_its_games_has_counts_and_says_why_it_has_no_players(bench):
    bench.index(games("1. e4", White="Anna"))
    bench.run("dataset", "export", bench.folder / "bare", "--no-games")
    explorer = Explorer(bench.folder / "bare")
    response = explorer.explore(chess.Board()).to_json()
    assert (response["white"], response["topGames"], response["moves"][0]["game"]) == (1, [], None)
    assert "No game went on" in explorer.explore(parse_position(moves="d4")).why_empty
    with pytest.raises(InputError, match="without its games"):
        explorer.explore(chess.Board(), player="Anna", color=chess.WHITE)


def test_names_in_the_datasets_folder_serve_unless_others_are_given(bench):
    bench.index(games("1. e4"))
    bench.file("eco\tname\tpgn\nB00\tDownloaded\t1. e4\n", "dataset/openings/b.tsv")
    given, board = bench.file("eco\tname\tpgn\nB00\tGiven\t1. e4\n", "given.tsv"), parse_position(moves="e4")
    assert [Explorer(bench.root, names).explore(board).opening.name for names in ((), given)] == ["Downloaded", "Given"]
