"""What a position of a game must be like, from the way that users write it."""

import re
from dataclasses import dataclass
from typing import Self

import chess

from etl.model.errors import InputError

WHITE_CODE = 8
"""The kernel codes a piece as its type, plus this for White."""
MOST_PAWNS, MOST_MEN = 8, 16
BOARD_EXAMPLE = (
    "Write it as the first field of a FEN, from the eighth rank down, like 8/pp3ppp/4p3/8/3P4/8/PP3PPP/8. "
    "Capitals are White's, and a digit counts empty squares."
)
MATERIAL_EXAMPLE = "Write White's men and then Black's, each starting with the king, like KRPKR."
MATERIAL = re.compile(r"(K[QRBNP]*)(?:VS?\.?|[-–:/,])?(K[QRBNP]*)")

Placement = dict[chess.Square, chess.Piece]


@dataclass(frozen=True)
class Pattern:
    """Every part that is given must hold in one and the same position."""

    position: chess.Board | None = None
    pieces: Placement | None = None
    """These stand on these squares, whatever else does."""
    pawns: Placement | None = None
    """These are all the pawns."""
    material: tuple[chess.Piece, ...] | None = None

    @classmethod
    def of(
        cls,
        position: chess.Board | None = None,
        pieces: str | chess.BaseBoard | None = None,
        pawns: str | chess.BaseBoard | None = None,
        material: str | None = None,
    ) -> Self:
        """A board may be a whole FEN. Of `pawns`, only the pawns count."""
        placed = None if pieces is None else _placement(pieces)
        structure = None if pawns is None else _placement(pawns)
        if structure is not None:
            structure = {square: piece for square, piece in structure.items() if piece.piece_type == chess.PAWN}
        return cls(position, placed, structure, None if material is None else _material(material))

    def __bool__(self) -> bool:
        return any(part is not None for part in (self.position, self.pieces, self.pawns, self.material))

    def mirrored(self) -> Self:
        """The same with the colours swapped, and the board turned over between the players."""

        def swapped(piece: chess.Piece) -> chess.Piece:
            return chess.Piece(piece.piece_type, not piece.color)

        pieces, pawns = (
            placed and {chess.square_mirror(square): swapped(piece) for square, piece in placed.items()}
            for placed in (self.pieces, self.pawns)
        )
        material = self.material and tuple(map(swapped, self.material))
        return type(self)(self.position and self.position.mirror(), pieces, pawns, material)

    @property
    def board(self) -> chess.Board:
        """What can be shown of it on a board."""
        if self.position:
            return self.position
        board = chess.Board(None)
        board.set_piece_map({**(self.pawns or {}), **(self.pieces or {})})
        return board

    @property
    def piece_codes(self) -> list[int] | None:
        return _codes(self.pieces)

    @property
    def pawn_codes(self) -> list[int] | None:
        return _codes(self.pawns)

    @property
    def material_counts(self) -> list[int] | None:
        if self.material is None:
            return None
        codes = list(map(_code, self.material))
        return [codes.count(code) for code in range(2 * WHITE_CODE)]


def _code(piece: chess.Piece) -> int:
    return piece.piece_type + WHITE_CODE * piece.color


def _codes(placed: Placement | None) -> list[int] | None:
    return None if placed is None else [_code(placed[at]) if at in placed else 0 for at in chess.SQUARES]


def _placement(given: str | chess.BaseBoard) -> Placement:
    text = given.board_fen() if isinstance(given, chess.BaseBoard) else given
    field = re.split(r"[\s_]", text.strip("\ufeff\"' \t\r\n"))[0]
    # People write ones or dots for empty squares too.
    ranks = [re.sub(r"[1-8]", lambda digit: "." * int(digit[0]), rank) for rank in field[:200].split("/")]
    if strange := re.search(r"[^KQRBNPkqrbnp./]", "/".join(ranks)):
        fault = f"{strange[0]!r} is no piece"
    elif len(ranks) != len(chess.RANKS):
        fault = f"it has {len(ranks)} {'rank' if len(ranks) == 1 else 'ranks'}"
    elif wrong := [(number, len(rank)) for number, rank in enumerate(reversed(ranks), 1) if len(rank) != 8]:
        fault = "rank {} has {} squares".format(*wrong[0])
    elif "p" in (ranks[0] + ranks[-1]).lower():
        fault = "a pawn stands on the first or the last rank"
    else:
        letters = zip(chess.SQUARES, "".join(reversed(ranks)), strict=True)
        placed = {square: chess.Piece.from_symbol(letter) for square, letter in letters if letter != "."}
        if not (fault := _too_many(list(placed.values()))):
            return placed
    raise InputError(f"{text[:80]!r} is not a board: {fault}. {BOARD_EXAMPLE}")


def _material(text: str) -> tuple[chess.Piece, ...]:
    if not (sides := MATERIAL.fullmatch(re.sub(r"[\s+\"']", "", text[:200]).upper())):
        raise InputError(f"{text[:40]!r} is not material. {MATERIAL_EXAMPLE}")
    men = [chess.Piece.from_symbol(letter) for letter in sides[1] + sides[2].lower()]
    if fault := _too_many(men):
        raise InputError(f"No game has the material {text[:40]!r}: {fault}. {MATERIAL_EXAMPLE}")
    return tuple(men)


def _too_many(men: list[chess.Piece]) -> str:
    """Says what a side has more of than the rules allow, if anything."""
    for color in chess.COLORS:
        own, side = [man.piece_type for man in men if man.color == color], chess.COLOR_NAMES[color].title()
        limits = ("kings", own.count(chess.KING), 1), ("pawns", own.count(chess.PAWN), MOST_PAWNS)
        for noun, number, most in (*limits, ("men", len(own), MOST_MEN)):
            if number > most:
                return f"{side} has {number} {noun}"
    return ""
