"""Every path to a count filters games as the oracle's tags say."""

import dataclasses
import io

import chess
import chess.pgn
import msgspec
import pytest

from explorer_local import Explorer, Filter, Game
from explorer_local.tables.whole_games import game_pgn
from scoring.review.record import Head, passing_heads
from tests import oracle
from tests.games import games, random_games

CONDITIONS = [
    (Filter(), lambda speed, mean, month: True),
    (Filter("blitz,correspondence"), lambda speed, mean, month: speed in ("blitz", "correspondence")),
    (Filter(ratings="1400-1999"), lambda speed, mean, month: mean and 1400 <= mean < 2000),
    (Filter(ratings="0+"), lambda speed, mean, month: mean),
    (Filter(since="2024"), lambda speed, mean, month: month in ("2024-01", "2024-02")),
    (Filter("bullet", until="2024-01"), lambda speed, _, month: speed == "bullet" and month in ("2023-12", "2024-01")),
]


@pytest.fixture(scope="module")
def texts():
    return [*random_games(11, 120, plies=2), games("1. e4", White="year", UTCDate="2024.??.??")]


@pytest.fixture(scope="module")
def stored(new_bench, texts):
    bench = new_bench()
    for part in texts[:70], texts[70:]:
        bench.index("".join(part))
    return bench


@pytest.mark.parametrize(("keep", "holds"), CONDITIONS, ids=[keep.description for keep, _ in CONDITIONS])
def test_look_ups_answers_trees_and_reviews_keep_the_same_games(stored, texts, keep, holds):
    every = [chess.pgn.read_game(io.StringIO(text)).headers for text in texts]
    kept = []
    for tags in every:
        mean = (ratings := oracle.ratings_of(tags)) and sum(ratings) // 2
        if holds(oracle.speed_of(tags.get("TimeControl", "?")), mean, oracle.month_of(tags)):
            kept.append(tags)
    explorer, board = Explorer(stored.root), chess.Board()
    counts = explorer.lookup(board, keep)
    assert counts.games == len(kept) > 0
    assert sum(move.rated_games for move in counts.moves) == sum(1 for tags in kept if oracle.ratings_of(tags))

    answer = explorer.explore(board, keep)
    assert answer.counts == answer.rows.passing(keep).counts == counts
    assert explorer.explore(board, keep, player=[tags["White"] for tags in every], color=chess.WHITE).counts == counts

    heads = [msgspec.convert(row | {"game": "", "result": "*"}, Head) for row in stored.table("games")]
    assert [head.white for head in passing_heads(heads, keep)] == [tags["White"] for tags in kept]


def test_an_example_game_that_gives_only_its_year_has_no_month(stored):
    explorer = Explorer(stored.root)
    for question in {}, {"player": "year", "color": chess.WHITE}:
        [game] = [
            move["game"]
            for move in explorer.explore(chess.Board(), **question).to_json()["moves"]
            if move["san"] == "e4"
        ]
        assert (game["year"], game["month"], game["winner"]) == (2024, None, "white")


def test_a_row_number_finds_its_game_in_any_file(stored, texts):
    dataset = Explorer(stored.root).dataset
    for row in 0, 69, 70, 120:
        found, given = (chess.pgn.read_headers(io.StringIO(text)) for text in (game_pgn(dataset, row), texts[row]))
        assert found["White"] == given["White"]
    assert game_pgn(dataset, -1) is game_pgn(dataset, 121) is None


@pytest.mark.parametrize(
    ("site", "id", "url"),
    [
        ("lichess", "abcdefgh", "https://lichess.org/abcdefgh"),
        ("chesscom", "12", "https://www.chess.com/game/live/12"),
        ("chesscom", "daily/12", "https://www.chess.com/game/daily/12"),
        ("synthetic", "abcdefgh", None),
    ],
)
def test_a_reviews_head_has_the_fields_and_address_of_its_game(stored, site, id, url):
    row = stored.table("games")[0] | {"site": site, "id": id, "rated": None}
    game, head = msgspec.convert(row, Game), msgspec.convert(row | {"game": ""}, Head)
    assert {name: getattr(head, name) for name in dataclasses.asdict(game)} == dataclasses.asdict(game)
    assert head.url == game.url == url
