"""PGN that a test builds in view."""

import io
import itertools
import random
import struct
import zipfile

import chess
import zstandard

_ids = itertools.count()
DEFAULTS = {"WhiteElo": 1700, "BlackElo": 1700, "TimeControl": "600+0", "UTCDate": "2024.01.15"}


def games(moves, result="1-0", times=1, **tags):
    """Games with Lichess ids of their own. A tag set to None is left out."""

    def one():
        given = {"Event": "Rated game", "Site": f"https://lichess.org/t{next(_ids):07}", "Result": result}
        head = "".join(
            f'[{name} "{value}"]\n' for name, value in (given | DEFAULTS | tags).items() if value is not None
        )
        return f"{head}\n{moves} {result}\n\n"

    return "".join(one() for _ in range(times))


def random_games(seed, count, plies=70, ids=True, fen=chess.STARTING_FEN):
    """Games that share openings, repeat positions, and seek out en passant, castling and promotion."""
    rng, texts = random.Random(seed), []
    for _ in range(count):
        board, wanted = chess.Board(fen), rng.randint(1, plies)
        while board.ply() < wanted and (legal := list(board.legal_moves)):
            special = [m for m in legal if m.promotion or board.is_en_passant(m) or board.is_castling(m)]
            back = board.move_stack[1:] and chess.Move(board.move_stack[-2].to_square, board.move_stack[-2].from_square)
            pawns = [m for m in legal if board.piece_type_at(m.from_square) == chess.PAWN]
            if board.ply() < 4:
                legal = legal[:3]
            elif special and rng.random() < 0.7:
                legal = special
            elif back and back in legal and rng.random() < 0.4:
                legal = [back]
            elif pawns and rng.random() < 0.4:
                legal = pawns
            board.push(rng.choice(legal))
        tags = {
            "White": f"w{rng.randrange(10**6)}",
            "WhiteElo": rng.choice(["?", *range(800, 2800, 97)]),
            "BlackElo": rng.randrange(800, 2800),
            "TimeControl": rng.choice(["15+0", "60+0", "180+2", "600", "1800+30", "-", None]),
            "UTCDate": rng.choice(["2023.12.31", "2024.01.01", "2024.02.10", None]),
        } | ({} if ids else {"Site": "?"})
        tags |= {} if fen == chess.STARTING_FEN else {"SetUp": 1, "FEN": fen}
        moves = chess.Board(fen).variation_san(board.move_stack)
        texts.append(games(moves, rng.choice(["1-0", "0-1", "1/2-1/2"]), **tags))
    return texts


SET_UPS = (
    "r3k2r/1P4P1/8/3pP3/8/8/1p4p1/R3K2R w KQkq d6 0 1",
    "4k3/PPP3PP/8/8/8/8/ppp3pp/4K3 b - - 0 1",
    "nnn1k1qq/3qp3/8/8/8/8/3RP3/RRB1KB1B w - - 0 1",
)


def varied_games(seed, count, plies):
    """Long games from the usual position, and from some with promotions at hand or more pieces than usual."""
    set_up = (random_games(seed, count // 6, plies // 3, fen=fen) for fen in SET_UPS)
    return "".join(itertools.chain(random_games(seed, count // 2, plies), *set_up))


def pzstd(data, frame_bytes):
    frames = (
        zstandard.ZstdCompressor(write_checksum=True).compress(data[at : at + frame_bytes])
        for at in range(0, len(data), frame_bytes)
    )
    return b"".join(struct.pack("<III", 0x184D2A50, 4, len(frame)) + frame for frame in frames)


def archive(files):
    """A .zip of these files, by name."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as written:
        for name, content in files.items():
            written.writestr(name, content)
    return buffer.getvalue()


def zipped(data, **others):
    return archive({"games.pgn": data, **others})
