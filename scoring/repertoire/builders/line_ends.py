"""Carrying a line to its end: on our move, no earlier than move 6, and in a quiet position."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import chess

from explorer_local.notation.position import after
from scoring.moves.material import balance
from scoring.moves.study import Study
from scoring.repertoire.builders.choice import Chooser
from scoring.repertoire.graph import Graph, Node, Origin, Step, is_repetition
from scoring.repertoire.reasons import Habit
from scoring.repertoire.replies import Replies
from scoring.settings import Plan

WON = 2.0
"""From this many pawns on, a position needs no more study."""
LEAST_PLIES = 11
"""A line runs to move 6 at least."""
MAX_TAIL_PLIES = 8
"""How far pending captures may carry a line past where it would have ended."""
RARE, RARE_PER_LINE = 0.01, 0.25
"""A long line ends before a reply whose chance is below the first, and below the second divided by the lines."""
FAMILIAR_SHARE = 0.5
"""A move leads to familiar ground if this share of the replies to it transposes to the repertoire."""


def is_won(study: Study, board: chess.Board, side: chess.Color) -> bool:
    [value] = study.screening.evals([board])
    return value is not None and value.pawns(side) >= WON


def carries_long_line(reply: Step, chance: float, plan: Plan) -> bool:
    """Past the least length, a line goes on only while it is met often and has the games to choose a move by."""
    has_games = reply.games >= plan.min_games or isinstance(reply.reason, Habit)
    return has_games and chance * reply.share >= min(RARE, RARE_PER_LINE / plan.lines)


@dataclass(frozen=True)
class LineEnds:
    graph: Graph
    chooser: Chooser
    chances: Mapping[Node, float]
    replies: Replies
    least_plies: int = LEAST_PLIES

    def is_short(self, board: chess.Board) -> bool:
        """Whether a line that ended here, after our move, would end too early."""
        return board.ply() < self.least_plies

    def can_answer(self, node: Node, reply: chess.Move) -> bool:
        """A line ends on our move, so a reply is followed only if we have one after it."""
        if self.chooser.is_banned(node.board, reply):
            return False
        board = after(node.board, reply, stack=False)
        if not any(board.legal_moves) or is_repetition(node, self.graph.node(board)):
            return False
        return self.chooser.has_move(board)

    def our_move(self, node: Node) -> Step | None:
        return self.chooser.choose(node.board, self.chances.get(node, 0.0), partial(self._is_familiar, node))

    def finish(
        self, node: Node, reply_from_games: Callable[[Node], Step | None] = lambda _: None
    ) -> Iterator[tuple[Node, Step]]:
        """Adds and yields each move until the line ends or joins another. The engine replies once the games do not."""
        tail_plies = 0
        while True:
            if node.is_ours:
                step = self.our_move(node)
            elif tail_plies or not (step := reply_from_games(node)):
                step = self._reply_from_engine(node, tail_plies)
                tail_plies += 1 if self._must_go_on(node.board) else 2
            if not step:
                return
            if not node.steps:
                self.graph.add_steps(node, [step])
            is_new = self.graph.follow(node, step)
            yield node, step
            if not is_new:
                return
            node = step.to

    def _is_familiar(self, node: Node, move: chess.Move) -> bool:
        """Whether the move leads to another line's position, at once or after most replies."""

        def is_elsewhere(board: chess.Board) -> bool:
            known = self.graph.find(board)
            return bool(known and known.is_reached and not is_repetition(node, known))

        reached = after(node.board, move, stack=False)
        common = (reply for reply in self.replies.at(reached) if reply.share >= FAMILIAR_SHARE / 4)
        shared = sum(reply.share for reply in common if is_elsewhere(after(reached, reply.move, stack=False)))
        return is_elsewhere(reached) or shared >= FAMILIAR_SHARE

    def _reply_from_engine(self, node: Node, tail_plies: int) -> Step | None:
        board = node.board
        if not self._must_go_on(board) and (tail_plies >= MAX_TAIL_PLIES or self._is_quiet(board)):
            return None
        search = self.chooser.study.screening.search(board)
        if not (search and (move := search.best.first) and self.can_answer(node, move)):
            return None
        return Step(move, Origin.ENGINE, eval=search.best.eval)

    def _must_go_on(self, board: chess.Board) -> bool:
        return self.is_short(board) and len(board.move_stack) + 2 <= self.chooser.plan.depth

    def _is_quiet(self, board: chess.Board) -> bool:
        """There is no check, no capture is coming from them and, in a won position, none is left for us to show.

        Without gambits, a line also goes on until we have our material back.
        """
        chooser, side = self.chooser, self.graph.side
        if chooser.plan.no_gambits and balance(board, side) < chooser.least_balance(side):
            return False
        search = chooser.study.screening.search(board)
        coming = search.best.san(board, 2 if is_won(chooser.study, board, side) else 1) if search else []
        return not board.is_check() and not any("x" in san or "#" in san for san in coming)
