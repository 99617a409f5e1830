"""Lichess's counting rules, one by one."""

import chess
import chess.polyglot
import pytest

from etl.model.filter import Filter
from etl.model.position_key import position_key
from tests import oracle
from tests.games import games, random_games

pytestmark = pytest.mark.heavy


def test_results_are_counted_by_move(bench):
    bench.index(games("1. e4 e5", times=3) + games("1. e4 c5", "0-1", times=2) + games("1. d4", "1/2-1/2"))
    assert bench.moves() == {"e4": (3, 0, 2), "d4": (0, 1, 0)}
    assert bench.moves("e4") == {"e5": (3, 0, 0), "c5": (0, 0, 2)}


def test_a_games_last_position_is_not_counted(bench):
    bench.index(games("1. e4 e5"))
    assert bench.moves("e4 e5") == {}


def test_transpositions_meet(bench):
    bench.index(games("1. d4 Nf6 2. c4 e6") + games("1. c4 Nf6 2. d4 e6", "0-1"))
    assert bench.moves("d4 Nf6 c4") == {"e6": (1, 0, 1)}


def test_a_repeated_position_counts_once_with_its_last_move(bench):
    bench.index(games("1. Nf3 Nf6 2. Ng1 Ng8 3. Nc3 Nc6 4. Nb1 Nb8 5. e4"))
    assert bench.moves() == {"e4": (1, 0, 0)}
    assert bench.moves("Nf3") == {"Nf6": (1, 0, 0)}


def test_a_repetition_is_not_a_second_game_for_min_games(bench):
    bench.index(games("1. e4 e5 2. Nf3 Nf6 3. Ng1 Ng8 4. d4") + games("1. d4"), min_games=2)
    assert {cell[0] for cell in bench.rows()} == {position_key(chess.Board())}


def test_lost_castling_rights_make_another_position(bench):
    bench.index(games("1. e4 e5 2. Ke2 Ke7 3. Ke1 Ke8 4. d4"))
    assert bench.moves("e4 e5") == {"Ke2": (1, 0, 0)}
    assert bench.moves("e4 e5 Ke2 Ke7 Ke1 Ke8") == {"d4": (1, 0, 0)}


def test_a_legal_en_passant_makes_another_position(bench):
    bench.index(games("1. e4 e6 2. e5 d5 3. exd6") + games("1. e4 d5 2. e5 e6 3. d4"))
    assert bench.moves("e4 e6 e5 d5") == {"exd6": (1, 0, 0)}
    assert bench.moves("e4 d5 e5 e6") == {"d4": (1, 0, 0)}


@pytest.mark.parametrize(
    ("fen", "is_legal"),
    [
        ("4r1k1/3p4/8/4P3/8/8/8/4K3 b - - 0 1", False),  # Pinned on its file.
        ("6k1/3p4/8/K3P2r/8/8/8/8 b - - 0 1", False),  # Both pawns would leave the king's rank.
        ("2b3k1/3p4/8/4P3/8/7K/8/8 b - - 0 1", False),  # The push uncovers a check.
        ("4r1k1/3p4/8/2P1P3/8/8/8/4K3 b - - 0 1", True),  # One of two capturers is free.
        ("1b4k1/3p4/8/4P3/8/8/7K/8 b - - 0 1", True),  # It captures along the pin.
        ("6k1/3p4/8/4P3/4K3/8/8/8 b - - 0 1", True),  # It takes the pawn that gives check.
    ],
)
def test_en_passant_is_in_the_key_only_where_it_is_legal(bench, fen, is_legal):
    board = chess.Board(fen)
    board.push_san("d5")
    text = games(f"1... d5 2. {board.san(next(iter(board.legal_moves)))}", FEN=fen)
    bench.index(text)
    assert bench.rows() == oracle.count(text)
    assert position_key(board) in {cell[0] for cell in bench.rows()}
    assert (position_key(board) == chess.polyglot.zobrist_hash(board)) == is_legal


def test_castling_is_stored_as_the_kings_move_and_promotion_with_its_piece(bench):
    text = games("1. O-O O-O-O 2. a8=N b1=Q 3. Kg2", FEN="r3k3/P7/8/8/8/8/1p6/4K2R w Kq - 0 1")
    bench.index(text)
    assert bench.table("games")[0]["moves"] == "e1g1 e8c8 a7a8n b2b1q g1g2"
    assert bench.rows() == oracle.count(text)


