"""What makes the default choose a move, what it searches for that, and what it then says."""

import json
import re

import chess
import pytest
from pytest import approx

from explorer_local import Explorer
from explorer_local.notation.position import after, parse_position
from explorer_local.tables.ratings import elo_expectation
from scoring.engine.pool import EnginePool
from scoring.engine.screening import QUICK_SHARE
from scoring.engine.search import Eval, Line, Search
from scoring.repertoire import Engines, Plan, build_repertoire
from tests.games import games
from tests.worlds import scoring

pytestmark = pytest.mark.heavy


def first_move(bench, *options, side="white", moves=""):
    bench.run("repertoire", "--side", side, "--moves", moves, *options, "-o", out := bench.folder / "a.json")
    return json.loads(out.read_text())["tree"][0]


@pytest.fixture
def engine(monkeypatch, stockfish):
    """An engine whose evals, by the moves that lead to a position, may differ between quick and full searches."""
    evals, asked = {}, []

    def search(self, boards, nodes, width, receive):
        def value(board):
            known = {parse_position(moves=moves).epd(): cps for moves, cps in evals.items()}.get(board.epd(), 0)
            return known if isinstance(known, int) else known[nodes == Engines.nodes]

        for board in boards:
            asked.append((board.epd(), nodes))
            best = max(board.legal_moves, key=lambda move: value(after(board, move)) * (1 if board.turn else -1))
            line = Line(Eval(value(board)), (best.uci(),))
            receive(board, Search((line,), 1, nodes, width, "Stockfish, scripted"))

    monkeypatch.setattr(EnginePool, "search", search)
    return evals, asked


@pytest.mark.parametrize("strategy", ["blend", "optimal", "winrate"])
def test_a_move_that_only_stronger_players_like_is_not_chosen(bench, strategy):
    def played(move, lead, edge, times=600):
        wins = round(times * (0.5 + edge + 0.85 * (elo_expectation(lead, 0) - 0.5)))
        return scoring(move, times - wins, wins, WhiteElo=1700 + lead)

    bench.index("".join(played("b3", lead, -0.03) + played("e4", lead - 250, 0.03) for lead in (150, 350)))
    assert first_move(bench, "--no-engine", "--strategy", strategy)["san"] == "e4"
    assert first_move(bench, "--no-engine", "--strategy", "winrate", "--weighting", "published")["san"] == "b3"


def test_a_lucky_rare_move_gives_way_to_the_main_one(bench):
    bench.index(scoring("e4", 500, 500) + scoring("d4", 200, 200) + scoring("a3", 6, 14))
    assert first_move(bench, "--no-engine")["san"] == "e4"


def test_a_move_is_chosen_for_what_we_can_play_after_it(bench):
    bench.index(scoring("e4 e5 Nf3", 290, 310) + scoring("d4 d5 c4", 50, 150) + scoring("d4 d5 e3", 150, 50))
    assert first_move(bench, "--no-engine")["san"] == "d4"


@pytest.mark.parametrize("strategy", ["blend", "optimal"])
@pytest.mark.parametrize(("slips", "chosen"), [(21, "c4"), (140, "Bg5")])
def test_a_few_hung_queens_do_not_make_an_opening_but_a_common_mistake_does(bench, engine, strategy, slips, chosen):
    """Both moves score a half, so only the mistakes can tell them apart."""
    level = scoring("d4 d5 c4 e6", 450, 450) + scoring("d4 d5 Bg5 h6", 152, 152 - slips)
    bench.index(level + games("d4 d5 Bg5 e6", "1-0", slips))
    engine[0].update({"d4 d5": 30, "d4 d5 c4": 30, "d4 d5 c4 e6": 30, "d4 d5 Bg5": 20, "d4 d5 Bg5 e6": 900})
    assert first_move(bench, "--learn", 1, "--strategy", strategy, moves="d4 d5")["san"] == chosen
    assert bench.json("candidates", "--moves", "d4 d5")["candidates"][0]["san"] == chosen


@pytest.mark.parametrize(("full", "is_named"), [(0, False), (150, True)])
def test_a_short_search_alone_calls_no_move_a_mistake(bench, engine, monkeypatch, full, is_named):
    monkeypatch.setattr("scoring.engine.screening.SURE_NODES", Engines.nodes)
    bench.index(scoring("e4 e5", 50, 50) + scoring("e4 c5", 20, 20) + scoring("g4", 100, 100))
    engine[0].update({"": 30, "e4 e5": (200, full), "g4": (-200, -full), "e4": 1})
    why = first_move(bench, "--lines", 1, "--depth", 1)["why"]
    assert ("go wrong with e5, losing about 1.5" in why, "usual g4 loses about 1.5" in why) == (is_named, is_named)
    assert ("go wrong" in why, "usual g4" in why) == (is_named, is_named)


def test_of_equal_moves_one_that_transposes_is_taken(bench):
    lines = {"c4 e6 Nf3 d5": 200, "Nf3 e6 c4 d5": 45, "Nf3 g6 c4 Bg7": 55}
    bench.index("".join(games(f"d4 Nf6 {moves}", "1/2-1/2", times) for moves, times in lines.items()))
    [_, second] = first_move(bench, "--no-engine", side="black", moves="d4")["children"]
    assert (second["san"], second["children"][0]["san"]) == ("Nf3", "e6")


@pytest.mark.parametrize("strategy", ["blend", "optimal", "engine", "popular", "winrate"])
def test_a_move_that_only_a_full_search_refutes_is_dropped(bench, engine, strategy):
    bench.index(scoring("g4", 100, 300) + scoring("e4", 100, 100))
    engine[0].update({"": 30, "g4": (40, -150), "e4": 30})
    assert first_move(bench, "--strategy", strategy, "--lines", 1, "--depth", 1)["san"] == "e4"


