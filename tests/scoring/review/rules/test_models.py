"""Each threshold, formula and mate rule at its edge, for both colours. Evals here are from the mover's side."""

import math
from statistics import pstdev

import chess
import pytest

from explorer_local.notation.position import parse_position
from scoring.engine.search import Eval
from scoring.review.positions import Positions
from scoring.review.rules import chessmetrics, lichess
from scoring.review.rules.ending import ending
from scoring.review.rules.phase import phase
from scoring.review.rules.swing import Swing


@pytest.fixture(params=chess.COLORS, ids=["white", "black"])
def mover(request):
    return request.param


@pytest.fixture
def swing(mover):
    def value(given):
        sign = 1 if mover == chess.WHITE else -1
        if isinstance(given, str):
            return Eval(mate=sign * int(given[1:]))
        return None if given is None else Eval(cp=sign * given)

    def make(before, after, second=None, **facts):
        return Swing(mover, value(before), value(after), second_best=value(second), **facts)

    return make


def test_a_loss_is_never_negative_and_a_lost_game_is_not_lost_twice(swing):
    losses = {(30, 29): 1, (30, 31): 0, (1001, 1000): 0, (5000, 999): 1, (-1000, -3000): 0, (2000, -2000): 2000}
    assert {pair: chessmetrics.loss(swing(*pair)) for pair in losses} == losses
    assert chessmetrics.loss(swing(30, -500, is_best=True)) == 0


def test_accuracy_falls_from_100_to_0(swing):
    found = [chessmetrics.verdict(swing(0, -cpl)).accuracy for cpl in (0, 1, 100, 348, 349)]
    assert found == [100, pytest.approx(98.9734, abs=1e-4), pytest.approx(34.786, abs=1e-3), found[3], 0]
    assert 0 < found[3] < 0.02


def test_each_class_ends_below_its_limit(swing):
    classes = {0: "Great", 49: "Great", 50: "Good", 99: "Good", 100: "Inaccuracy", 199: "Inaccuracy"}
    classes |= {200: "Mistake", 999: "Mistake", 1000: "Blunder"}
    assert {cpl: chessmetrics.verdict(swing(400, 400 - cpl)).grade for cpl in classes} == classes


def test_a_brilliancy_is_the_best_move_by_more_than_300_and_no_recapture(swing):
    def grade(*evals, **facts):
        return chessmetrics.verdict(swing(*evals, **{"is_best": True} | facts)).grade

    assert [grade(50, 50, -250), grade(50, 50, -251), grade(50, 50)] == ["Best", "Brilliancy", "Best"]
    assert grade(50, 50, -251, is_recapture=True) == "Best"
    assert grade(50, 50, -251, is_best=False) == "Great"
    assert [grade("#2", "#1", 700), grade("#2", "#1", 699), grade(3000, 3000, 1000)] == ["Best", "Brilliancy", "Best"]


def test_the_mate_rules_of_chessmetrics(swing):
    verdicts = {
        ("#2", "#9"): (100, "Great"),
        ("#-5", "#-1"): (100, "Great"),
        ("#-5", None): (100, "Great"),
        (-699, "#-3"): (0, "Blunder"),
        (-700, "#-3"): (chessmetrics.accuracy(300), "Mistake"),
        (-1000, "#-3"): (100, "Great"),
        ("#3", 699): (0, "Blunder"),
        ("#3", 700): (chessmetrics.accuracy(300), "Mistake"),
        ("#3", 1000): (100, "Great"),
        ("#3", "#-3"): (0, "Blunder"),
        (0, "#4"): (100, "Great"),
    }
    assert {pair: chessmetrics.verdict(swing(*pair)) for pair in verdicts} == verdicts


@pytest.mark.parametrize("model", [chessmetrics, lichess])
def test_a_missing_eval_gives_no_verdict_unless_the_move_is_known_to_be_best(swing, model):
    assert model.verdict(swing(None, 20)) == model.verdict(swing(20, None)) == (None, None)
    assert model.verdict(swing(None, "#1", is_best=True)) == (100, "Best")


def test_win_chance_is_lichesss_curve_within_1000(swing, mover):
    def chance(cp):
        return lichess.win_chance(swing(cp, 0).before, mover)

    for cp in -1000, -300, 0, 1, 999, 1000:
        assert chance(cp) == pytest.approx(50 + 50 * (2 / (1 + math.exp(-0.00368208 * cp)) - 1))
    assert chance(999) < chance(1000) == chance(1001) == chance("#7")
    assert chance(-1001) == chance("#-1") == chance(-1000)


def test_lichesss_accuracy_has_a_point_of_grace(swing):
    assert [lichess.accuracy(drop) for drop in (-5, 0, 0.22, 89)] == [100, 100, 100, 0]
    assert 99.9 < lichess.accuracy(0.23) < 100
    assert 0 < lichess.accuracy(88) < 0.1
    assert lichess.verdict(swing(0, -100)).accuracy == pytest.approx(67.24, abs=0.01)


