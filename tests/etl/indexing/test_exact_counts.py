"""The counts do not depend on how the games were divided among runs."""

import json
import logging
from itertools import pairwise

import duckdb
import pytest

from etl.indexing import counting, updating
from etl.model import manifest
from explorer_local import Explorer
from tests import oracle
from tests.games import games, random_games

pytestmark = pytest.mark.heavy

TEXTS = random_games(seed=5, count=150, plies=9)
BOUNDARIES = (0, 61, 62, 90, 93, 140, 150)


@pytest.fixture(params=["recount", "supplement"])
def method(request, monkeypatch):
    if request.param == "supplement":
        monkeypatch.setattr(updating, "MIN_GAMES_FOR_SUPPLEMENT", 0)
        monkeypatch.setattr(updating, "MIN_STORED_PER_NEW_GAME", 0)
    return request.param


@pytest.mark.parametrize("min_games", [2, 3, 7])
def test_after_each_run_the_rows_add_up_to_those_of_one_build(bench, method, min_games):
    for start, stop in pairwise(BOUNDARIES):
        bench.index("".join(TEXTS[max(0, start - 2) : stop]), min_games=min_games)
        assert bench.sum_rows() == oracle.count("".join(TEXTS[:stop]), min_games=min_games)
    assert (len(manifest.load(bench.root).positions) > 1) == (method == "supplement")


def test_the_default_threshold_follows_the_size_of_the_whole_dataset(bench, method, monkeypatch):
    monkeypatch.setattr(counting, "LARGE_BUILD", 80)
    thresholds = [bench.index("".join(TEXTS[start:stop])).min_games for start, stop in pairwise(BOUNDARIES)]
    assert thresholds == [1, 1, 2, 2, 2, 2]
    assert bench.sum_rows() == oracle.count("".join(TEXTS), min_games=2)


@pytest.mark.parametrize(("first", "second"), [(1, 3), (3, 1)])
def test_another_min_games_takes_effect_even_without_new_games(bench, first, second):
    bench.index(source := bench.file("".join(TEXTS)), min_games=first)
    assert bench.index(source, min_games=second).games == 0
    assert bench.rows() == oracle.count("".join(TEXTS), min_games=second)


def test_builds_that_each_dropped_rare_positions_are_reported_and_then_recounted(bench, caplog):
    bench.index("".join(TEXTS[:100]), min_games=2)
    document = json.loads((bench.root / "manifest.json").read_text())
    document["positions"][0]["parts"] = 2
    (bench.root / "manifest.json").write_text(json.dumps(document))
    with caplog.at_level(logging.WARNING):
        Explorer(bench.root)
    assert "small counts may be too low" in caplog.text
    bench.index("".join(TEXTS[100:]))
    assert manifest.load(bench.root).is_counted_with(2)


def test_counts_without_games_are_not_added_if_rare_positions_were_dropped(bench, new_bench):
    exports = []
    for date in "2024.01.01", "2024.02.01":
        (source := new_bench()).index(games("1. e4", times=2, UTCDate=date), min_games=2)
        source.run("dataset", "export", export := source.folder / "export", "--no-games")
        exports.append(export)
    bench.run("dataset", "pull", exports[0])
    assert "cannot be added exactly" in bench.run("dataset", "merge", exports[1], status=2).stderr


def test_january_2013_in_seven_uneven_runs_has_the_rows_of_one_run(bench, new_bench, january_dump, method):
    (reference := new_bench()).index(january_dump, min_games=2)
    texts = oracle.text_of(january_dump).split("[Event ")[1:]
    for start, stop in pairwise((0, 700, 41_000, 41_001, 77_000, 80_500, 112_000, len(texts))):
        bench.index("".join(f"[Event {text}" for text in texts[start:stop]), min_games=2)

    def sum_rows(root):
        return duckdb.sql(f"""
            SELECT key, uci, speed, rating, month, sum(COLUMNS('^(white|draws|black|.*_sum)$')), max(game)
            FROM '{root}/positions/**/*.parquet' GROUP BY ALL ORDER BY ALL
        """).to_arrow_table()

    expected = sum_rows(reference.root)
    assert len(expected) == 491_117
    assert sum_rows(bench.root).equals(expected)
