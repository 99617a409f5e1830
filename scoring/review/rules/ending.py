"""Tells how a game ended, alike for every site's wording."""

import re

from scoring.review.positions import Positions

ENDINGS = {
    "checkmate": "board",
    "resignation": "board",
    "stalemate": "board",
    "repetition": "board",
    "insufficient": "board",
    "agreement": "board",
    "timeout": "clock",
    "abandoned": "other",
    "other": "other",
}
"""Each ending is decided on the board, on the clock or otherwise."""
WORDS = {
    "timeout": r"\btime",
    "abandoned": "abandon",
    "resignation": "resign",
    "stalemate": "stalemate",
    "checkmate": "checkmate",
    "repetition": "repetition",
    "insufficient": "insufficient",
    "agreement": "agree",
}
"""The first match counts: Chess.com's `timeout vs insufficient material` is Lichess's `Time forfeit`."""


def ending(game: Positions, result: str, termination: str | None) -> str:
    """Names the ending from the Termination tag. If that is `Normal` or absent, the final board and the result tell."""
    if not game.all[-1].choices:
        return "checkmate" if game.ends_in_mate else "stalemate"
    said = (termination or "normal").lower().rpartition(" won ")[2]  # What comes before is a name.
    if said != "normal":
        return next((name for name, words in WORDS.items() if re.search(words, said)), "other")
    if result == "*" or not game.ucis:
        return "other"
    if result != "1/2-1/2":
        return "resignation"
    if (board := game.board(len(game.ucis))).is_insufficient_material():
        return "insufficient"
    if board.can_claim_threefold_repetition():
        return "repetition"
    return "other" if board.is_fifty_moves() else "agreement"
