"""What follows a position or a structure, against a count by python-chess."""

from collections import Counter

import chess
import pytest

from explorer_local import Explorer
from tests import oracle
from tests.games import games

CARLSBAD = "8/pp3ppp/2p5/3p4/3P4/4P3/PP3PPP/8"
EXCHANGE = "1. d4 d5 2. c4 e6 3. Nc3 Nf6 4. cxd5 exd5 5. Bg5 c6 6. e3"
MINORITY = f"{EXCHANGE} Be7 7. Rb1 Nbd7 8. b4 Nf8 9. b5 Ng6"
CENTRAL = f"{EXCHANGE} Be7 7. Nge2 O-O 8. f3 Re8 9. e4 h6"


def by_moves(plans):
    return {" ".join(plan["moves"]): plan for plan in plans}


def test_breaks_and_manoeuvres_are_found_with_their_shares_and_model_games(bench):
    best = games(MINORITY, White="Strong", WhiteElo=2400, BlackElo=2400)
    bench.index(
        games(MINORITY, times=2) + best + games(MINORITY, "0-1", times=3) + games(CENTRAL, times=2) + games("1. e4")
    )
    found = bench.json("plans", "--pawns", CARLSBAD)
    white, black = by_moves(found["white"]), by_moves(found["black"])
    assert (found["games"], white["b4 b5"]["share"], white["e4"]["share"]) == (8, 0.75, 0.25)
    assert [white["b4 b5"]["kind"], white["b4"]["kind"], black["Nd7 Nf8 Ng6"]["kind"]] == [
        "break",
        "advance",
        "manoeuvre",
    ]
    assert [found["model_games"][0][name] for name in ("white", "moves")] == ["Strong", ["b4", "b5"]]
    assert bench.json("plans", "--moves", EXCHANGE) == found
    assert "b4–b5" in bench.run("plans", "--pawns", CARLSBAD).stdout


def test_a_plan_that_stronger_players_like_scores_no_more_for_that(bench):
    def results(moves, wins, **tags):
        return games(moves, times=wins, **tags) + games(moves, "0-1", times=100 - wins, **tags)

    bench.index(results(MINORITY, 76, WhiteElo=1900) + results(CENTRAL, 50))
    white = by_moves(bench.json("plans", "--pawns", CARLSBAD)["white"])
    assert [white[moves]["score"] for moves in ("b4 b5", "e4")] == pytest.approx([0.5, 0.5], abs=0.01)
    assert white["e4"]["interval"] == pytest.approx([0.4, 0.6], abs=0.01)


def test_plans_need_a_pattern_and_say_when_no_game_has_it(bench):
    bench.index(games("1. e4"))
    assert "--pawns" in bench.run("plans", status=2).stderr
    assert "No game comes to this" in bench.run("plans", "--pawns", CARLSBAD).stdout


@pytest.mark.parametrize("limit", [20_000, pytest.param(None, marks=pytest.mark.slow)])
def test_masters_play_b4_and_b5_in_the_carlsbad_as_often_as_python_chess_counts(bench, shared, limit):
    bench.index(shared / "masters" / "twic_2012-2018.pgn.zst", limit=limit, max_ply=1)
    pushes, reached = Counter(), 0
    for game in Explorer(bench.root).search(pawns=CARLSBAD).pgn_games():
        boards, moves = list(oracle.boards_of(game)), list(game.mainline_moves())
        start, reached = oracle.first_ply(boards, oracle.fits(pawns=CARLSBAD)), reached + 1
        has_come = False
        for board, move in zip(boards[start : start + 20], moves[start:], strict=False):
            san = board.san(move).rstrip("+") if board.turn == chess.WHITE else None
            pushes.update({"b4": san == "b4", "b4 b5": san == "b5" and has_come})
            has_come = san == "b4" or (has_come and move.to_square != chess.B4)  # It must be the same pawn.
    found = bench.json("plans", "--pawns", CARLSBAD)
    white = by_moves(found["white"])
    assert found["games"] == reached > 100
    assert {moves: white[moves]["games"] for moves in pushes} == pushes
    assert white["b4 b5"]["kind"] == "break"


def test_a_repertoires_lines_end_with_their_plans_and_a_model_game_in_each_export(bench, stockfish):
    bench.index(games(MINORITY, times=30, White="Model") + games(MINORITY, "0-1", times=10))
    pgn, page, document = (bench.folder / f"out.{extension}" for extension in ("pgn", "html", "json"))
    build = "--side", "white", "--moves", f"{EXCHANGE} Be7", "--depth", 15, "--nodes", 2000, "--workers", 1
    bench.run("repertoire", *build, "--pin", bench.file(f"{MINORITY} *"), "-o", pgn, "-o", page, "-o", document)
    for text in pgn.read_text(), page.read_text():
        assert "b5 (100%)" in text
        assert "Model (1700)" in text
    assert '"model_games"' in document.read_text()
