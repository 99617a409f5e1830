"""Games are stored to their end, in the code that the manual describes."""

import chess
import pytest

from explorer_local import Explorer
from tests import oracle
from tests.games import games, varied_games

TABLES = ("games", "whole_games", "players", "positions")
NUMBERED = {chess.KING: 1, chess.QUEEN: 2, chess.ROOK: 2, chess.BISHOP: 2, chess.KNIGHT: 2, chess.PAWN: 8}
ANNOTATED = "1. e4 {[%eval 0.3] [%clk 0:03:00]} e5 {[%clk 0:02:58.5]} 2. Qh5 {[%eval #-9]} Nc6"


def steps(role):
    """The ranks ahead and the files toward h, both modulo 8, that a man of that role can go."""
    if role == chess.PAWN:
        return [(1, 0), (1, 1), (1, 7), (2, 0)]
    found = set()
    for square in chess.SQUARES:
        (board := chess.BaseBoard(None)).set_piece_at(square, chess.Piece(role, chess.WHITE))
        found |= {((to // 8 - square // 8) % 8, (to - square) % 8) for to in board.attacks(square)}
    return sorted(found)


CODES = [(role, number, step) for role, men in NUMBERED.items() for number in range(men) for step in steps(role)]


def unpacked(fen, packed):
    """Reads moves by docs/dataset.md alone."""
    board, data, numbers = chess.Board(fen or chess.STARTING_FEN), iter(packed), {}

    def men(piece):
        return {number: square for square, number in numbers.items() if board.piece_at(square) == piece}

    def give_number(square):
        piece = board.piece_at(square)
        numbers[square] = next((n for n in range(NUMBERED[piece.piece_type]) if n not in men(piece)), None)

    for square in sorted(board.piece_map(), key=lambda at: at if board.color_at(at) else chess.square_mirror(at)):
        give_number(square)
    for code in data:
        if code == 255:
            both = next(data) + 256 * next(data)
            move = chess.Move(both % 64, both // 64 % 64, both // 4096 or None)
        elif code >= 253:
            move = board.parse_san("O-O" if code == 253 else "O-O-O")
            rook, side = (move.from_square + 3, 1) if code == 253 else (move.from_square - 4, -1)
            numbers[move.from_square + side] = numbers.pop(rook)
        else:
            role, number, (ranks, files) = CODES[code]
            start = men(chess.Piece(role, board.turn))[number]
            move = chess.Move(
                start, chess.square((start + files) % 8, (start // 8 + (ranks if board.turn else -ranks)) % 8)
            )
        board.push(move)
        numbers[move.to_square] = numbers.pop(move.from_square)
        if move.promotion:
            del numbers[move.to_square]
            give_number(move.to_square)
    return board


def test_the_manuals_description_of_the_code_reads_every_move(bench):
    bench.index(text := varied_games(1, 36, 240), max_ply=6)
    rows = [{**game, **whole} for game, whole in zip(bench.table("games"), bench.table("whole_games"), strict=True)]
    assert len(CODES) == 164
    assert {253, 254, 255} <= {code for row in rows for code in row["packed_moves"]}
    for row, game in zip(rows, oracle.read_games(text), strict=True):
        end = unpacked(row["fen"], row["packed_moves"])
        assert (end.move_stack, row["plies"]) == (list(game.mainline_moves()), len(end.move_stack))
        sides = (end.occupied_co[color] & ~end.kings for color in (chess.WHITE, chess.BLACK))
        counts = [(men & kind).bit_count() for men in sides for kind in (end.pawns, ~end.pawns)]
        assert f"{row['material']:04x}" == "{:x}{:x}{:x}{:x}".format(*counts)


def assert_round_trip(bench, other, **options):
    bench.run("dataset", "export", pgn := bench.folder / "all.pgn")
    other.index(pgn, **options)
    for name in TABLES:
        assert other.table(name) == bench.table(name)


def test_export_and_then_index_give_the_same_tables(bench, new_bench):
    odd = {
        "White": 'A \\"B\\" }',
        "Event": "Open",
        "Round": "1.2",
        "WhiteTitle": "GM",
        "Site": "?",
        "UTCDate": "2024.??.??",
    }
    text = varied_games(2, 36, 200) + games(ANNOTATED, **odd) + games("1. e4 e5 2. Nf3 Nc6 3. Ke3")
    bench.index(text, max_ply=4, annotations=True)
    assert_round_trip(bench, new_bench(), max_ply=4, annotations=True)


@pytest.mark.parametrize("name", ["dumps/slice_2020-01_evals.pgn.zst", "players/chesscom_export.pgn"])
def test_real_games_survive_an_export_too(bench, new_bench, shared, name):
    bench.index(shared / name, annotations=True)
    assert_round_trip(bench, new_bench(), annotations=True)


def test_the_moves_of_real_games_take_about_a_byte_each(january):
    import duckdb

    files = f"{january.root}/whole_games/**/*.parquet"
    size = f"SELECT sum(total_compressed_size) FROM parquet_metadata('{files}') WHERE path_in_schema = 'packed_moves'"
    assert duckdb.sql(f"SELECT ({size}) / sum(plies) FROM '{files}'").fetchall()[0][0] <= 1.1


def test_a_bad_move_after_the_counted_plies_keeps_the_game_up_to_there_and_marks_it(bench):
    result = bench.index(
        games("1. e4 e5 2. Nf3 Nc6 3. Ke3 a6") + games("1. e4 Ke3") + games("1. d4 d5 2. c4"), max_ply=2
    )
    assert (result.games, result.skipped) == (2, {"illegal_move": 1})
    assert [(row["plies"], row["cut"]) for row in bench.table("whole_games")] == [(4, "illegal_move"), (3, None)]
    assert [row["moves"] for row in bench.table("games")] == ["e2e4 e7e5", "d2d4 d7d5"]
    assert bench.json("search", "--material", "KK")["cut_short"] == 1


def test_clocks_and_evals_are_kept_only_if_asked_for_and_can_be_added_later(bench):
    def annotations():
        return [(row["clocks"], row["cp"], row["mate"]) for row in bench.table("whole_games")]

    bench.index(file := bench.file(games(ANNOTATED)))
    assert annotations() == [(None, None, None)]
    result = bench.json("index", file, "--annotations")
    assert (result["games"], result["completed"], bench.moves()) == (0, 1, {"e4": (1, 0, 0)})
    assert annotations() == [([180, 178.5, None, None], [30, None, None, None], [None, None, -9, None])]
    assert Explorer(bench.root).game(0).next().clock() == 180


def test_a_slice_keeps_its_games_whole(bench, new_bench):
    bench.index(games("1. e4 e5 2. Nf3", TimeControl="60+0") + games("1. d4 d5 2. c4 e6", White="Anna"), max_ply=2)
    bench.run("dataset", "export", (other := new_bench()).root, "--speeds", "rapid", "--max-ply", 1)
    assert [(m["number"], m["plies"]) for m in other.json("search", "--player", "anna")["matches"]] == [(0, 4)]
    assert other.json("dataset", "verify")["ok"]
