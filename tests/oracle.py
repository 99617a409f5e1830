"""The positions table and the matches of a search, by python-chess alone. It shares no code with Tabiya."""

import io
import re
from collections import defaultdict

import chess
import chess.pgn
import chess.polyglot
import zstandard

SPEEDS = [(30, "ultraBullet"), (180, "bullet"), (480, "blitz"), (1500, "rapid"), (21600, "classical")]
BINS = [0, 1000, 1200, 1400, 1600, 1800, 2000, 2200, 2500]
RESULTS = ["1-0", "1/2-1/2", "0-1"]


def speed_of(control):
    if control == "-" or control.startswith("1/"):
        return "correspondence"
    clock = re.match(r"(?:40/)?([\d.]+)(?:\+([\d.]+))?", control)
    if not clock:
        return None
    seconds = float(clock[1]) + 40 * float(clock[2] or 0)
    return next((name for edge, name in SPEEDS if seconds < edge), "correspondence")


def month_of(tags):
    date = re.match(r"(\d{4})\.(\d\d)", tags.get("UTCDate", tags["Date"]))
    return f"{date[1]}-{date[2]}" if date else None


def ratings_of(tags):
    black, white = tags.get("BlackElo", ""), tags.get("WhiteElo", "")
    return (int(black), int(white)) if black.isdigit() and white.isdigit() else None


def counts(game, max_ply):
    moves = list(game.mainline_moves())[:max_ply]
    return (
        moves
        and all(moves)
        and (len(moves) == max_ply or not game.errors)
        and game.headers["Result"] in RESULTS
        and game.headers.get("Variant", "Standard") in ("Standard", "From Position")
        and "BOT" not in (game.headers.get("WhiteTitle"), game.headers.get("BlackTitle"))
    )


def count(text, max_ply=50, min_games=1):
    """{(key, uci, speed, rating, month): (white, draws, black, rating_sum, expected_sum, game)}"""
    rows = defaultdict(lambda: [0] * 6)
    reached = defaultdict(int)
    games = (game for game in read_games(text) if counts(game, max_ply))
    for number, game in enumerate(games):
        tags, board, played = game.headers, game.board(), {}
        ratings = ratings_of(tags)
        rating = ratings and max(edge for edge in BINS if edge <= sum(ratings) // 2)
        bins = speed_of(tags.get("TimeControl", "?")), rating, month_of(tags)
        for move in list(game.mainline_moves())[:max_ply]:
            plain = board if board.ep_square is None else chess.Board(board.fen())
            played[chess.polyglot.zobrist_hash(plain)] = board.uci(move), board.turn
            board.push(move)
        for key, (uci, turn) in played.items():
            reached[key] += 1
            row = rows[key, uci, *bins]
            row[RESULTS.index(tags["Result"])] += 1
            if ratings:
                row[3] += ratings[turn]
                row[4] += round(1000 / (1 + 10 ** ((ratings[chess.BLACK] - ratings[chess.WHITE]) / 400)))
            row[5] = number
    return {cell: tuple(row) for cell, row in rows.items() if reached[cell[0]] >= min_games}


def text_of(dump):
    with zstandard.open(dump, "rt", encoding="utf-8") as stream:
        return stream.read()


def read_games(text):
    stream = io.StringIO(text)
    return iter(lambda: chess.pgn.read_game(stream), None)


def boards_of(game):
    """Every position of a game, the last one included."""
    board = game.board()
    yield board.copy(stack=False)
    for move in game.mainline_moves():
        board.push(move)
        yield board.copy(stack=False)


def fits(board=None, pieces=None, pawns=None, material=None, either_color=False):
    """Makes the test of one position that `search` applies."""
    placed, structure = (None if text is None else chess.BaseBoard(text) for text in (pieces, pawns))
    placed = placed and placed.piece_map().items()
    men = material and sorted(material[: material.rindex("K")] + material[material.rindex("K") :].lower())
    epd = board and board.epd()

    def as_it_stands(b):
        return (
            (not board or (b.occupied == board.occupied and b.epd() == epd))
            and (not placed or all(b.piece_at(square) == piece for square, piece in placed))
            and (not pawns or all(b.pieces_mask(1, c) == structure.pieces_mask(1, c) for c in chess.COLORS))
            and (not men or (b.occupied.bit_count() == len(men) and sorted(map(str, b.piece_map().values())) == men))
        )

    return lambda b: as_it_stands(b) or (either_color and as_it_stands(b.mirror()))


def first_ply(boards, test):
    return next((ply for ply, board in enumerate(boards) if test(board)), None)
