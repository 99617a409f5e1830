"""Real files against python-chess, against the published counts, and against DuckDB."""

import json

import duckdb
import pytest

from etl.model.filter import Filter
from etl.model.position_key import position_key
from explorer_local.notation.position import parse_position
from tests import oracle


@pytest.fixture(scope="module")
def expected(shared):
    return json.loads((shared / "expected" / "2013-01.json").read_text())


@pytest.mark.parametrize("name", ["slice_2020-01_evals.pgn.zst", "slice_2025-05.pgn.zst"])
def test_every_row_of_a_modern_dump(bench, shared, name):
    bench.index(shared / "dumps" / name)
    assert bench.rows() == oracle.count(oracle.text_of(shared / "dumps" / name))


@pytest.mark.parametrize("limit", [1500, pytest.param(None, marks=pytest.mark.slow)])
def test_every_row_of_january_2013(bench, january_dump, limit):
    bench.index(january_dump, limit=limit)
    texts = oracle.text_of(january_dump).split("[Event ")[1:][:limit]
    assert bench.rows() == oracle.count("".join(f"[Event {text}" for text in texts))


@pytest.mark.parametrize("name", ["lichess_export.pgn", "chesscom_export.pgn"])
def test_every_row_of_a_players_export(bench, shared, name):
    bench.index(shared / "players" / name)
    assert bench.rows() == oracle.count((shared / "players" / name).read_text())


AWKWARD = {
    "anastasian-lewis": (1, {}),
    "antichess-programfox": (0, {"variant_antichess": 2}),
    "backslash_header": (1, {}),
    "black2move": (0, {"illegal_move": 1}),
    "castling": (1, {}),
    "chessbase-empty-line": (1, {}),
    "comment_before_moves": (1, {}),
    "cutechess-fischerrandom": (0, {"variant_chess960": 4}),
    "kasparov-deep-blue-1997": (6, {}),
    "no_moves_two_games": (0, {"no_moves": 2}),
    "no_result": (0, {"no_moves": 1}),
    "non_ascii": (1, {}),
    "square_bracket_in_header": (1, {}),
    "stockfish-learning": (1, {}),
    "uci-moves": (1, {}),
    "unescaped_quote_header": (0, {"unfinished": 1}),
    "utf8-bom": (0, {"no_moves": 2}),
    "variations": (1, {}),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_but_ordinary_files(bench, shared, name):
    path = shared / "pgn" / f"{name}.pgn"
    result = bench.index(path)
    assert (result.games, result.skipped) == AWKWARD[name]
    has_late_null_move = name == "anastasian-lewis"
    assert ["late move" in warning for warning in bench.warnings] == ([True] if has_late_null_move else [])
    assert bench.rows() == oracle.count(path.read_text("utf-8-sig"))


def totals(root):
    query = f"SELECT count(DISTINCT key), count(*), sum(white + draws + black) FROM '{root}/positions/**/*.parquet'"
    return dict(zip(["positions", "rows", "results"], duckdb.sql(query).fetchall()[0], strict=True))


def test_januarys_totals(january, january_dump, bench, expected):
    assert totals(january.root) == expected["min_games_1"]
    assert bench.index(january_dump, min_games=2).games == expected["games"]
    assert totals(bench.root) == expected["min_games_2"]
    assert bench.json("dataset", "info")["positions"] == expected["min_games_2"]["positions"]


def test_januarys_queries(january, expected):
    for query in expected["queries"]:
        keep = Filter(query.get("speeds"), query.get("ratings"), until=query.get("until"))
        assert position_key(parse_position(moves=query["moves"])) == query["key"]
        assert january.moves(query["moves"], filter=keep) == {
            san: tuple(n) for san, n in query["white_draws_black"].items()
        }


@pytest.mark.parametrize("moves", ["", "e4 c5", "d4 d5 c4 c6 cxd5", "e4 e6 e5 d5"])
def test_duckdb_reads_the_files_and_agrees_with_explore(january, moves):
    rows = duckdb.sql(
        f"""SELECT uci, sum(white), sum(draws), sum(black), round(sum(rating_sum) / sum(white + draws + black))
        FROM '{january.root}/positions/**/*.parquet'
        WHERE key = {position_key(parse_position(moves=moves))} AND speed = 'blitz' AND rating >= 1400
        GROUP BY uci"""
    ).fetchall()
    answer = january.json("explore", "--moves", moves, "--speeds", "blitz", "--ratings", "1400+")
    assert rows
    assert set(rows) == {(m["uci"], m["white"], m["draws"], m["black"], m["averageRating"]) for m in answer["moves"]}


def test_duckdb_finds_each_example_game_by_its_row(january):
    mismatches, found = duckdb.sql(
        f"""SELECT count(*) FILTER (NOT contains(g.moves, p.uci) OR g.speed != p.speed), count(*)
        FROM '{january.root}/positions/**/*.parquet' p
        JOIN read_parquet('{january.root}/games/**/*.parquet', filename = true, file_row_number = true) g
        ON p.game = parse_filename(g.filename, true)::UBIGINT + g.file_row_number
        WHERE p.key = {position_key(parse_position())}"""
    ).fetchall()[0]
    assert found > 300
    assert mismatches == 0
