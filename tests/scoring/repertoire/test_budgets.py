"""`--cover`, `--learn` and `--no-gambits`."""

import os
import shutil
from collections import Counter
from typing import get_args

import chess
import chess.pgn
import pytest
from pytest import approx

from explorer_local import Explorer
from explorer_local.notation.position import after, parse_position
from scoring.settings import Strategy
from tests.games import games
from tests.worlds import scoring

pytestmark = pytest.mark.heavy

BLACK = "repertoire", "--side", "black", "--moves", "e4"


def our_moves(path, side):
    with path.open() as text:
        waiting, found = [chess.pgn.read_game(text)], {}
    while waiting:
        node = waiting.pop()
        waiting += node.variations
        if node.variations and node.turn() == side:
            found[node.board().epd()] = node.variations[0].move
    return found


def followed(bench, path, side, moves):
    """Walks every way through a PGN, apart from the builder. Gives the book moves, and each missing reply's chance."""
    explorer, book, gaps = Explorer(bench.root), our_moves(path, side), Counter()

    def walk(board, chance):
        if board.turn == side:
            return chance + walk(after(board, book[board.epd()]), chance)
        counts, total = explorer.lookup(board), 0
        for reply in counts.moves:
            reached, share = after(board, reply.move), chance * reply.games / counts.games
            if reached.epd() not in book:
                gaps[board.epd(), board.san(reply.move)] += share
            elif not reached.is_repetition(2):
                total += walk(reached, share)
        return total

    return walk(parse_position(moves=moves), 1.0), gaps


@pytest.fixture(scope="module")
def club(new_bench):
    bench = new_bench()
    table = {
        "Nf3 Nc6 Bb5 a6 Ba4 Nf6": 30,
        "Nf3 Nc6 Bc4 Bc5": 25,
        "Nf3 Nc6 Nc3 Nf6 d4 exd4": 8,
        "Nc3 Nc6 Nf3 Nf6 d4 exd4": 8,
    }
    table |= {"f4 d5": 20, "d4 exd4": 5, "Qh5 Nc6": 2, "a3 d5": 1, "h3 d5": 1}
    bench.index("".join(games(f"e4 e5 {moves}", "1/2-1/2", times) for moves, times in table.items()))
    return bench


@pytest.mark.parametrize("strategy", get_args(Strategy))
@pytest.mark.parametrize(("cover", "moves", "gap"), [(4, 5, 0.2), (20, 10, 0.02), (50, 11, 0.01)])
def test_every_reply_that_is_met_often_enough_is_answered_and_no_other(club, strategy, cover, moves, gap):
    out = club.folder / "cover.pgn"
    summary = club.json(*BLACK, "--cover", cover, "--strategy", strategy, "--no-engine", "-o", out)
    book_moves, gaps = followed(club, out, chess.BLACK, "e4")
    assert (summary["moves"], summary["book_moves"]) == (moves, approx(book_moves))
    assert summary["commonest_gap"]["chance"] == approx(max(gaps.values())) == approx(gap)
    assert summary["coverage"] == approx(club.json("backtest", out, "--side", "black")["coverage"])


@pytest.mark.parametrize("strategy", get_args(Strategy))
def test_the_positions_to_learn_are_those_that_are_met_most(club, strategy):
    summary = club.json(*BLACK, "--learn", 6, "--strategy", strategy, "--no-engine")
    assert (summary["moves"], summary["book_moves"]) == (6, approx(1 + 0.63 + 0.3 + 0.3 + 0.25 + 0.2))
    assert (summary["commonest_gap"]["reply"], summary["commonest_gap"]["chance"]) == ("Nc3", approx(0.08))


def test_a_budget_that_the_games_or_the_depth_cannot_meet_says_so(club):
    assert "fill only 10 of 50 positions" in club.json(*BLACK, "--learn", 50, "--no-engine")["shortfall"]
    assert "Raise --depth" in club.json(*BLACK, "--cover", 10, "--depth", 4, "--no-engine")["shortfall"]
    assert club.json(*BLACK, "--cover", 50, "--learn", 3, "--no-engine")["moves"] == 3


@pytest.mark.parametrize("options", ["--cover 0", "--learn -1", "--cover 50 --lines 5", "--learn 5 --lines 5"])
def test_a_budget_that_cannot_be_meant_is_refused(club, options):
    assert options.split()[0] in club.run(*BLACK, *options.split(), "--no-engine", status=2).stderr


