"""The builder's screening evals are never shown as a position's eval."""

import asyncio

import chess
import pytest

from etl.sources.inputs import SAMPLE
from explorer_local import Explorer
from scoring.dossier import make_dossier
from scoring.repertoire import Engines, Plan, build_repertoire
from tests.games import games

pytestmark = pytest.mark.heavy

NODES = 20_000


@pytest.fixture(scope="module")
def built(new_bench, stockfish):
    bench = new_bench()
    bench.index(SAMPLE, limit=9000)
    bench.run("repertoire", "--side", "white", "--lines", 2, "--nodes", NODES, "--save", "Mine")
    return bench


def test_the_explorer_shows_only_full_searches_each_with_its_depth(built):
    rows = [row for row in built.table("evals") if row["rank"] == 1]
    assert any(row["nodes"] < NODES for row in rows)
    full_evals = {(row["cp"], row["depth"]) for row in rows if row["nodes"] >= NODES}
    moves = [move for line in ("", "e4", "d4", "e4 e5") for move in built.json("explore", "--moves", line)["moves"]]
    shown = {(round(100 * move["eval"]), move["depth"]) for move in moves if move.get("eval") is not None}
    assert shown and shown <= full_evals
    assert "Depth" in built.run("explore").stdout


@pytest.mark.parametrize("options", [(), ("--all-evals",)])
def test_an_export_has_no_screening_eval(built, bench, options):
    built.run("dataset", "export", bench.root, *options)
    assert {row["nodes"] for row in bench.table("evals")} == {NODES}


def test_engines_work_inside_a_running_event_loop(bench, stockfish):
    bench.index(games("1. e4 e5 2. Nf3 Nc6", times=30, Black="Rival"))
    explorer, engines = Explorer(bench.root), Engines(nodes=2000, workers=1)

    async def run_cell():
        repertoire = build_repertoire(explorer, chess.WHITE, plan=Plan(lines=1), engines=engines)
        return repertoire, make_dossier(explorer, "Rival", chess.WHITE, engines=engines)

    repertoire, dossier = asyncio.run(run_cell())
    assert (len(repertoire.lines), dossier.weaknesses) == (1, []) and bench.table("evals")


def test_a_position_that_no_game_reached_is_evaluated(bench, stockfish):
    bench.index(games("1. e4"))
    position = "--fen", "8/8/4k3/8/8/4K3/4P3/8 w - - 0 1"
    bench.run("evals", "fill", "--positions", 1, "--nodes", 2000, *position)
    assert [row["nodes"] for row in bench.table("evals") if row["rank"] == 1] == [2000]


def test_an_engine_loads_its_net_before_the_first_search_and_is_told_to_quit(bench, scripted, monkeypatch):
    monkeypatch.setattr("scoring.engine.pool.PATIENCE", 0.5)
    bench.index(games("1. e4"))
    engine = scripted({"": 20}, faults=["load"])
    bench.run("evals", "fill", "--positions", 1, "--nodes", 2000, "--engine", engine)
    assert [row["cp"] for row in bench.table("evals")] == [20]
    assert (bench.folder / "engine.quit").exists()
