"""A stored repertoire as the graph that figures, exports and reviews read.

A course may have thousands of positions and is loaded for every edit, so a board is made only when it is asked for.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

import chess

from explorer_local.notation.position import after
from scoring.estimate import Estimate
from scoring.library.records import Header, Move, Place, Position, Reply
from scoring.repertoire.builders.prospects import summed_up
from scoring.repertoire.graph import Node, Origin, Step
from scoring.repertoire.reasons import Kept
from scoring.repertoire.repertoire import Repertoire
from scoring.repertoire.training import Training
from scoring.settings import Plan

UNANSWERED = Position(is_ours=True)
_move = cache(chess.Move.from_uci)


class LoadedNode(Node):
    def __init__(self, key: int, position: Position) -> None:
        self.key, self.position, self.is_ours, self.steps = key, position, position.is_ours, []
        self.ends_line, self.opening = position.ends_line, position.opening
        self.way_in: tuple[LoadedNode, Step] | None = None
        """The position before it on its line, and the move from there."""
        self.start: Place | None = None
        self._ply = 0

    @property
    def ply(self) -> int:
        return self._ply

    @cached_property
    def prepared(self) -> list[Step]:
        """It is first asked for once the graph is whole."""
        return super().prepared

    @property
    def shown(self) -> list[Step]:
        """A line that has ended stays a line, though games may go on from it to another."""
        if self.is_ours or not self.ends_line:
            return self.prepared
        return [step for step in self.prepared if step.is_first_way or self.position.move(step.move.uci())]

    @property
    def way(self) -> list[tuple[LoadedNode, Step]]:
        """The moves from its start, each with the position before it."""
        way, node = [], self
        while node.way_in:
            way.append(node.way_in)
            node = node.way_in[0]
        return way[::-1]

    @cached_property
    def board(self) -> chess.Board:  # type: ignore[override]
        if self.way_in and "board" in vars(self.way_in[0]):
            return after(self.way_in[0].board, self.way_in[1].move)
        start = (way[0][0] if (way := self.way) else self).start
        assert start
        board = start.board()
        for _, step in way:
            board.push(step.move)
        return board

    def begin_at(self, start: Place) -> None:
        self.start, self.is_reached = start, True
        self._ply = self.board.ply()

    def come_from(self, node: LoadedNode, step: Step) -> None:
        self.way_in, self._ply = (node, step), node.ply + 1


@dataclass(eq=False, kw_only=True)
class Loaded(Repertoire):
    by_key: dict[int, LoadedNode] = field(default_factory=dict, repr=False)
    """The positions on its lines."""
    met: dict[Node, float] = field(default_factory=dict, repr=False)
    """The chance of coming to each of them that games reach."""

    @cached_property
    def _order(self) -> list[Node]:
        return super().in_order()

    def in_order(self) -> list[Node]:
        return self._order


def load(header: Header, side: chess.Color, positions: Mapping[int, Position], *, all_replies: bool = False) -> Loaded:
    """Of the replies that have no answer, it takes only the likeliest in each position, unless `all_replies`."""
    graph = Loaded(side, title=header.name, introduction=header.introduction, synthetic=header.synthetic)
    graph.basis, graph.training = header.basis, Training.parse(header.training)
    _Loader(graph, header, positions, all_replies).run()
    graph.nodes = dict(graph.by_key)
    graph.met = graph.chances()
    if known := header.yardstick:
        gains: dict[Node, Estimate] = {node: _gain(node) for node in graph.by_key.values() if node in graph.met}
        plan = (header.basis and header.basis.plan) or Plan()
        graph.prospects = summed_up(graph.met, gains, known.baseline, known.ratings, known.prior, plan)
    return graph


def step_of(position: Position, move: Move, reply: Reply | None = None) -> Step:
    """A written move. A reply takes its share from the games."""
    is_ours = position.is_ours
    reason = (reply and reply.habit) or move.reason or (Kept() if is_ours and move.origin is Origin.OWN else None)
    share = 1.0 if is_ours else reply.share if reply else 0.0
    figures = share, move.games, move.score, position.games, move.appraisal, move.eval
    return Step(_move(move.uci), move.origin, *figures, reason, move.note)


def _gain(node: LoadedNode) -> Estimate:
    appraisal = node.steps[0].appraisal if node.is_ours and node.steps else None
    return appraisal.gain if appraisal else Estimate(node.position.conceded, 0.0)


class _Loader:
    def __init__(self, graph: Loaded, header: Header, positions: Mapping[int, Position], all_replies: bool) -> None:
        self._graph, self._header, self._positions, self._all_replies = graph, header, positions, all_replies
        self._bans = set(header.bans)
        self._targets: dict[Step, int] = {}

    def run(self) -> None:
        """Positions keep the line on which they were written. Those that have lost it go on the first that is left."""
        starts, graph = self._header.starts, self._graph
        total = sum(start.games for start in starts)
        for start in starts:
            node = self._add(start.key)
            node.begin_at(start.place)
            graph.starts[node] = start.games / total if total else 1 / len(starts)
        self._follow(lambda node, key: self._positions[key].parent == node.key)
        self._follow(lambda node, key: True)
        for node in graph.by_key.values():
            for step in node.steps:
                if not step.is_first_way:
                    self._join(node, step)

    def _add(self, key: int) -> LoadedNode:
        node = self._graph.by_key[key] = LoadedNode(key, self._positions[key])
        if not node.is_ours:
            self._add_replies(node)
        elif self._has_move(key):
            move = node.position.moves[0]
            self._add_step(node, step_of(node.position, move), move.to)
        return node

    def _has_move(self, key: int) -> bool:
        moves = self._positions.get(key, UNANSWERED).moves
        return bool(moves) and (key, moves[0].uci) not in self._bans

    def _add_step(self, node: LoadedNode, step: Step, to: int) -> None:
        node.steps.append(step)
        self._targets[step] = to

    def _add_replies(self, node: LoadedNode) -> None:
        """A reply that is not written is answered too, if it transposes. A model game is no part of a line."""
        position, has_gap = node.position, False
        replies = {reply.uci: reply for reply in position.replies}
        for move in position.moves:
            reply = replies.pop(move.uci, None)
            if not (node.ends_line and move.origin is Origin.MODEL_GAME):
                self._add_step(node, step_of(position, move, reply), move.to)
        for reply in replies.values():
            is_answered = self._has_move(reply.to)
            if (node.key, reply.uci) not in self._bans and (is_answered or self._all_replies or not has_gap):
                figures = reply.share, reply.games, reply.score, position.games
                self._add_step(node, Step(_move(reply.uci), Origin.GAMES, *figures, reason=reply.habit), reply.to)
                has_gap |= not is_answered

    def _follow(self, is_wanted: Callable[[LoadedNode, int], bool]) -> None:
        known = self._graph.by_key
        waiting = [(node, step) for node in known.values() for step in node.steps][::-1]
        while waiting:
            node, step = waiting.pop()
            key = self._targets[step]
            if key not in known and (node.is_ours or self._has_move(key)) and is_wanted(node, key):
                step.to = later = self._add(key)
                later.come_from(node, step)
                later.is_reached = step.is_first_way = True
                waiting += [(later, onward) for onward in reversed(later.steps)]

    def _join(self, node: LoadedNode, step: Step) -> None:
        """Links a step that transposes or repeats, or else one that has no answer."""
        if target := self._graph.by_key.get(key := self._targets[step]):
            step.to, step.repeats = target, any(earlier is target for earlier, _ in node.way)
        else:
            step.to = gap = LoadedNode(key, UNANSWERED)
            gap.come_from(node, step)
