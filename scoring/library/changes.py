"""A repertoire's figures, and what an edit changed in them and in its moves."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

import chess

from scoring.estimate import Estimate
from scoring.library.loading import Loaded, LoadedNode
from scoring.library.saved import Saved
from scoring.library.store import Edit, Revision
from scoring.output.figures import HANDFUL_GAMES, score_text
from scoring.repertoire.export.remarks import about, why


class Figures(NamedTuple):
    """The last three are None without the games to tell."""

    lines: int
    moves: int
    coverage: float | None
    book_moves: float | None
    honest_score: Estimate | None

    @classmethod
    def of(cls, saved: Saved) -> Self:
        graph = saved.graph
        if not (graph.prospects and graph.basis):
            return cls(len(graph.lines), len(graph.moves), None, None, None)
        score = graph.honest_score if graph.basis.games >= HANDFUL_GAMES else None
        coverage = graph.coverage if graph.moves else 0.0
        return cls(len(graph.lines), len(graph.moves), coverage, graph.prospects.book_moves, score)

    def texts(self) -> dict[str, str]:
        """Those that are known, in words, by what they are."""
        texts = {"lines": f"{self.lines:,}", "moves to learn": f"{self.moves:,}"}
        if self.coverage is not None and self.book_moves is not None:
            texts |= {"coverage": f"{self.coverage:.1%}", "moves in a game": f"{self.book_moves:.2f}"}
        return texts | ({"honest score": score_text(self.honest_score)} if self.honest_score else {})

    def to_json(self) -> dict[str, object]:
        score = self.honest_score
        return self._asdict() | {
            "honest_score": score and score.value,
            "honest_interval": score and score.score_interval,
        }


def provenance(saved: Saved) -> str | None:
    """Says which games the figures come from, if any do."""
    source = "Measured against" if saved.header.course else "From"
    return f"{source} {about(saved.graph)}." if saved.graph.prospects else None


class Change(NamedTuple):
    """A move of ours that is another now, or a reply that has gained or lost its answer. What lies below is implied."""

    kind: Literal["changed", "added", "dropped"]
    board: chess.Board
    """The position in which we move."""
    old: str | None
    new: str | None
    why: str
    """The reason for the new move, where it replaces another."""


class Room(NamedTuple):
    """A position below which an edit leaves room for lines."""

    board: chess.Board
    lines: int
    moves: int
    """The lines, and the moves to learn, that the edit took away."""


@dataclass(frozen=True)
class Edited:
    before: Saved
    after: Saved
    edit: Edit | None
    """None if nothing changed."""
    room: Room | None = None

    @classmethod
    def of(cls, revision: Revision) -> Self:
        return cls(*revision)

    @cached_property
    def changes(self) -> list[Change]:
        """The likeliest come first."""
        if any(saved.is_homework or saved.header.is_deleted for saved in (self.before, self.after)):
            return []
        found = sorted(_changes(self.before.graph, self.after.graph), key=lambda pair: -pair[0])
        return [change for _, change in found]


def _changes(old: Loaded, new: Loaded) -> Iterator[tuple[float, Change]]:
    def san(node: LoadedNode | None) -> str | None:
        return node.position.moves[0].san if node and node.is_ours and node.steps else None

    def is_on_both(node: LoadedNode, other: Loaded) -> bool:
        return not node.way_in or node.way_in[0].key in other.by_key

    chances = new.met | old.met
    for key, node in new.by_key.items():
        was, now = san(old.by_key.get(key)), san(node)
        if now and was != now and (was or is_on_both(node, old)):
            reason = why(node, node.steps[0]) if was else ""
            yield chances.get(node, 0.0), Change("changed" if was else "added", node.board, was, now, reason)
    for key, node in old.by_key.items():
        if san(node) and not san(new.by_key.get(key)) and is_on_both(node, new):
            yield chances.get(node, 0.0), Change("dropped", node.board, san(node), None, "")
