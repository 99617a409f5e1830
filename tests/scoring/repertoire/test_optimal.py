"""`--strategy optimal` and `--fill-gaps`."""

import json
import os
import shutil

import chess
import pytest
from pytest import approx

from etl.model.progress import Progress
from explorer_local import Explorer
from explorer_local.notation.position import line_of, parse_position
from scoring.repertoire import Engines, Method, Plan, build_repertoire
from scoring.repertoire.course import read_course
from scoring.repertoire.export.remarks import why
from tests.worlds import scoring

pytestmark = pytest.mark.heavy


def build(bench, moves="e4", plan=None, **options):
    plan, board = Plan(strategy="optimal", **plan or {}), None if moves is None else parse_position(moves=moves)
    return build_repertoire(
        Explorer(bench.root), chess.BLACK, board, plan=plan, engines=Engines(enabled=False), **options
    )


def lines(repertoire):
    return [" ".join(node.board.san(step.move) for node, step in path) for path in repertoire.lines]


@pytest.fixture(scope="module")
def club(new_bench):
    """1...e5 scores more than 1...c5, unless one knows what to do next. Against 2. Nf3 nothing is to be gained."""
    bench = new_bench()
    table = {
        "e5 Nf3 Nc6": (330, 270),
        "c5 Nf3 d6": (150, 150),
        "c5 c3 d5": (90, 10),
        "c5 c3 e5": (10, 90),
        "c5 b4 cxb4": (45, 5),
        "c5 b4 b6": (5, 45),
    }
    bench.index("".join(scoring(f"e4 {moves}", *wins) for moves, wins in table.items()))
    return bench


def test_a_move_is_chosen_for_what_follows_and_lines_go_where_they_gain_most(club):
    built = build(club, plan={"lines": 2})
    assert (lines(built), built.shortfall) == (["c5 c3 d5", "c5 b4 cxb4"], None)
    assert "more by what follows" in why(built.root, built.root.steps[0])
    assert (built.forecast.baseline, built.forecast.score) == (approx(0.525), approx(0.7, abs=0.02))
    assert list(built.forecast.curve) == [1, 2, 12]
    assert built.forecast.curve[1] < built.forecast.score == approx(built.forecast.curve[12])


def test_the_curve_is_shown_and_a_budget_that_cannot_be_filled_says_so(club):
    question = "repertoire", "--side", "black", "--moves", "e4", "--strategy", "optimal", "--no-engine"
    shown = club.run(*question, "-o", page := club.folder / "a.html")
    assert "10 more lines would add 0.00 points" in shown.stdout
    assert "10 more lines would add 0.00 points" in page.read_text()
    assert "only 3 of 22 lines" in shown.stderr
    summary = club.json(*question)
    assert {"lines": 22, "score": summary["honest_score"]} in summary["curve"]


def test_progress_is_reported(club):
    class Reached(Progress, list):
        reach = list.append

    build(club, progress=(progress := Reached()))
    assert progress[-1] == 3


def test_a_pinned_move_is_kept_though_it_scores_badly(club):
    assert "c5 c3 e5" in lines(build(club, pins=club.file("1. e4 c5 2. c3 e5")))


@pytest.mark.parametrize(
    ("max_loss", "max_line_loss", "line"),
    [(0.5, 1.0, "d5 exd5 c6"), (0.5, 0.75, "d5 exd5 Qxd5"), (0.5, 0.3, "e5"), (0.3, 1.0, "e5")],
)
def test_both_a_move_and_a_whole_line_must_be_sound(bench, max_loss, max_line_loss, line):
    start, first = "e4 { [%eval 0.2] }", "d5 { [%eval 0.6] } exd5"
    bench.index(
        scoring(f"{start} e5 {{ [%eval 0.2] }} Ke2", 0, 1)
        + scoring(f"{start} e5 {{ [%eval 0.2] }}", 80, 120)
        + scoring(f"{start} {first} Qxd5 {{ [%eval 0.6] }} Nc3", 120, 80)
        + scoring(f"{start} {first} c6 {{ [%eval 1.0] }} Nc3", 160, 40)
    )
    plan = {"lines": 1, "depth": 4, "max_line_loss": max_line_loss}
    assert lines(build(bench, plan=plan, method=Method(max_loss=max_loss))) == [line]


