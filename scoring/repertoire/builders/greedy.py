"""The greedy builder: finish a line along the likeliest replies, queue the others, and take those best first."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

import chess

from etl.model.progress import Progress
from explorer_local.notation.position import after
from scoring.moves.appraisal import played_often
from scoring.repertoire.builders.choice import Chooser
from scoring.repertoire.builders.draft import Draft
from scoring.repertoire.builders.line_ends import LEAST_PLIES, LineEnds, carries_long_line, is_won
from scoring.repertoire.graph import Node, Step
from scoring.repertoire.repertoire import Repertoire
from scoring.repertoire.replies import Replies, certainty

COMFORTABLE = 0.5
"""Beyond this many pawns in our favour, a position needs less and less study."""
COMMON_LINES, COMMON_PLIES = 2 / 3, 12
"""This share of the lines, the likeliest, answer the opponent's sixth move too."""
LOOK_AHEAD = 6
"""The queued replies whose positions idle engines may search early."""


def urgency(pawns: float) -> float:
    return 1 / (1 + max(pawns - COMFORTABLE, 0.0))


@dataclass(eq=False)
class Deviation:
    """A reply that waits for a line of its own."""

    node: Node
    reply: Step
    urgency: float | None = None
    """None until the position after it is evaluated."""


class GreedyBuilder:
    def __init__(self, graph: Repertoire, chooser: Chooser, replies: Replies, progress: Progress) -> None:
        self._lines = 0
        self._graph, self._plan, self._study, self._replies = graph, chooser.plan, chooser.study, replies
        self._progress, self._follows_all_games = progress, chooser.is_published
        self._chances: dict[Node, float] = defaultdict(float, graph.starts)
        self._ends = LineEnds(graph, chooser, self._chances, replies)
        self._followed: set[Step] = set()
        self._deviations: dict[Node, list[Deviation]] = defaultdict(list)
        self._queue: list[tuple[float, int, Deviation]] = []
        self._order = count()

    def build(self) -> Draft:
        study, plan = self._study, self._plan
        study.evaluator.likely_next = self._likely_next
        self._progress.stage("Building lines", plan.lines)
        self._finish_line(self._graph.root)
        while self._lines < plan.lines and self._queue and -self._queue[0][0] >= plan.min_priority:
            deviation = heapq.heappop(self._queue)[2]
            node, reply = deviation.node, deviation.reply
            if reply in self._followed:
                continue
            if deviation.urgency is None:  # Its priority can only fall, so the eval can wait until it is on top.
                [value] = study.screening.quick_evals([reply.to.board])
                deviation.urgency = urgency(value.pawns(self._graph.side)) if value else 1.0
                self._enqueue(deviation)
            elif self._ends.can_answer(node, reply.move):
                is_new = self._graph.follow(node, reply)
                self._note(node, reply)
                if is_new:
                    self._finish_line(reply.to)
        study.evaluator.likely_next = tuple
        has_unlikely_replies = any(not deviation.reply.to.steps for _, _, deviation in self._queue)
        return Draft(self._graph, self._lines, has_unlikely_replies)

    def _finish_line(self, start: Node) -> None:
        is_line, is_common = True, self._lines < COMMON_LINES * self._plan.lines and not self._follows_all_games
        self._ends = replace(self._ends, least_plies=COMMON_PLIES if is_common else LEAST_PLIES)
        for node, step in self._ends.finish(start, self._main_reply):
            self._note(node, step)
            is_line = not step.transposes
        self._lines += is_line
        self._progress.reach(self._lines)

    def _main_reply(self, node: Node) -> Step | None:
        """The likeliest reply, if the line goes on. The others are queued."""
        board, plan = node.board, self._plan
        if len(board.move_stack) + 2 > plan.depth:
            return None
        if self._chances[node] < 1 and is_won(self._study, board, self._graph.side):
            return None
        replies = self._replies.at(board)
        usable = [reply for reply in replies if certainty(reply, plan)]
        if not (main := next((reply for reply in usable if self._ends.can_answer(node, reply.move)), None)):
            return None
        if not self._is_worth_going_on(node, main):
            return None
        self._graph.add_steps(node, replies)
        node.ends_line = False
        for reply in usable:
            if reply is not main and self._replies.may_branch(board, reply, plan):
                self._deviations[node].append(deviation := Deviation(node, reply))
                self._enqueue(deviation)
        return main

    def _is_worth_going_on(self, node: Node, main: Step) -> bool:
        if self._follows_all_games or self._ends.is_short(node.board) or node is self._graph.root:
            return True
        chance = self._chances[node]
        return carries_long_line(main, chance, self._plan) and chance * main.share >= self._plan.min_priority

    def _note(self, node: Node, step: Step) -> None:
        if not step.repeats:
            self._followed.add(step)
            self._add_chance(step.to, self._chances[node] * step.share, {node})

    def _add_chance(self, node: Node, chance: float, way: set[Node]) -> None:
        """A transposition makes all that lies behind it likelier, and so moves its deviations up the queue."""
        if node in way:
            return
        self._chances[node] += chance
        for deviation in self._deviations[node]:
            self._enqueue(deviation)
        for step in node.steps:
            if step in self._followed:
                self._add_chance(step.to, chance * step.share, way | {node})

    def _priority(self, deviation: Deviation) -> float:
        reply = deviation.reply
        return self._chances[deviation.node] * reply.share * certainty(reply, self._plan) * (deviation.urgency or 1.0)

    def _enqueue(self, deviation: Deviation) -> None:
        heapq.heappush(self._queue, (-self._priority(deviation), next(self._order), deviation))

    def _likely_next(self) -> Iterator[chess.Board]:
        for _, _, deviation in heapq.nsmallest(min(LOOK_AHEAD, self._plan.lines - self._lines - 1), self._queue):
            if self._priority(deviation) >= self._plan.min_priority:
                yield (board := deviation.reply.to.board)
                yield from (after(board, move) for move in played_often(self._study.counts(board)))