def test_lichess_marks_drops_of_5_10_and_15_points(swing):
    marks = ["Good", "Inaccuracy", "Inaccuracy", "Mistake", "Mistake", "Blunder"]
    assert [lichess.mark(drop) for drop in (4.999, 5, 9.999, 10, 14.999, 15)] == marks
    assert [lichess.verdict(swing(0, -cpl)).grade for cpl in (54, 55, 110, 111, 168, 169)] == marks
    assert lichess.verdict(swing(0, -169, is_best=True)).grade == "Best"
    assert [lichess.verdict(swing(before, 750)).grade for before in (1000, 1500)] == ["Good", "Inaccuracy"]


def test_the_mate_rules_of_lichess(swing):
    by_lead = {700: "Blunder", 701: "Mistake", 999: "Mistake", 1000: "Inaccuracy"}
    assert {lead: lichess.verdict(swing(-lead, "#-3")).grade for lead in by_lead} == by_lead
    assert {lead: lichess.verdict(swing("#3", lead)).grade for lead in by_lead} == by_lead
    others = {("#3", "#-3"): "Blunder", ("#2", "#9"): "Good", ("#-9", "#-1"): "Good", (0, "#5"): "Good"}
    assert {pair: lichess.verdict(swing(*pair)).grade for pair in others} == others


@pytest.mark.parametrize(("plies", "size"), [(1, 2), (29, 2), (30, 3), (79, 7), (80, 8), (90, 8)])
def test_a_window_is_a_tenth_of_the_plies_and_the_first_moves_share_one(plies, size):
    chances = [50 + 9 * math.sin(at * at) + 3 * (at % 2) for at in range(plies + 1)]
    windows = [chances[:size]] * (size - 2) + [chances[at : at + size] for at in range(plies + 2 - size)]
    assert lichess.volatilities(chances) == pytest.approx([max(0.5, pstdev(window)) for window in windows])


def test_a_weight_is_held_between_a_half_and_12():
    assert lichess.volatilities([50, 50.9, 52.1, 75.9, 51.7, None, None]) == pytest.approx(
        [0.5, 0.6, 11.9, 12, 0.5, 0.5]
    )


def test_a_games_accuracy_is_halfway_between_the_weighted_and_the_harmonic_mean():
    assert lichess.game_accuracy([(100, 1), (50, 3)]) == pytest.approx((62.5 + 200 / 3) / 2)
    assert lichess.game_accuracy([(100, 1), (0, 1)]) == pytest.approx((50 + 2 / 1.01) / 2)
    assert lichess.game_accuracy([]) is None


def test_phases_at_their_edges(mover):
    def at(pieces, number, rating=None, earlier=None):
        board = chess.Board(f"k7/8/8/8/8/8/PPPPPPPP/K7 w - - 0 {number}")
        board.turn = mover
        for square, symbol in enumerate(pieces, chess.A4):
            board.set_piece_at(square, chess.Piece.from_symbol(symbol))
        return phase(Positions(board.fen(), []).all[0], number, rating, earlier)

    full = "QqRrRrBbBbNnN"
    for rating, last in (None, 10), (599, 8), (600, 9), (1799, 10), (1800, 11):
        assert (at(full, last, rating), at(full, last + 1, rating)) == ("Opening", "Middlegame")
    assert at(full[:12], 1) == "Middlegame"
    assert [at("qRrBbNn", 30), at("QRrBbN", 30), at("RRrBbNn", 30)] == ["Middlegame", "Endgame", "Endgame"]
    assert at("qRrBbNn", 30, earlier="Endgame") == "Endgame"


SHUFFLE = "Nf3 Nf6 Ng1 Ng8 " * 2
STALEMATE = "k7/8/1K6/8/8/8/8/2Q5 w - - 0 1"


@pytest.mark.parametrize(
    ("expected", "fen", "moves", "result", "wordings"),
    [
        ("checkmate", None, "f3 e5 g4 Qh4#", "0-1", [None, "Normal", "Bo won by checkmate"]),
        ("resignation", None, "e4", "1-0", [None, "Normal", "NORMAL", "time_abandoned won by resignation"]),
        ("timeout", None, "e4", "1-0", ["Time forfeit", "resigner won on time", "Al won by won on time"]),
        ("timeout", None, "e4", "1/2-1/2", ["Time forfeit", "Game drawn by timeout vs insufficient material"]),
        ("stalemate", STALEMATE, "Qc7", "1/2-1/2", [None, "Normal", "Game drawn by stalemate"]),
        ("repetition", None, SHUFFLE, "1/2-1/2", [None, "Normal", "Game drawn by repetition"]),
        (
            "insufficient",
            "k7/8/8/8/8/8/q7/KB6 w - - 0 1",
            "Kxa2",
            "1/2-1/2",
            ["Normal", "Game drawn by insufficient material"],
        ),
        ("agreement", None, "e4 e5", "1/2-1/2", [None, "Normal", "Game drawn by agreement"]),
        ("abandoned", None, "e4", "1-0", ["Abandoned", "Al won - game abandoned"]),
        ("other", "k7/8/8/8/8/8/8/KR6 w - - 99 80", "Rb2", "1/2-1/2", ["Normal", "Game drawn by 50-move rule"]),
        ("other", None, "e4", "*", [None, "Unterminated", "Rules infraction"]),
        ("other", None, "", "1-0", [None]),
    ],
)
def test_an_ending_is_alike_in_every_wording(expected, fen, moves, result, wordings):
    game = Positions(fen, [move.uci() for move in parse_position(fen, moves).move_stack])
    assert {ending(game, result, wording) for wording in wordings} == {expected}
