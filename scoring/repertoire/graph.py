"""The one shape of a repertoire: positions, joined by moves. Move order does not matter, so positions go by key."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from enum import StrEnum

import chess

from etl.model.position_key import position_key
from explorer_local import Opening
from explorer_local.notation.position import after
from scoring.engine.search import Eval
from scoring.moves.prior import Appraisal
from scoring.plans.line_ends import Sequel
from scoring.repertoire.notes import Note
from scoring.repertoire.reasons import Reason


class Origin(StrEnum):
    """Where a move comes from."""

    GAMES = "games"
    """A builder chose our move by the games, or the games have the reply."""
    ENGINE = "engine"
    """The engine carried the line on where the games had run out."""
    OWN = "own"
    """The player, or the author of their course, wrote it."""
    MODEL_GAME = "model"


@dataclass(eq=False)
class Step:
    """A move, with what is known of it. `dataclasses.replace` copies it without its place in a graph."""

    move: chess.Move
    origin: Origin
    share: float = 1.0
    """The chance that it is played."""
    games: int = 0
    score: float | None = None
    """Our score in those games."""
    position_games: int = 0
    appraisal: Appraisal | None = None
    """Its honest score and gain, for the side that plays it."""
    eval: Eval | None = None
    reason: Reason | None = None
    note: Note = field(default_factory=Note)
    """What the player wrote about it."""
    is_new: bool = False
    """Whether it was added to a given repertoire."""
    to: Node = field(init=False, repr=False)
    is_first_way: bool = field(init=False, default=False)
    """Each position is shown once, after the step that first reached it."""
    repeats: bool = field(init=False, default=False)

    @property
    def transposes(self) -> bool:
        return self.to.is_reached and not self.is_first_way and not self.repeats


@dataclass(eq=False)
class Node:
    """A position. At our turn the first step is our move, and any others are alternatives to it."""

    board: chess.Board
    is_ours: bool
    steps: list[Step] = field(default_factory=list, repr=False)
    is_reached: bool = False
    """Whether it is on a line. Only then does its board have the moves that lead to it."""
    ends_line: bool = True
    """At the opponent's turn: no reply here is a gap. An engine's moves or a model game may still go on."""
    opening: Opening | None = None
    sequel: Sequel | None = None
    """How games went on, if a line ends here."""

    @property
    def ply(self) -> int:
        return self.board.ply()

    @property
    def prepared(self) -> list[Step]:
        """Our move, or the replies to which we have an answer."""
        return self.steps[:1] if self.is_ours else [step for step in self.steps if step.to.steps]

    @property
    def shown(self) -> list[Step]:
        """The prepared steps that lines are drawn along."""
        return self.prepared


@dataclass(eq=False)
class Graph:
    side: chess.Color
    nodes: dict[int, Node] = field(default_factory=dict, repr=False)
    starts: dict[Node, float] = field(default_factory=dict)
    """Each with its share of the games. Only a course whose chapters are not joined has several."""

    @property
    def root(self) -> Node:
        return next(iter(self.starts))

    @property
    def our_moves(self) -> dict[int, Step]:
        """Our move in each position that has one, by the position's key."""
        return {key: node.steps[0] for key, node in self.nodes.items() if node.is_ours and node.steps}

    def find(self, board: chess.Board) -> Node | None:
        return self.nodes.get(position_key(board))

    def node(self, board: chess.Board, key: int | None = None) -> Node:
        """The node of a position, which is added if it is new."""
        key = position_key(board) if key is None else key
        return self.nodes.setdefault(key, Node(board, board.turn == self.side))

    def add_start(self, board: chess.Board, share: float = 1.0) -> Node:
        node = self.node(board)
        node.board, node.is_reached, self.starts[node] = board, True, share
        return node

    def link(self, node: Node, step: Step) -> None:
        step.to = self.node(after(node.board, step.move, stack=False))

    def add_steps(self, node: Node, steps: Iterable[Step]) -> None:
        for step in steps:
            self.link(node, step)
            node.steps.append(step)

    def follow(self, node: Node, step: Step) -> bool:
        """Puts a step on a line, and returns whether its position is new to the lines."""
        if step.to.is_reached:
            step.repeats = is_repetition(node, step.to)
            return False
        step.to.board, step.to.is_reached, step.is_first_way = after(node.board, step.move), True, True
        return True

    def in_order(self) -> list[Node]:
        return parents_first(self.starts, lambda node: node.prepared)

    def chances(self, goes_on: Callable[[Node, float], bool] = lambda node, chance: True) -> dict[Node, float]:
        """The chance of coming to each position that games reach, parents first.

        Games stop at a repetition, and where `goes_on` says so of a position and its chance.
        """
        arriving, chances = defaultdict(float, self.starts), dict[Node, float]()
        for node in self.in_order():
            if chance := arriving[node]:
                chances[node] = chance
                for step in node.prepared if goes_on(node, chance) else ():
                    arriving[step.to] += chance * step.share
        return chances


def is_repetition(node: Node, target: Node) -> bool:
    """Whether the target stands earlier on the node's own line."""
    earlier = target.board.move_stack
    is_prefix = target.is_reached and node.board.move_stack[: len(earlier)] == earlier
    return is_prefix and node.board.root() == target.board.root()


def parents_first(roots: Iterable[Node], steps_of: Callable[[Node], Iterable[Step]]) -> list[Node]:
    """All that the roots lead to. A step to a node that stands earlier in the list closes a cycle."""
    finished, seen = [], set()
    way: list[Node] = []
    waiting = [iter(roots)]
    while waiting:
        if node := next((node for node in waiting[-1] if node not in seen), None):
            seen.add(node)
            way.append(node)
            waiting.append(step.to for step in steps_of(node))
        else:
            waiting.pop()
            if way:
                finished.append(way.pop())
    return finished[::-1]


def outermost(starts: Collection[Node], steps_of: Callable[[Node], Iterable[Step]]) -> list[Node]:
    """The starts that no other start leads to."""
    found, reached = set[Node](), set[Node]()
    for node in parents_first(starts, steps_of):
        if node not in reached:
            found.add(node)
        reached.update(step.to for step in steps_of(node))
    return [node for node in starts if node in found]
