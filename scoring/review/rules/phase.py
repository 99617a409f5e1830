"""Tells whether a position is of the opening, the middlegame or the endgame."""

from scoring.review.positions import Position

PHASES = ("Opening", "Middlegame", "Endgame")
OPENING_MOVES, RATING_PER_MOVE, USUAL_RATING = 8, 600, 1500
OPENING_PIECES, MIDDLEGAME_PIECES = 12, 6
"""Each phase has more pieces than this on the board, not counting kings and pawns."""


def phase(position: Position, move_number: int, rating: int | None, earlier: str | None = None) -> str:
    """Names the phase for a mover of that rating. `earlier` is the phase of the move before."""
    if earlier == "Endgame":
        return earlier
    if position.pieces > OPENING_PIECES and move_number <= OPENING_MOVES + (rating or USUAL_RATING) // RATING_PER_MOVE:
        return "Opening"
    return "Middlegame" if position.has_queens and position.pieces > MIDDLEGAME_PIECES else "Endgame"