def test_gaps_are_filled_up_to_a_cover_and_the_given_moves_stay(club):
    mine, out = club.file("1. e4 e5 2. h3 h6 (2... d5) 3. a3 a6"), club.folder / "filled.pgn"
    club.run("repertoire", "--side", "black", "--fill-gaps", mine, "--cover", 4, "--no-engine", "-o", out)
    assert sorted(map(str, our_moves(out, chess.BLACK).values())) == sorted(
        ["e7e5", "h7h6", "a7a6", "b8c6", "a7a6", "g8f6", "f8c5"]
    )
    assert out.read_text().count("New.") == 4


@pytest.mark.parametrize("side", ["white", pytest.param("black", marks=pytest.mark.slow)])
def test_on_real_games_a_cover_holds_and_learning_outlasts_lines(january, new_bench, stockfish, side):
    bench = new_bench()
    shutil.copytree(january.root, bench.root, copy_function=os.link)
    start, out = "e4 e5" if side == "white" else "d4", bench.folder / "a.pgn"
    question = "repertoire", "--side", side, "--moves", start, "--nodes", 1000, "--workers", 1
    summary = bench.json(*question, "--cover", 40, "-o", out)
    book_moves, gaps = followed(bench, out, side == "white", start)
    assert summary["book_moves"] == approx(book_moves)
    assert summary["commonest_gap"]["chance"] == approx(max(gaps.values())) and max(gaps.values()) < 1 / 40
    lines = bench.json(*question, "--lines", 6)
    assert bench.json(*question, "--learn", lines["moves"])["book_moves"] > 1.05 * lines["book_moves"]


GAMBITS = (
    scoring("e4 e5 f4 exf4 Nf3 g5 Bc4 Bg7", 20, 180)
    + scoring("e4 e5 d4 exd4 c3 dxc3 Nxc3 Nc6", 20, 130)
    + scoring("e4 e5 d4 exd4 Qxd4 Nc6 Qe3 Nf6", 20, 30)
    + scoring("e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6", 70, 50)
)


@pytest.mark.parametrize("strategy", ["blend", "optimal", "popular", "winrate"])
@pytest.mark.parametrize("budget", ["--lines=3", "--cover=10", "--learn=2"])
def test_without_gambits_no_line_gives_up_a_pawn_but_an_exchange_is_none(bench, strategy, budget):
    bench.index(GAMBITS)
    question = "repertoire", "--side", "white", "--moves", "e4 e5", "--strategy", strategy, budget, "--no-engine"

    def moves(*options):
        bench.run(*question, *options, "-o", out := bench.folder / "a.pgn")
        return set(map(str, our_moves(out, chess.WHITE).values()))

    assert moves() & {"f2f4", "c2c3"}
    assert not (calm := moves("--no-gambits")) & {"f2f4", "c2c3"}
    assert "g1f3" in calm or {"d2d4", "d1d4"} <= calm


def test_a_given_gambit_is_kept_with_a_warning(bench):
    bench.index(GAMBITS)
    question = "repertoire", "--side", "white", "--no-gambits", "--no-engine", "--lines", 1
    assert "ends material down" in bench.run(*question, "--pin", bench.file("1. e4 e5 2. f4")).stderr
    assert "ends material down" not in bench.run(*question, "--moves", "e4 e5 f4 exf4").stderr


def test_on_real_games_no_line_without_gambits_ends_material_down(january, new_bench, stockfish):
    bench = new_bench()
    shutil.copytree(january.root, bench.root, copy_function=os.link)
    question = "repertoire", "--side", "white", "--moves", "e4 c5 d4", "--lines", 5, "--nodes", 4000

    def balances(*options):
        bench.run(
            *question, "--strategy", "popular", "--pgn-style", "lines", *options, "-o", out := bench.folder / "a.pgn"
        )
        with out.open() as text:
            ends = [game.end().board().board_fen() for game in iter(lambda: chess.pgn.read_game(text), None)]
        values = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9}
        return [
            sum(value * (end.count(name.upper()) - end.count(name)) for name, value in values.items()) for end in ends
        ]

    assert min(balances("--pin", bench.file("1. e4 c5 2. d4 cxd4 3. c3"))) < 0
    assert min(balances("--no-gambits")) >= 0
