"""What a library holds, ready for JSON."""

from typing import TypedDict

import chess

from scoring.library.changes import Figures
from scoring.library.drill import Drill
from scoring.library.store import Library


class Cards(TypedDict):
    name: str
    due: int
    new: int
    learnt: int


class ListedRepertoire(Cards):
    side: str
    lines: int
    moves: int
    coverage: float | None


class ListedHomework(Cards):
    puzzles: int


class Listing(TypedDict):
    repertoires: list[ListedRepertoire]
    homework: list[ListedHomework]


def listing(library: Library) -> Listing:
    """The one that was changed last comes first."""
    found: Listing = {"repertoires": [], "homework": []}
    for drill in (Drill(library, name) for name in library.names()):
        saved, now = drill.saved, drill.standing()
        cards: Cards = {"name": saved.name, "due": now.due, "new": now.new, "learnt": now.learnt}
        if saved.is_homework:
            found["homework"].append({**cards, "puzzles": len(saved.header.exercises)})
        else:
            lines, moves, coverage, *_ = Figures.of(saved)
            side = chess.COLOR_NAMES[saved.side]
            found["repertoires"].append({**cards, "side": side, "lines": lines, "moves": moves, "coverage": coverage})
    return found
