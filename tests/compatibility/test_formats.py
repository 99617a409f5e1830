"""Format 2 keeps its meaning, and lives in one dataset with format 1."""

import gzip
import shutil
from pathlib import Path

import duckdb
import polars as pl
import pyarrow.parquet as pq
import pytest

from etl.model.schema import WHOLE_GAMES
from explorer_local import Explorer
from tests import oracle
from tests.compatibility.surface.example import ONE_WORKER
from tests.games import games

FORMATS = Path(__file__).with_name("formats")
SOURCE = FORMATS / "invented.pgn.gz"
LONG = list(oracle.read_games(gzip.decompress(SOURCE.read_bytes()).decode()))
MAX_PLY, LATE = 6, "1. f4 d5 2. Nf3 g6 3. e3 Bg7 4. Be2 Nf6"
CUT_SHORT = sum(len(list(game.mainline_moves())) >= MAX_PLY for game in LONG)


def copy_of(bench, format):
    shutil.copytree(FORMATS / str(format), bench.root)
    return bench


def lines(bench):
    return [list(game.mainline_moves()) for game in Explorer(bench.root).search().pgn_games()]


def assert_whole(bench):
    assert lines(bench)[: len(LONG)] == [list(game.mainline_moves()) for game in LONG]
    assert bench.json("search", "--material", "KK")["cut_short"] == 0
    assert bench.json("dataset", "verify")["ok"]


@pytest.fixture
def mixture(bench):
    copy_of(bench, 1).run("index", bench.file(games(LATE, White="Anna")), *ONE_WORKER)
    return bench


def test_format_2_opens_with_its_moves_its_annotations_and_its_players(bench):
    before = copy_of(bench, 2).snapshot()
    assert bench.json("dataset", "info")["format"] == 2
    assert_whole(bench)
    [match] = bench.json("search", "--player", "müller, jörg", "--eco", "C20")["matches"]
    stored = Explorer(bench.root).game(match["number"])
    assert [(n.clock(), n.eval()) for n in stored.mainline()] == [(n.clock(), n.eval()) for n in LONG[-1].mainline()]
    assert [stored.headers[tag] for tag in ("Event", "Round", "WhiteTitle")] == ["Invented open", "1.2", "FM"]
    assert bench.snapshot() == before


def test_format_2_takes_more_games_and_knows_its_own(bench):
    result = copy_of(bench, 2).json("index", SOURCE, bench.file(games(LATE)), *ONE_WORKER)
    assert (result["games"], result["completed"]) == (1, 0)
    assert_whole(bench)


def test_a_search_of_format_1_says_how_many_games_are_cut_short(bench):
    found = copy_of(bench, 1).run("search", "--material", "KK")
    assert f"{CUT_SHORT} games of those searched are not stored to the end" in found.stderr
    assert lines(bench) == [list(game.mainline_moves())[:MAX_PLY] for game in LONG]
    assert bench.json("dataset", "info")["format"] == 1


def test_indexing_the_source_again_makes_its_games_whole_and_counts_nothing_twice(mixture):
    before = [mixture.table(name) for name in ("games", "positions")]
    result = mixture.json("index", SOURCE, *ONE_WORKER)
    assert (result["games"], result["completed"]) == (0, len(LONG))
    assert [mixture.table(name) for name in ("games", "positions")] == before
    assert_whole(mixture)
    assert mixture.json("index", SOURCE, *ONE_WORKER)["completed"] == 0


def test_a_mixture_reads_in_duckdb_and_polars(mixture):
    tables = {name: f"{mixture.root}/{name}/**/*.parquet" for name in ("games", "whole_games", "players", "positions")}
    rows = {name: len(pl.read_parquet(files)) for name, files in tables.items()}
    assert rows == {name: len(duckdb.sql(f"FROM '{files}'").fetchall()) for name, files in tables.items()}
    assert (rows["games"], rows["whole_games"]) == (len(LONG) + 1, 1)
    row = "regexp_extract(filename, '(\\d{12})[^/]*$', 1)::UBIGINT + file_row_number AS game"
    numbered = {name: f"(SELECT *, {row} FROM '{files}')" for name, files in tables.items()}
    joined = f"SELECT white, plies FROM {numbered['games']} JOIN {numbered['whole_games']} USING (game)"
    assert duckdb.sql(joined).fetchall() == [("Anna", 8)]


@pytest.mark.parametrize("way", ["compact", "pull", "slice", "merge"])
def test_a_mixture_is_compacted_exported_pulled_and_merged_with_each_game_as_it_is(mixture, new_bench, way):
    before, other = lines(mixture), mixture if way == "compact" else new_bench()
    if way == "compact":
        mixture.run("dataset", "compact", *ONE_WORKER)
    elif way == "pull":
        mixture.run("dataset", "export", archive := mixture.folder / "export.zip")
        other.run("dataset", "pull", archive)
    elif way == "slice":
        mixture.run("dataset", "export", other.root, "--min-games", 2, *ONE_WORKER)
    else:
        other.run("index", other.file(games("1. a3")), "--max-ply", MAX_PLY)
        other.run("dataset", "merge", mixture.root, *ONE_WORKER)
    assert lines(other)[-len(before) :] == before
    assert other.json("search", "--material", "KK")["cut_short"] == CUT_SHORT
    assert "Only the first 6 plies" in other.run("dataset", "info").stdout
    assert other.json("search", "--player", "Anna")["games"] == 1
    assert other.json("dataset", "verify")["ok"]


@pytest.mark.parametrize("formats", [(1, 2), (2, 1)])
def test_a_merge_of_the_same_games_in_both_formats_has_them_whole(new_bench, formats):
    ours, theirs = (copy_of(new_bench(), format) for format in formats)
    assert ours.json("dataset", "merge", theirs.root, *ONE_WORKER)["games"] == 0
    assert_whole(ours)


def test_verify_names_a_damaged_file_of_whole_games(bench):
    [path] = (copy_of(bench, 2).root / "whole_games").rglob("*.parquet")
    data = bytearray(path.read_bytes())
    moves = pq.read_metadata(path).row_group(0).column(WHOLE_GAMES.names.index("packed_moves"))
    data[moves.data_page_offset + moves.total_compressed_size - 1] ^= 1
    path.write_bytes(data)
    assert "whole_games" in bench.run("dataset", "verify", status=1).output
    assert "is damaged" in bench.run("search", "--pieces", "7K/8/8/8/8/8/8/8", status=1).stderr