@pytest.mark.parametrize(("full", "chosen"), [(0, "f4"), (-60, "e4")])
def test_a_high_scoring_move_that_only_a_quick_search_rejects_gets_a_full_one(bench, engine, full, chosen):
    bench.index(scoring("f4", 100, 300) + scoring("e4", 300, 300))
    engine[0].update({"": 30, "f4": (-35, full), "e4": 30})
    assert first_move(bench, "--lines", 1, "--depth", 1)["san"] == chosen


def test_a_close_rival_gets_a_full_search_and_a_poor_move_only_a_quick_one(bench, engine):
    evals, asked = engine
    bench.index("".join(games(move, "1/2-1/2", times) for move, times in {"e4": 40, "d4": 60, "h4": 30}.items()))
    evals.update({"": 40, "e4": 40, "d4": (18, 38), "h4": -40})
    assert first_move(bench, "--learn", 1, "--strategy", "blend")["san"] == "d4"
    assert {nodes for epd, nodes in asked if epd == parse_position(moves="h4").epd()} == {Engines.nodes // QUICK_SHARE}


@pytest.mark.parametrize("plan", [Plan(lines=4), Plan(cover=10), Plan(lines=3, strategy="blend")])
def test_every_kept_move_is_checked_in_full_and_no_result_depends_on_the_workers(
    new_bench, stockfish, monkeypatch, plan
):
    asked, search = [], EnginePool.search

    def noting(self, boards, nodes, width, receive):
        asked.extend((board.epd(), nodes) for board in boards)
        search(self, boards, nodes, width, receive)

    monkeypatch.setattr(EnginePool, "search", noting)
    text = scoring("e4 e5 Nf3 Nc6 Bb5 a6", 30, 30) + scoring("e4 c5 Nf3 d6", 25, 15) + scoring("e4 c5 c3 d5", 9, 9)
    results = []
    for workers in 1, 3:
        (bench := new_bench()).index(text)
        engines, board = Engines(nodes=8000, workers=workers), parse_position(moves="e4")
        built = build_repertoire(Explorer(bench.root), chess.BLACK, board, plan=plan, engines=engines)
        results.append(([(node.board.epd(), step.move, step.eval) for node, step in built.moves], sorted(asked)))
        assert all((step.to.board.epd(), 8000) in asked for _, step in built.moves)
        asked.clear()
    assert results[0] == results[1]


def test_the_commonest_gap_does_not_rest_on_one_game(bench):
    bench.index(games("e4 e5 Nf3", times=40) + games("e4 e5 Nf3 h6") + games("e4 c5 Nf3", times=10))
    gap = bench.json("repertoire", "--side", "white", "--lines", 1, "--no-engine", "--depth", 3)["commonest_gap"]
    assert (gap["reply"], gap["chance"]) == ("c5", approx(10 / 51, abs=0.001))


def test_a_long_line_ends_where_its_games_run_thin(bench):
    line = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 d6"
    bench.index(games(line, times=50) + games(f"{line} c3 O-O h3 Na5", times=3))
    question = "repertoire", "--side", "black", "--moves", "e4", "--no-engine"
    assert (bench.json(*question)["moves"], bench.json(*question, "--weighting", "published")["moves"]) == (7, 9)


def test_reasons_give_gain_and_risk_and_no_percentage_of_a_handful(bench, engine):
    bench.index(scoring("e4 e5 Nf3", 150, 250) + scoring("e4 c5 Nf3", 3, 1) + scoring("d4 d5", 250, 150))
    engine[0].update({"": 40, "d4": 40, "e4": 10})
    chosen = first_move(bench, "--depth", 3, "-o", pgn := bench.folder / "a.pgn")
    assert (chosen["san"], chosen["risk"], chosen["score"]) == ("e4", 0.3, approx(251 / 404))
    assert chosen["gain_interval"][0] < chosen["gain"] < chosen["score"] - 0.5
    assert re.search(r"worth \+[\d.]+ ± [\d.]+ points.*it risks 0.3 pawns, and the engine prefers d4", chosen["why"])
    text = pgn.read_text()
    assert "4 of 404 games." in text and text.count("% of replies") == 1
    assert len(re.findall(r"scores \d+% ± \d+", text)) == text.count("scores") == 3


def test_the_headline_is_the_honest_score_and_too_few_games_are_said_first(bench):
    bench.index(scoring("e4 e5 Nf3", 1, 13) + scoring("e4 c5 Nf3", 1, 3) + scoring("d4 d5 c4", 10, 2))
    question = "repertoire", "--side", "white", "--no-engine"
    shown, summary = bench.run(*question).output, bench.json(*question)
    assert summary["honest_interval"][0] < summary["honest_score"] < summary["expected_score"] - 0.2
    assert f"Honest score {summary['honest_score']:.1%} ±" in shown
    assert f"{summary['expected_score']:.1%}" not in shown
    assert shown.index(f"needs about {summary['games_needed']:,} from its start, and has 30") < shown.index("1.e4")


def test_one_opponent_is_filled_in_by_players_of_their_rating(bench):
    weak, strong = {"WhiteElo": 1100, "BlackElo": 1100}, {"WhiteElo": 2300, "BlackElo": 2300}
    rival = games("e4 Na6 d4", "1-0", Black="Rival", **weak)
    bench.index(scoring("e4 e5 Nf3", 60, 60, **weak) + scoring("e4 c5 Nf3", 200, 200, **strong) + rival)
    replies = first_move(bench, "--opponent", "Rival", "--no-engine")["children"]
    assert [reply["san"] for reply in replies] == ["Na6", "e5"]
    assert bench.json("repertoire", "--side", "white", "--opponent", "Rival", "--no-engine")["honest_score"] < 0.53
