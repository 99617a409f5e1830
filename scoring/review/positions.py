"""A game's positions, as the kernel describes them. python-chess's boards are slow, and are made only on demand."""

from collections.abc import Sequence
from typing import NamedTuple

import chess

from etl._native import Replay

USUAL_START = chess.Board()


class Position(NamedTuple):
    key: int
    turn: chess.Color
    pieces: int
    """Kings and pawns are not counted."""
    has_queens: bool
    choices: int
    """The number of legal moves, but no more than 2."""


class Positions:
    """Position `at` is the one before the move `at`, counted from 0. The last one has no move."""

    def __init__(self, fen: str | None, ucis: Sequence[str]) -> None:
        self._start = chess.Board(fen) if fen else USUAL_START
        self._replay, self._walker = Replay(self._start, " ".join(ucis)), self._start
        self.ucis, self.sans, self.captures = ucis, self._replay.sans(), self._replay.captures()
        self.all = list(map(Position._make, self._replay.positions()))
        self.keys = [position.key for position in self.all]
        self.plies_before = self._start.ply()
        self.first_halfmove_clock = self._start.halfmove_clock
        self.ends_in_mate = self.sans[-1].endswith("#") if ucis else self._start.is_checkmate()

    def board(self, at: int) -> chess.Board:
        """Only the last board has the moves on its stack. It is quickest to ask for boards in their order."""
        if self._walker is self._start or len(self._walker.move_stack) > at:
            self._walker = self._start.copy()
        for uci in self.ucis[len(self._walker.move_stack) : at]:
            self._walker.push(chess.Move.from_uci(uci))
        return self._walker.copy(stack=at == len(self.ucis))

    def read(self, at: int, word: str) -> tuple[str, str] | None:
        """Returns the legal move that a word names in a position, in UCI and in SAN."""
        return self._replay.read(at, word)
