"""No eval or review is lost or doubled when datasets meet."""

import pytest

from etl.dataset.dataset import Dataset
from etl.model import manifest
from etl.sources.inputs import SAMPLE
from scoring.engine.search import Eval, Line, Search
from scoring.engine.table import add_searches, stored_searches
from tests.games import games

pytestmark = pytest.mark.heavy


def search(*centipawns):
    return Search(tuple(Line(Eval(cp, None), ("e2e4",)) for cp in centipawns), 10, 1000, len(centipawns), "Engine")


def review(bench, *texts):
    bench.run("review", bench.file("".join(texts)), "--no-engine")


@pytest.fixture
def other(new_bench):
    other = new_bench()
    other.index(games("1. d4 { [%eval 0.2] } d5"))
    return other


@pytest.mark.parametrize("command", ["index", "merge", "pull"])
def test_evals_and_reviews_outlast_the_sample(bench, other, scripted, command):
    bench.index(SAMPLE, limit=10)
    bench.run("evals", "fill", "--positions", 1, "--engine", scripted({"": 17}))
    review(bench, games("1. c4"))
    real = ("index", other.folder / "games-0.pgn") if command == "index" else ("dataset", command, other.root)
    assert "Your evals and reviews stay" in bench.run(*real).stderr
    assert bench.moves() == {"d4": (1, 0, 0)}
    assert [bench.json("evals", "show", "--moves", moves)["eval"] for moves in ("", "d4")] == [0.17, 0.2]
    assert len(bench.table("reviews")) == 1
    bench.index(games("1. e4 { [%eval 0.1] } e5"))
    assert bench.json("dataset", "verify")["ok"]


def test_merging_back_and_forth_stores_each_search_once(bench, other):
    bench.run("dataset", "pull", other.root)
    for key in 1, 2, 3:
        add_searches(other.root, [(key, search(5, 4))])
        add_searches(bench.root, [(key + 10, search(7))])
        assert bench.json("dataset", "merge", other.root)["evals"] == 2
        assert other.json("dataset", "merge", bench.root)["evals"] == 1
    assert len(bench.table("evals")) == len(other.table("evals")) == 1 + 3 * 3


def test_a_search_that_differs_in_one_line_is_taken_whole(bench, other, monkeypatch):
    monkeypatch.setattr("etl.sharing.additions.COMPARED_ROWS", 1)
    keys = range(2**63, 2**63 + 1400)  # One search of three lines is split between two row groups.
    add_searches(bench.root, [(key, search(5, 4, 3)) for key in keys])
    add_searches(other.root, [(key, search(5, 4, 3 if key % 2 else 2)) for key in keys])
    assert bench.json("dataset", "merge", other.root, "--evals-only")["evals"] == 1 + 700 * 3
    assert stored_searches(Dataset(bench.root), keys) == {
        key: [search(5, 4, 3)] if key % 2 else [search(5, 4, 3), search(5, 4, 2)] for key in keys
    }
    assert bench.json("dataset", "verify")["ok"]


def test_a_game_keeps_one_review_and_a_replaced_one_is_mentioned(bench, other):
    ours_newer, theirs_newer, later = games("1. e4"), games("1. e4"), games("1. c4")
    review(bench, theirs_newer)
    review(other, ours_newer.replace("e4", "a3"), theirs_newer.replace("e4", "d4"))
    review(bench, ours_newer)
    assert "a newer review of 1 game" in bench.run("dataset", "merge", other.root).stderr
    review(other, later)
    assert [bench.json("dataset", "merge", other.root)["reviews"] for _ in range(2)] == [1, 0]
    assert sorted(row["moves"][0]["san"] for row in bench.table("reviews")) == ["c4", "d4", "e4"]


def test_games_that_a_dataset_cannot_hold_are_mentioned(bench, other, new_bench):
    other.run("dataset", "export", bench.root, "--no-games")
    (later := new_bench()).index(games("1. e4", UTCDate="2025.01.01"))
    assert "takes only the counts" in bench.run("dataset", "merge", later.root).stderr
    assert manifest.load(bench.root).counted_games == 2


def test_a_mistyped_address_does_not_cost_an_unfinished_pull(bench, other, site, monkeypatch):
    monkeypatch.setattr("etl.sharing.other_dataset.BLOCK_BYTES", 100)
    other.run("dataset", "export", site.folder)
    site.faulty, site.faults = "games", [("drop", 500)] + [("drop", 0)] * 5
    bench.run("dataset", "pull", site.url, status=1)
    bench.run("dataset", "pull", f"{site.url}/typo", status=2)
    bench.run("dataset", "pull", site.url)
    assert site.sent(".parquet") == other.json("dataset", "info")["bytes"]
