"""Leaks are measured against the player's own level, and against the peers that they had at the time."""

import dataclasses
import random

import msgspec
import pytest

from explorer_local import Explorer, Filter
from scoring.review.insights.interval import score_interval
from scoring.review.insights.move_table import selected_moves
from scoring.review.insights.peers import against_peers
from tests.games import games
from tests.scoring.review.club import ME, insights, rows

pytestmark = pytest.mark.heavy

RUY, ITALIAN, SCOTCH = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6", "e4 e5 Nf3 Nc6 Bc4 Bc5 c3 Nf6", "e4 e5 Nf3 Nc6 d4 exd4"
GAMBIT, ENGLISH, PHILIDOR = "d4 d5 c4 e6 Nc3 Nf6", "c4 e5 Nc3 Nf6", "e4 e5 Nf3 d6 d4 exd4"
LINES = RUY, ITALIAN, SCOTCH, GAMBIT, ENGLISH


def black(moves, wins, of, rating=1700, **tags):
    """Games of which Black wins so many, and loses the others."""
    tags = {"WhiteElo": rating, "BlackElo": rating} | tags
    return games(moves, "0-1", wins, **tags) + games(moves, "1-0", of - wins, **tags)


def mine(wins, planted=None, of=50, **tags):
    """My games in each line, with other numbers of wins in the planted ones."""
    return "".join(black(line, (planted or {}).get(line, wins), of, Black=ME, **tags) for line in LINES)


def even_peers(rating=1700, but=()):
    return "".join(black(line, 50, 100, rating) for line in (*LINES, PHILIDOR) if line not in but)


def compared(bench, peers, own, *options):
    bench.index(peers)
    bench.json("review", bench.file(own), "--no-engine")
    return insights(bench, *options)["peers"]


def leaking_lines(peers):
    return [position["line"] for position in peers["positions"] + peers["side_lines"]]


@pytest.mark.parametrize("opponents", [1700, 1815, None])
def test_a_player_who_scores_34_percent_everywhere_has_no_leak(bench, opponents):
    french = black("e4 e6", 60, 100)
    peers = compared(bench, even_peers() + french, mine(17, WhiteElo=opponents))
    assert peers["compared"] > 5
    assert leaking_lines(peers) == []
    assert "No leak stands out from chance" in bench.run("insights", "--player", ME).stdout


def test_a_line_that_is_only_met_against_stronger_players_is_no_leak(bench):
    own = mine(25) + black(PHILIDOR, 5, 50, Black=ME, WhiteElo=2080)
    assert leaking_lines(compared(bench, even_peers(), own)) == []


def test_a_line_that_is_as_hard_for_peers_is_no_leak(bench):
    peers = even_peers(but=[RUY]) + black(RUY, 30, 300)
    assert leaking_lines(compared(bench, peers, mine(25, {RUY: 5}))) == []


def test_a_planted_leak_is_found_once_where_its_games_part_from_the_others(bench):
    peers = compared(bench, even_peers(), mine(20, {RUY: 2}))
    assert leaking_lines(peers) == ["1. e4 e5 2. Nf3 Nc6 3. Bb5"]
    [position] = peers["positions"]
    leak = position["leak"]
    assert rows([leak], "games", "wins", "score", "bins") == [(50, 2, 0.04, [1600])]
    assert (leak["expected"], leak["gap"]) == pytest.approx((0.4, -0.36))
    assert leak["cost"] == pytest.approx(50 * 0.36 * 50 / 70)
    assert leak["gap_interval"][1] < 0
    assert (position["peer_games"], position["better"]) == (100, None)
    assert position["points_lost"] == pytest.approx(50 * (0.5 - 0.04))


def test_two_leaks_are_not_blamed_on_the_move_that_leads_to_both(bench):
    peers = compared(bench, even_peers(), mine(25, {RUY: 4, SCOTCH: 3}) + black(GAMBIT, 25, 50, Black=ME))
    assert leaking_lines(peers) == ["1. e4 e5 2. Nf3 Nc6 3. d4", "1. e4 e5 2. Nf3 Nc6 3. Bb5"]


def test_a_leak_in_a_whole_opening_is_not_listed_for_each_of_its_lines(bench):
    peers = compared(bench, even_peers(), mine(28, dict.fromkeys([RUY, ITALIAN, SCOTCH], 8)))
    assert leaking_lines(peers) == ["1. e4"]


