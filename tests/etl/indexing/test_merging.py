"""Builds are merged as they pile up, with their rows as they are."""

import shutil
from collections import Counter
from types import SimpleNamespace

from etl.indexing import merging, updating
from etl.model import manifest
from etl.model.manifest import Build, KeyedFile
from tests import oracle
from tests.games import games, random_games


def builds(bench):
    return manifest.load(bench.root).positions


def test_many_builds_become_few_with_the_rows_of_one(bench):
    texts = random_games(3, 36, plies=12)
    for at in range(0, len(texts), 3):
        bench.index("".join(texts[at : at + 3]))
        assert len(builds(bench)) <= merging.FEW_BUILDS
    totals = Counter()
    for row in bench.table("positions"):
        for name in "white", "draws", "black", "rating_sum", "expected_sum":
            totals[*list(row.values())[:5], name] += row[name]
    names = "white", "draws", "black", "rating_sum", "expected_sum"
    rows = oracle.count("".join(texts)).items()
    assert totals == {(*cell, name): figure for cell, row in rows for name, figure in zip(names, row, strict=False)}
    assert bench.json("dataset", "verify")["ok"]


def test_merged_supplements_stay_exact(bench, monkeypatch):
    monkeypatch.setattr(updating, "MIN_GAMES_FOR_SUPPLEMENT", 0)
    monkeypatch.setattr(updating, "MIN_STORED_PER_NEW_GAME", 0)
    for _ in range(4):
        bench.index(games("1. e4 e5 2. Nf3", times=2) + games("1. e4 c5 2. Nf3"), min_games=2)
    assert len(builds(bench)) == 1
    assert (bench.moves("e4"), bench.moves("e4 c5")) == ({"e5": (8, 0, 0), "c5": (4, 0, 0)}, {"Nf3": (4, 0, 0)})
    assert manifest.load(bench.root).is_counted_with(2)


def test_the_rows_that_are_written_again_stay_in_step_with_those_added():
    def build(rows):
        return Build(1, 1, rows, (KeyedFile(rows, 0, "", 0, "", 0, 0),))

    kept, written = [build(10**6)], 0
    for number in range(1000):
        kept.append(build(100 + number))
        if due := merging.due(kept):
            written += (rows := sum(each.rows for each in due))
            kept = [*(each for each in kept if each not in due), build(rows)]
        assert len(kept) <= 7
    assert written <= 20 * sum(range(100, 1100))


def test_a_short_disk_leaves_the_builds_as_they_are(bench, monkeypatch):
    monkeypatch.setattr(merging, "shutil", SimpleNamespace(disk_usage=lambda _: SimpleNamespace(free=0)))
    for _ in range(4):
        bench.index(games("1. e4"))
    assert (len(builds(bench)), bench.warnings, bench.moves()) == (4, [merging.NO_ROOM], {"e4": (4, 0, 0)})
    monkeypatch.setattr(merging, "shutil", shutil)
    bench.index(games("1. e4"))
    assert (len(builds(bench)), bench.moves()) == (1, {"e4": (5, 0, 0)})