CONTROLS = {
    "ultraBullet": ["0+0", "29+0", "10.931+0.109"],
    "bullet": ["30+0", "0+1", "179+0", "139+1"],
    "blitz": ["140+1", "180", "479+0"],
    "rapid": ["480+0", "1499+0"],
    "classical": ["1500+0", "900+15", "21599+0", "40/7200:20/3600:900+30"],
    "correspondence": ["21600+0", "-", "1/86400"],
    None: ["?", None],
}
SPEED_EDGES = {control: speed for speed, controls in CONTROLS.items() for control in controls}


def test_every_speed_edge(bench):
    bench.index("".join(games("1. e4", TimeControl=control) for control in SPEED_EDGES))
    assert [game["speed"] for game in bench.table("games")] == list(SPEED_EDGES.values())


@pytest.mark.parametrize(("below", "edge"), list(zip(oracle.BINS, oracle.BINS[1:], strict=False)))
def test_every_rating_edge_floors_the_mean(bench, below, edge):
    bench.index(
        games("1. e4", WhiteElo=edge - 101, BlackElo=edge + 100)
        + games("1. d4", WhiteElo=edge - 101, BlackElo=edge + 101)
    )
    assert {cell[1]: cell[3] for cell in bench.rows()} == {"e2e4": below, "d2d4": edge}


def test_what_a_game_does_not_say_is_null_and_counts_until_it_is_filtered(bench):
    bench.index(games("1. e4", BlackElo="?", TimeControl=None, UTCDate="2024.??.??"))
    assert [cell[2:] for cell in bench.rows()] == [(None, None, None)]
    assert bench.moves() == {"e4": (1, 0, 0)}
    for keep in Filter(speeds="rapid"), Filter(ratings="0+"), Filter(since="1900"), Filter(until="2100"):
        assert bench.moves(filter=keep) == {}


def test_only_the_first_plies_count_and_only_they_must_be_legal(bench):
    result = bench.index(games("1. e4 e5 2. Nf3 Ke3") + games("1. e4 e5 2. Ke3"), max_ply=3)
    assert (result.games, result.skipped) == (1, {"illegal_move": 1})
    assert sorted(cell[1] for cell in bench.rows()) == ["e2e4", "e7e5", "g1f3"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (games("1. e4", BlackTitle="BOT"), "bot"),
        (games("1. e4", "*"), "unfinished"),
        (games(""), "no_moves"),
        (games("1. e4", Variant="Crazyhouse"), "variant_crazyhouse"),
        (games("1. e4", Variant="King of the Hill"), "variant_kingofthehill"),
        (games("1. e4", Variant="fischerandom"), "variant_chess960"),
        (games("1. e4", FEN="nbbrknrq/pppppppp/8/8/8/8/PPPPPPPP/NBBRKNRQ w KQkq - 0 1"), "variant_chess960"),
        (games("1. e4", FEN="8/8/8/8/8/8/8/8 w - - 0 1"), "bad_fen"),
    ],
)
def test_games_that_are_left_out(bench, text, reason):
    result = bench.index(text + games("1. d4", Variant="From Position", WhiteTitle="GM"))
    assert (result.games, result.skipped) == (1, {reason: 1})


@pytest.mark.parametrize("min_games", [1, 2, 5])
def test_random_games_equal_the_oracle(bench, min_games):
    text = "".join(random_games(seed=min_games, count=150, plies=130))
    bench.index(text, min_games=min_games, max_ply=120)
    assert bench.rows() == oracle.count(text, 120, min_games)


def test_build_filters_keep_what_the_same_question_would(bench, new_bench):
    text, keep = "".join(random_games(7, 200, plies=6)), Filter("blitz,rapid", "1400,1600,1800", "2024-01", "2024-01")
    everything = new_bench()
    everything.index(text)
    result = bench.index(text, keep=keep)
    assert bench.moves() == everything.moves(filter=keep) != {}
    assert result.games + result.skipped["filtered"] == 200