def test_a_leak_with_a_second_move_is_not_blamed_on_the_usual_one(bench):
    peers = compared(bench, even_peers(), mine(25) + black(PHILIDOR, 2, 40, Black=ME))
    [position] = peers["side_lines"]
    assert peers["positions"] == []
    assert (position["games"], position["usual"]["san"]) == (190, "Nc6")
    assert (position["leak"]["games"], position["leak"]["move"]["san"]) == (40, "d6")
    assert "Your costliest leak is 1. e4 e5 2. Nf3 d6. As Black" in bench.run("insights", "--player", ME).stdout


def test_a_player_who_rose_from_1100_to_1900_is_compared_with_the_peers_of_each_time(bench):
    """The Ruy is hard at 1100 and the Scotch at 1900. I was as my peers in the first, and alone in the second."""
    peers = even_peers(1100, [RUY]) + black(RUY, 30, 300, 1100) + even_peers(1900, [SCOTCH])
    peers += black(SCOTCH, 30, 300, 1900)
    early = mine(25, {RUY: 5, SCOTCH: 4}, rating=1100, UTCDate="2019.01.01")
    late = "".join(black(line, 10, 20, 1900, Black=ME) for line in (ITALIAN, GAMBIT))
    found = compared(bench, peers, early + late)
    assert found["bin"] == 1800
    assert rows(found["bins"], "bin", "games", "own_games") == [(1000, 800, 250), (1800, 800, 40)]
    assert rows(found["positions"], "line", "peer_games", "peer_score") == [("1. e4 e5 2. Nf3 Nc6 3. d4", 100, 0.5)]
    assert leaking_lines(insights(bench, "--peer-rating", 1900)["peers"]) == ["1. e4 e5 2. Nf3 Nc6 3. Bb5"]


def test_players_whose_results_are_random_rarely_have_a_leak(bench):
    compared(bench, even_peers(), mine(0, of=20) + black(PHILIDOR, 0, 6, Black=ME))
    explorer, rng = Explorer(bench.root), random.Random(1)
    selection, moves = selected_moves(explorer.dataset, ME, Filter(), None, "chessmetrics")

    def has_leak(score):
        results = rng.choices(["0-1", "1-0"], [score, 1 - score], k=len(selection.games))
        drawn = [
            (msgspec.structs.replace(review, result=result), side)
            for (review, side), result in zip(selection.games, results, strict=True)
        ]
        return bool(leaking_lines(against_peers(explorer, dataclasses.replace(selection, games=drawn), moves, None)))

    assert sum(map(has_leak, [0.34, 0.5, 0.75] * 40)) <= 6


@pytest.mark.parametrize(
    ("rival", "better"),
    [
        (black("e4 e5 Nf3 Nc6 Bb5 Nf6", 150, 200), "Nf6"),
        (black("e4 e5 Nf3 Nc6 Bb5 Nf6", 150, 200, WhiteElo=1600, BlackElo=1790), None),
        (black("e4 e5 Nf3 Nc6 Bb5 Nf6", 10, 13), None),
        (black("e4 e5 Nf3 Nc6 Bb5 g5 {[%eval 2.0]} d4", 150, 200), None),
    ],
    ids=["better", "liked by stronger players", "lucky", "unsound"],
)
def test_a_move_does_better_only_if_it_is_sound_and_gains_beyond_ratings_and_luck(bench, rival, better):
    own = mine(25).replace("Bb5 a6", "Bb5 {[%eval 0.3]} a6") + black(
        RUY.replace("Bb5", "Bb5 {[%eval 0.3]}"), 0, 70, Black=ME
    )
    [position] = compared(bench, even_peers() + rival, own)["positions"]
    assert position["line"] == "1. e4 e5 2. Nf3 Nc6 3. Bb5"
    assert (position["better"] and position["better"]["san"]) == better


def test_a_leak_is_shown_where_another_move_helps(leaky):
    [position] = insights(leaky)["peers"]["positions"]
    assert rows([position], "line", "games", "score", "peer_games") == [("1. e4 e5 2. Nf3", 12, 0, 66)]
    moves = rows([position["usual"], position["better"]], "san", "peer_games", "peer_score")
    assert moves == [("f6", 6, 0), ("Nc6", 60, 0.75)]
    assert position["better"]["checked"]


def test_the_interval_is_wilsons():
    assert score_interval(0.5, 100) == pytest.approx([0.4038, 0.5962], abs=1e-4)
    assert score_interval(0, 10) == pytest.approx([0, 0.2775], abs=1e-4)
