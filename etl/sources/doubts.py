"""Warnings of tags that could not be read for certain, in the same words for indexing and for reviews."""

from collections.abc import Mapping

from etl.model.limits import MAX_STORED_PLIES
from etl.model.notice import Part, Remedy
from etl.model.progress import Progress
from etl.model.words import count

DOUBTS: dict[str, tuple[str, tuple[Part, ...]]] = {
    "unclear_date": (
        "an ambiguous or unreadable date",
        ("Such games count without a month. Write dates like 2024.01.31.",),
    ),
    "unclear_clock_unit": (
        "a time control that may be in minutes or in seconds",
        ("Such games count without a speed.", Remedy.GIVE_CLOCK_UNIT),
    ),
    "unreadable_time_control": (
        "a time control that cannot be read",
        ("Such games count without a speed. Write it like 5400+30 or 90 min + 30 sec.",),
    ),
    "result_contradicts_board": (
        "a result that contradicts the checkmate or stalemate on the board",
        ("The board decides the result.",),
    ),
    "line_too_long": (
        f"more than the limit of {MAX_STORED_PLIES:,} plies",
        ("Such games count, and are kept up to the limit.",),
    ),
    "cut_short": ("a late move that cannot be played", ("Such games count, and are kept up to that move.",)),
}
"""Gives, for each of the kernel's doubts, what the games have and what follows from it."""


def warn_of_doubts(name: str, doubts: Mapping[str, int], examples: Mapping[str, str], progress: Progress) -> None:
    """Warns once of each kind of doubt in a source, given how many games it touches and the first of them."""
    for kind, games in doubts.items():
        fault, consequence = DOUBTS[kind]
        verb = "has" if games == 1 else "have"
        progress.warn(f"{name}: {count(games, 'game')} {verb} {fault}, such as {examples[kind]}.", *consequence)
