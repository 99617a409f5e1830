"""A position from a FEN and moves, as people paste them, and back to text."""

import re
from typing import TYPE_CHECKING
from urllib.parse import unquote

import chess

from etl._native import is_standard, read_line
from etl.model.errors import InputError
from etl.model.limits import MAX_PLY
from etl.model.rules import Rules
from explorer_local.notation.flaw import Flaw, FlawKind

if TYPE_CHECKING:
    from etl._native import Played

RULES = Rules.of(MAX_PLY)
FEN = re.compile(
    r"((?:[^\s/\"']+/){7}[^\s/\"'?#]+)"
    r"(?:\s+([wb])\b(?:\s+([kqa-h]+\b|-)(?:\s+([a-h][36]|-)(?:\s+(\d+)(?:\s+(\d+))?)?)?)?)?(.*)",
    re.IGNORECASE | re.DOTALL,
)
LINK = re.compile(r"\S*(?:/analysis/(?:standard/|fromPosition/)?|/editor/|[?&]fen=)([^&?#]*).*", re.DOTALL)
FEN_LABEL = re.compile(r"^(position\s+)?fen(:?\s+\"?|\")", re.IGNORECASE)
LONGEST_FEN = 1000
"""A FEN may have this many characters, with a link around it or EPD after it."""


def parse_position(fen: str | None = None, moves: str | None = None) -> chess.Board:
    """Returns the board after the moves, which stay on its stack. They may be given as a whole PGN game."""
    text = (moves or "").encode(errors="replace").decode().strip().strip("\"'")
    return _board_after(_play(None if fen is None else _plain_fen(fen), text))


def check_variant(name: str) -> None:
    if not is_standard(name.encode(errors="replace").decode()):
        raise InputError(f"Only standard chess is counted, not the variant {name[:40]!r}.")


def typed_at(board: chess.Board, text: str) -> chess.Board:
    """Returns where text leads from a board. A FEN or a game from move 1 starts afresh; other moves are played on."""
    text = text.lstrip("\ufeff").strip()
    if text.lstrip("\"'").startswith("[") or (re.match(r"1\s*\.(?!\s*\.)", text) and board.ply()):
        return parse_position(moves=text)
    if "{" not in text and (text.startswith("http") or text.count("/") >= len(chess.RANKS) - 1):
        return parse_position(fen=text)
    return parse_position(board.root().fen(), " ".join([*map(str, board.move_stack), text]))


def play(board: chess.Board, text: str) -> list[chess.Move]:
    """Returns the main line of some movetext, from a board that is left as it is."""
    return list(map(chess.Move.from_uci, _play(board.fen(), text)["moves"].split()))


def one_move(board: chess.Board, text: str) -> chess.Move:
    """Reads a single move, in any spelling that a PGN may have."""
    if len(moves := play(board, text.encode(errors="replace").decode())) != 1:
        raise InputError(f"{text[:40]!r} is not one move. Write it like Nf3 or g1f3.")
    return moves[0]


def after(board: chess.Board, move: chess.Move, *, stack: bool = True) -> chess.Board:
    """Returns a new board with the move played. Without `stack` it forgets the moves before."""
    board = board.copy(stack=stack)
    board.push(move)
    return board


def sans_of(board: chess.Board) -> list[str]:
    """Returns the moves that led to the board, each in SAN."""
    replay = board.root()
    return [replay.san_and_push(move) for move in board.move_stack]


def line_of(board: chess.Board) -> str:
    """Returns the moves that led to the board, or its FEN if there are none."""
    if board.move_stack:
        return board.root().variation_san(board.move_stack)
    return "the starting position" if board.fen() == chess.STARTING_FEN else board.fen()


def key_after(moves: str) -> int:
    """Returns the key of the position that these moves reach from the start."""
    return _play(chess.STARTING_FEN, moves)["key"]


def _play(fen: str | None, text: str) -> Played:
    played = read_line(fen, text, RULES)
    if played["flaw"]:
        kind, culprit = FlawKind(played["flaw"][0]), played["flaw"][1]
        if kind is FlawKind.VARIANT:
            check_variant(culprit)
        if kind is FlawKind.BAD_FEN:
            _explain_fen(culprit)
        sentence = Flaw(kind, culprit, _board_after(played)).sentence()
        raise InputError(f"{sentence} Give one game in PGN." if kind is FlawKind.GARBLED_TAG else sentence)
    if played["rest"]:
        raise InputError(f"The moves go on after a result or start again, at {played['rest'][:20]!r}. Give one game.")
    return played


def _board_after(played: Played) -> chess.Board:
    board = chess.Board(played["fen"] or chess.STARTING_FEN)
    for uci in played["moves"].split():
        board.push(chess.Move.from_uci(uci))
    return board


def _plain_fen(text: str) -> str:
    """Finds the FEN in a tag, a link or EPD. It may have underscores, and may lack its later fields."""
    if len(text) > LONGEST_FEN:
        raise InputError(f"{text[:40]!r} and on is not a FEN: it has over {LONGEST_FEN:,} characters.")
    bare = unquote(LINK.sub(r"\1", text.strip())).replace("_", " ").replace("+", " ").replace("–", "-")
    bare = FEN_LABEL.sub("", bare.encode(errors="replace").decode().strip("[]\"'`\ufeff \n"))
    if bare.lower() in ("start", "startpos"):
        return chess.STARTING_FEN
    found = FEN.fullmatch(bare)
    if not found or (found[7].strip() and not (found[4] and found[7].rstrip().endswith(";"))):
        raise InputError(f"{text[:100]!r} is not a FEN. One looks like {chess.STARTING_FEN!r}.")
    pieces, turn, castling, passed, clock, number, _ = found.groups()
    fields = [pieces, (turn or "w").lower(), castling, (passed or "").lower(), clock, number]
    return " ".join(filter(None, fields))


def _explain_fen(fen: str) -> None:
    """Raises an error with what python-chess finds wrong in a FEN that the kernel has refused, if it finds anything."""
    try:
        board = chess.Board(fen)
    except ValueError as error:
        raise InputError(f"Bad FEN: {str(error)[:200]}.") from None
    if status := board.status() & ~(chess.STATUS_INVALID_CASTLING_RIGHTS | chess.STATUS_INVALID_EP_SQUARE):
        faults = ", ".join(str(fault.name).lower().replace("_", " ") for fault in status)
        raise InputError(f"The FEN {board.fen()!r} is no legal position: {faults}.")
