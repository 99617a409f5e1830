"""Engines as they really behave, and whose evals serve whom."""

import chess
import pytest

from scoring.engine import uci
from scoring.engine.info import best_lines
from tests.games import games
from tests.programs import find_program

ROUND = "info depth {} multipv {} score cp {} nodes {} pv {}".format


def heard(*lines, nodes=1000):
    found, depth = best_lines(lines, chess.Board(), nodes)
    return depth, [(line.moves[0], line.eval.cp) for line in found]


def test_a_round_of_mixed_depths_gives_way_to_the_last_whole_one():
    whole = ROUND(7, 1, 30, 500, "e2e4"), ROUND(7, 2, 20, 500, "d2d4")
    mixed = ROUND(8, 1, 50, 900, "d2d4"), ROUND(7, 2, 30, 900, "e2e4")
    assert heard(*whole, *mixed) == (7, [("e2e4", 30), ("d2d4", 20)])


@pytest.mark.parametrize(
    "last",
    [
        "info depth 6 score cp 90 nodes 900 pv ",
        "info depth 6 score cp 90 nodes 900 pv e2e5",
        "info depth 6 score cp 90 upperbound nodes 900 pv d2d4",
        "info depth 6 score cp 90 nodes 5000 pv d2d4",
        "info string depth 6 score cp 90 pv d2d4",
    ],
)
def test_a_last_line_that_says_nothing_sure_is_passed_over(last):
    assert heard("info depth 5 score cp 20 nodes 500 pv e2e4 e7e5", last) == (5, [("e2e4", 20)])


def test_fields_come_in_any_order_and_lines_are_sorted():
    lines = "info multipv 1 score cp +5 wdl 1 2 3 depth 4 pv e2e4", "info\tpv d2d4 depth 4 multipv 2 score  cp 9"
    assert heard(*lines) == (4, [("d2d4", 9), ("e2e4", 5)])


@pytest.mark.parametrize("name", ["toga2", "glaurung"])
def test_other_real_engines_give_the_same_evals_twice(new_bench, name):
    """Toga ignores `go nodes`."""
    engine = find_program(name)
    tables = []
    for workers in 1, 2:
        (bench := new_bench()).index(games("e4 e5 Nf3"))
        bench.run("evals", "fill", "--engine", engine, "--nodes", 20_000, "--workers", workers)
        tables.append(bench.table("evals"))
    assert tables[0] == tables[1]
    assert len(tables[0]) == 12


def test_an_engine_that_is_slow_to_start_is_waited_for_as_long_as_the_user_says(bench, scripted, monkeypatch):
    monkeypatch.setattr(uci, "START_SECONDS", 0.1)
    bench.index(games("e4"))
    slow = bench.file(f'#!/bin/sh\nsleep 0.5\nexec "{scripted({"": 20})}"\n', "slow")
    slow.chmod(0o755)
    question = "evals", "fill", "--positions", 1, "--engine", slow
    assert "set $TABIYA_ENGINE_SECONDS" in bench.run(*question, status=2).stderr
    monkeypatch.setenv("TABIYA_ENGINE_SECONDS", "60")
    assert bench.json(*question)["evaluated"] == 1


def test_one_engines_evals_do_not_serve_for_anothers(bench, scripted, stockfish):
    bench.index(games("e4"))
    other = "--engine", scripted({"": 900, "e4": 900})

    def searched(*options):
        return bench.json("evals", "fill", "--positions", 1, *options)["evaluated"]

    assert [searched("--nodes", 2000), searched("--nodes", 1000, *other), searched("--nodes", 9000, *other)] == [
        1,
        1,
        1,
    ]
    assert [
        searched("--nodes", 2000),
        searched("--nodes", 2000, "--engine", stockfish),
        searched("--nodes", 9, *other),
    ] == [0, 0, 0]
    assert searched("--nodes", 3000) == 1
    assert (
        "Stockfish serve in place"
        in bench.run("evals", "fill", "--positions", 1, "--nodes", 9, "--engine", "false").stderr
    )