def test_a_transposition_is_shared_and_a_repetition_is_not_followed(bench):
    bench.index(
        scoring("d4 Nf6 c4 e6 Nf3 b6", 30, 0)
        + scoring("d4 Nf6 Nf3 e6 c4 d5", 0, 20)
        + scoring("d4 Nf6 Nc3 Ng8 Nb1 Nf6", 0, 10)
    )
    built = build(bench, "d4", {"lines": 1})
    assert (lines(built), len(built.paths), built.coverage) == (["Nf6 c4 e6 Nf3 b6"], 2, approx(50 / 60))
    assert lines(build(bench, "d4", {"lines": 2}))[1] == "Nf6 Nc3 Ng8"


def test_a_line_that_transpositions_save_is_not_blamed_on_the_games_or_the_depth(bench):
    one_line = "Nf6 c4 e6 Nf3 b6", "Nf6 Nf3 e6 c4 b6"
    four_lines = (f"d5 {reply} e6 Nc3 Nf6 Nf3 Be7" for reply in ("c4", "Bf4", "e3", "g3"))
    bench.index("".join(scoring(f"d4 {moves}", 30, 30) for moves in (*one_line, *four_lines)))
    assert len(build(bench, "d4", {"lines": 3}).lines) == 3
    assert (
        build(bench, "d4", {"lines": 2}).shortfall == "This has 1 of 2 lines, since the next better choice needs more."
    )


def test_gaps_are_filled_where_that_gains_most_and_the_given_moves_stay(club):
    mine = club.file("1. e4 c5 2. Nf3 (2. h4 h5) e6 (2... d6) 3. d4 cxd4 *\n\n1. e4 c5 2. a3")
    built = build(club, None, {"lines": 1}, fill_gaps=mine, progress=club.warnings)
    assert (line_of(built.root.board), lines(built)) == ("1. e4", ["c5 Nf3 e6 d4 cxd4", "c5 c3 d5", "c5 h4 h5"])
    assert [why(node, step).startswith("New.") for node, step in built.moves] == [False, False, False, True, False]
    assert built.forecast.score - built.forecast.curve[0] == approx(0.4 / 3, abs=0.02)
    assert "e6 is taken and not d6" in club.warnings[0]


def test_a_repertoire_without_gaps_comes_back_as_it_is(club):
    built = build(club, None, fill_gaps=club.file("1. e4 e5 2. Nf3 Nc6"))
    assert (lines(built), "only 0 of 22" in built.shortfall) == (["e5 Nf3 Nc6"], True)


def test_on_real_games_every_limit_holds_and_filling_gaps_keeps_each_move(january, new_bench, stockfish):
    bench = new_bench()
    shutil.copytree(january.root, bench.root, copy_function=os.link)
    first, tree, second = (bench.folder / name for name in ("first.pgn", "first.json", "second.pgn"))
    common = "repertoire", "--side", "black", "--nodes", 500, "--workers", 1, "--holdout", 0.5, "--depth", 8
    question = *common, "--moves", "e4 c5 Nf3 d6 d4", "--strategy", "optimal", "--lines", 2, "--max-loss", 0.3
    summary = bench.json(*question, "-o", first, "-o", tree)
    assert summary["lines"] == 2
    assert [point["score"] for point in summary["curve"]] == sorted(point["score"] for point in summary["curve"])
    before = tree.read_bytes()
    bench.run(*question, "--engine", "false", "-o", tree)
    assert (tree.read_bytes(), json.loads(before)["tree"][0]["san"]) == (before, "cxd4")

    bench.run(*common, "--fill-gaps", first, "--lines", 2, "-o", second)
    before, then = ({(k, s.move) for k, s in read_course(f, chess.BLACK).our_moves.items()} for f in (first, second))
    assert before < then
    assert bench.json("backtest", second, "--side", "black", "--holdout", 0.5)["overlap"] == 0
