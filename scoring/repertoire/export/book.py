"""A Polyglot book of our moves."""

import struct

import chess
import chess.polyglot

from scoring.output.synthetic import SYNTHETIC_REPERTOIRE
from scoring.repertoire.repertoire import Repertoire

ENTRY = struct.Struct(">QHHI")
WEIGHT = 100


def polyglot_book(repertoire: Repertoire) -> bytes:
    """Keys follow Polyglot's own rule, which counts an en passant square even where the capturer is pinned."""
    entries: dict[int, int] = {}
    for path in repertoire.paths:
        start = path[0][0].board
        board = start.root()
        for move in start.move_stack:  # An engine reaches the start only if the book has our given moves too.
            if board.turn == repertoire.side:
                entries.setdefault(chess.polyglot.zobrist_hash(board), _code(board, move))
            board.push(move)
        for node, step in path:
            if node.is_ours:
                entries[chess.polyglot.zobrist_hash(board)] = _code(board, step.move)
            board.push(step.move)
    header = _header(SYNTHETIC_REPERTOIRE) if repertoire.synthetic else b""
    return header + b"".join(ENTRY.pack(key, entries[key], WEIGHT, 0) for key in sorted(entries))


def _code(board: chess.Board, move: chess.Move) -> int:
    """A move as Polyglot writes it. Castling is the king taking its rook."""
    move = chess.Move.from_uci(board.uci(move, chess960=True))
    return move.to_square | move.from_square << 6 | (move.promotion - 1 if move.promotion else 0) << 12


def _header(comment: str) -> bytes:
    """A book's comment. It stands in entries whose key is zero, which no position has."""
    text = f"@PG@\n1.0\n2\n1\nnormal\n{comment}\0".encode()
    return b"".join(bytes(8) + text[at : at + 8].ljust(8, b"\0") for at in range(0, len(text), 8))
