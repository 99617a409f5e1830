"""The published example and the 4...Be7 trap, through the commands."""

import json

import chess
import pytest
from pytest import approx

from scoring.engine.search import winning_chance
from tests.games import games

pytestmark = pytest.mark.heavy

FEN = "r1bqkb1r/ppp2ppp/8/2npN3/3n4/1B1PQ3/PPP2PPP/RNB1K2R b KQkq - 2 8"
EVALS = {
    "": {"Ncxb3": -513, "Nf5": -154, "Nce6": -101},
    "Ncxb3": -513,
    "Nf5": -154,
    "Nce6": -101,
    "Ncxb3 Nc6+": -512,
    "Ncxb3 axb3": -733,
}


@pytest.fixture
def engine(bench, scripted):
    replies = {"Nc6+": 445 - 48, "axb3": 159, "cxb3": 30, "Ng6+": 30, "Qxd4": 30}
    text = "".join(games(f"8... Ncxb3 9. {reply}", "0-1", times, FEN=FEN) for reply, times in replies.items())
    bench.index(text + games("8... Ncxb3 9. Nc6+", "1-0", 48, FEN=FEN))
    return "--engine", scripted(EVALS, FEN), "--fen", FEN


def test_complexity(bench, engine):
    mean = bench.json("complexity", *engine, "--moves", "Ncxb3", "--baseline", "mean")
    assert (mean["games"], mean["complexity"]) == (694, approx(0.43, abs=0.005))
    assert [(r["san"], round(r["share"], 3), r["eval"], round(r["loss"], 2)) for r in mean["replies"]] == [
        ("Nc6+", 0.641, -5.12, 0),
        ("axb3", 0.229, -7.33, 1.63),
    ]
    assert bench.json("complexity", *engine, "--moves", "Ncxb3")["complexity"] == approx(0.58, abs=0.005)
    assert (
        "the replies' mean, -5.70" in bench.run("complexity", *engine, "--moves", "Ncxb3", "--baseline", "mean").stdout
    )


def test_candidates(bench, engine):
    options = *engine, "--weighting", "published", "--baseline", "mean"
    found = bench.json("candidates", *options)["candidates"]
    assert [(c["san"], c["eval"], round(c["engine"], 2), c["rejected"]) for c in found] == [
        ("Ncxb3", -5.13, 1, False),
        ("Nf5", -1.54, 1, True),
        ("Nce6", -1.01, 0.84, True),
    ]
    best = found[0]
    assert (best["games"], round(best["shrunk_score"], 3), best["database"]) == (694, 0.919, 1)
    assert best["weights"] == approx({"engine": 0.910, "database": 0.049, "complexity": 0.042}, abs=0.0005)
    assert (best["complexity"], best["score"]) == approx((0.43, 0.98), abs=0.005)
    assert all(
        shown in bench.run("candidates", *options).stdout for shown in ("91.9%", "91/5/4", "axb3", "1.63", "rejected")
    )


def test_the_adaptive_weighting(bench, engine):
    best, unplayed, _ = bench.json("candidates", *engine)["candidates"]
    confidence = 694 / 794
    assert (
        best["weights"]
        == unplayed["weights"]
        == approx({"engine": 1 - 0.65 * confidence, "database": 0.35 * confidence, "complexity": 0.3 * confidence})
    )
    slip = winning_chance(-5.13) - winning_chance(-7.33)
    assert best["complexity"] == approx(159 / 694 * (slip - 0.03) / 0.22 * 694 / 724)
    assert unplayed["shrunk_score"] == approx(646 / 694)


@pytest.mark.parametrize(("gap", "first"), [(10, "d4"), (16, "e4")])
def test_the_most_played_of_nearly_equal_moves_comes_first(bench, scripted, gap, first):
    bench.index(games("1. d4", "1/2-1/2", 60) + games("1. e4", "1/2-1/2", 40))
    engine = scripted({"": {"e4": 30}, "e4": 30, "d4": 30 - 2 * gap + 3})
    assert bench.json("candidates", "--engine", engine)["candidates"][0]["san"] == first


LINE = "e4 e5 Bc4 Nf6 d3 c6 Nf3"


def mirrored(moves):
    board = chess.Board()
    played = [board.push_san(san) for san in moves.split()]
    return " ".join(chess.Move(move.from_square ^ 56, move.to_square ^ 56).uci() for move in played)


@pytest.mark.parametrize("side", ["black", pytest.param("white", marks=pytest.mark.slow)])
def test_the_trap(bench, stockfish, side):
    """White's games are Black's, with the board and the colours turned over."""
    fen = chess.STARTING_FEN if side == "black" else chess.Board().mirror().fen()
    win, loss = ("0-1", "1-0") if side == "black" else ("1-0", "0-1")
    spell = str if side == "black" else mirrored
    table = [("Be7 Nxe5 Qa5+", 80, 10), ("Be7 O-O d6", 55, 55), ("d5 exd5 cxd5", 100, 100), ("d5 Bb3 Bd6", 50, 50)]
    bench.index(
        "".join(
            games(spell(f"{LINE} {moves}"), result, times, FEN=fen)
            for moves, *counts in table
            for result, times in zip((win, loss), counts, strict=True)
        )
    )
    where = "--fen", fen, "--moves", spell(LINE), "--ratings", "1600", "--side", side
    be7, d5, nxe5, qa5 = ("Be7", "d5", "Nxe5", "Qa5+") if side == "black" else ("Be2", "d4", "Nxe4", "Qa4+")

    def first_move(strategy=None):
        options = ("--strategy", strategy, "--lines", 1) if strategy else ()
        bench.run("repertoire", *where, *options, "-o", out := bench.folder / "out.json")
        return json.loads(out.read_text())["tree"][0]

    chosen = first_move()
    assert (chosen["san"], first_move("optimal")["san"], first_move("blend")["san"]) == (be7, be7, be7)
    assert (first_move("winrate")["san"], first_move("popular")["san"]) == (be7, d5)
    assert first_move("engine")["san"] != be7
    assert f"45% go wrong with {nxe5}" in chosen["why"]
    [trap] = bench.json("traps", *where)["traps"]
    assert (trap["moves"][-1], trap["mistake"], trap["share"], trap["refutation"]) == (be7, nxe5, 0.45, qa5)
    assert trap["loss"] > 1.5
    assert (trap["eval"] < 0) == (side == "black")


def test_a_trap_behind_an_unsound_move_is_no_trap(bench, scripted):
    bench.index(games("1. e4 f6 2. d4 g5", times=20) + games("1. e4 e5 2. Nf3 f6", times=10))
    evals = {
        "": 30,
        "e4": 30,
        "e4 f6": 130,
        "e4 f6 d4": 20,
        "e4 f6 d4 g5": 900,
        "e4 e5": 30,
        "e4 e5 Nf3": 30,
        "e4 e5 Nf3 f6": 250,
    }
    found = bench.json("traps", "--side", "white", "--engine", scripted(evals))["traps"]
    assert [(trap["mistake"], trap["loss"], trap["frequency"]) for trap in found] == [
        ("f6", 1, approx(2 / 3)),
        ("f6", 2.2, approx(1 / 3)),
    ]
