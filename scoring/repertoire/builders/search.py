"""The positions among which `optimal` chooses: as many as it can afford to search, the likeliest to matter first.

They form a graph like a repertoire's, but with every sound candidate at our turn.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import count
from math import exp, sqrt

import chess

from etl.model.position_key import position_key
from etl.model.progress import Progress
from scoring.moves.candidates import Candidate
from scoring.moves.complexity import LEAST_MISTAKE_GAMES, measure
from scoring.repertoire.builders.choice import Chooser
from scoring.repertoire.builders.doubts import hear_appeal
from scoring.repertoire.builders.knapsack import Selection
from scoring.repertoire.builders.line_ends import FAMILIAR_SHARE, LEAST_PLIES, carries_long_line, is_won
from scoring.repertoire.graph import Graph, Node, Origin, Step, parents_first
from scoring.repertoire.replies import Replies, certainty
from scoring.settings import Plan

PREPARED = 0.02
"""What it is worth to know a move at all, so that common replies get an answer though the usual one is the best."""
FAMILIAR = 0.005
"""What it is worth that a move leads to positions which other lines have."""
TRAP_CHANCE, TRAP_GAMES = 0.05, 30
"""A position is searched for the opponent's mistakes if it is met this often, and has this many games."""


class Search:
    def __init__(
        self, chooser: Chooser, replies: Replies, start: chess.Board, side: chess.Color, progress: Progress
    ) -> None:
        self.graph = Graph(side)
        self.judged = 0
        self.gains: dict[Step, float] = {}
        """What each of our moves scores above the usual choices in its position."""
        self.played_in: dict[Step, Node] = {}
        self._promise: dict[Step, float] = defaultdict(lambda: 1.0)
        """How much of the search a move deserves, beside 1 for the position's most promising."""
        self._preferences: dict[Step, float] = {}
        """What counts for a move beside its gain. It steers the selection, and is no part of any score."""
        self._slips: dict[Node, float] = defaultdict(float)
        """What the opponent's common mistakes in a position promise, beyond what its results show."""
        self._deficits: dict[Node, float] = defaultdict(float)
        self._opened: dict[Node, float] = {}
        """The chance of each position that has its steps, on the first way that led to it."""
        self._chooser, self._replies, self._plan, self._progress = chooser, replies, chooser.plan, progress
        self.graph.add_start(start)

    def deficit(self, node: Node) -> float:
        """What our next move loses, where the best that is allowed scores less than the usual choices.

        It is borne whether or not the position is prepared, or lines would stop short to collect the results of the
        very moves that are not allowed.
        """
        return self._deficits[node] if node.is_ours else sum(s.share * self._deficits[s.to] for s in node.steps)

    def net_gains(self) -> dict[Step, float]:
        """What preparing each move adds, deficits included."""
        return {
            step: gain - self.deficit(self.played_in[step]) + self.deficit(step.to) for step, gain in self.gains.items()
        }

    def worths(self, earlier: Selection | None) -> dict[Step, float]:
        """The net gains, with all that a learner would also count. An earlier selection says what is familiar."""
        sources: dict[Node, set[Node]] = defaultdict(set)
        for node, steps in earlier.steps.items() if earlier else ():
            for step in steps:
                sources[step.to].add(node)

        def worth(step: Step, gain: float) -> float:
            shared = sum(reply.share for reply in step.to.steps if sources[reply.to] - {step.to})
            is_familiar = sources[step.to] - {self.played_in[step]} or shared >= FAMILIAR_SHARE
            return gain + self._preferences[step] + self._slips[step.to] + (FAMILIAR if is_familiar else 0.0)

        return {step: worth(step, gain) for step, gain in self.net_gains().items()}

    def close(self, boards: Iterable[chess.Board]) -> None:
        """Marks positions that are prepared already. A new line may end in one."""
        for board in boards:
            node = self.graph.node(board)
            node.board, node.is_reached = board, True
            self._opened[node] = 0.0

    def root_of_gaps(self, gaps: Iterable[Step]) -> Node:
        """A node outside the graph whose replies are these, so that one selection weighs them all."""
        root = Node(self.graph.root.board, is_ours=False, steps=list(gaps))
        self._opened[root] = 1.0
        return root

    def gaps_at(self, board: chess.Board, chance: float, answered: Collection[chess.Move]) -> list[Step]:
        """The replies that a given repertoire could be extended by, each with its chance from the start."""
        gaps = (reply for reply in self._replies_at(board, chance) if reply.move not in answered)
        return self._linked(self.graph.node(board), [replace(reply, share=chance * reply.share) for reply in gaps])

    def extend(self, root: Node, positions: int, along: Selection | None = None) -> None:
        """Judges so many more positions. Where a selection has a move, it looks behind that one alone."""
        order, seen, goal = count(), set(), self.judged + positions
        waiting, selected = [(-1.0, next(order), root, 1.0)], along.steps if along else {}
        while waiting and self.judged < goal:
            priority, _, node, chance = heapq.heappop(waiting)
            if node in seen:
                continue
            seen.add(node)
            self._open_once(node, chance)
            is_settled = node.is_ours and node in selected
            for step in selected[node] if is_settled else node.steps:
                weight = step.share * (1 if is_settled else self._promise[step])
                heapq.heappush(waiting, (priority * weight, next(order), step.to, chance * step.share))

    def complete(self, selection: Selection) -> bool:
        """Carries each selected line one move on, where only the search has stopped. Returns whether any has."""
        chances, judged = defaultdict(float, {next(iter(selection.steps)): 1.0}), self.judged
        for node, steps in selection.steps.items():
            for step in steps:
                chances[step.to] += chances[node] * step.share
            if not (steps or node.is_ours):
                self._open_once(node, chances[node])
                for reply in node.steps[:1]:
                    self._open_once(reply.to, chances[node] * reply.share)
        return self.judged > judged

    def revise(self, selection: Selection) -> bool:
        """Judges again each position whose selected move a check has ruled out. Returns whether there was one."""
        ours = ((node, step) for node, steps in selection.steps.items() if node.is_ours for step in steps)
        refuted = [node for node, step in ours if all(c.move != step.move for c in self._allowed(node.board))]
        for node in refuted:
            self._open(node, self._opened[node])
        return bool(refuted)

    def _replies_at(self, board: chess.Board, chance: float) -> list[Step]:
        """The replies that have the games to be prepared for, and leave room for our move."""
        plan = self._plan
        if len(board.move_stack) + 2 > plan.depth:
            return []
        least = plan.min_priority if plan.min_priority > Plan.min_priority else 0.0
        usable = [
            r for r in self._replies.at(board) if certainty(r, plan) and not self._chooser.is_banned(board, r.move)
        ]
        others = (r for r in usable[1:] if self._replies.may_branch(board, r, plan) and chance * r.share >= least)
        return [*usable[:1], *others]

    def _allowed(self, board: chess.Board) -> list[Candidate]:
        """The moves to choose among. The engine's best comes first."""
        chooser, pin = self._chooser, self._chooser.pins.get(position_key(board))
        allowed = [c for c in chooser.candidates(board) if c.move == pin.move] if pin else [*chooser.permitted(board)]
        allowed.sort(key=lambda c: (c.strength, c.games), reverse=True)
        if any(c.forces_mate for c in allowed):
            del allowed[1:]
        return allowed

    def _open_once(self, node: Node, chance: float) -> None:
        if node not in self._opened:
            self._opened[node] = chance
            self._open(node, chance)

    def _open(self, node: Node, chance: float) -> None:
        if node.is_ours:
            hear_appeal(self._chooser, node.board, chance)
            steps = self._sound_moves(node)
            self._deficits[node] = min(max((self.gains[step] for step in steps), default=0.0), 0.0)
            self._progress.reach(self.judged)
        else:
            steps = self._linked(node, self._replies_that_go_on(node, chance))
            self._slips[node] = self._slips_in(node.board) if chance >= TRAP_CHANCE else 0.0
        node.steps = [step for step in steps if not _closes_a_cycle(node, step)]

    def _replies_that_go_on(self, node: Node, chance: float) -> list[Step]:
        replies = self._replies_at(node.board, chance)
        if not replies or node is self.graph.root:
            return replies
        if node.board.ply() >= LEAST_PLIES and not carries_long_line(replies[0], chance, self._plan):
            return []
        return [] if chance < 1 and is_won(self._chooser.study, node.board, self.graph.side) else replies

    def _slips_in(self, board: chess.Board) -> float:
        """An eval assumes the best reply. The prior is raised for those who miss it, and counts as far as it weighs."""
        study, prior = self._chooser.study, self._chooser.appraiser.prior
        if (games := study.counts(board).games) < TRAP_GAMES:
            return 0.0
        [found] = measure(study, [board], self._chooser.method, LEAST_MISTAKE_GAMES)
        return prior.slope * found.trapped * prior.games / (prior.games + games)

    def _sound_moves(self, node: Node) -> list[Step]:
        board, chooser = node.board, self._chooser
        self.judged += 1
        gains = {move: each.gain.value for move, each in chooser.appraisals(board).items()}
        allowed = self._allowed(board)
        steps = self._linked(node, [Step(c.move, Origin.GAMES) for c in allowed])
        # A move with more games behind it has more still to be found behind it.
        promises = [exp(gains[c.move] / chooser.appraiser.prior.spread) * sqrt(c.games + 1) for c in allowed]
        for step, candidate, promise in zip(steps, allowed, promises, strict=True):
            self.gains[step], self._promise[step] = gains[step.move], promise / max(promises)
            self._preferences[step] = PREPARED + candidate.evidence.merit - gains[step.move]
        return steps

    def _linked(self, node: Node, steps: list[Step]) -> list[Step]:
        for step in steps:
            self.graph.link(node, step)
            self.graph.follow(node, step)
            self.played_in[step] = node
        return steps


def _closes_a_cycle(node: Node, step: Step) -> bool:
    """No way leads back past a pawn's move or a capture, so the search for one is short."""

    def reversible_steps(later: Node) -> list[Step]:
        here, there = node.board, later.board
        is_alike = here.pawns == there.pawns and here.occupied.bit_count() == there.occupied.bit_count()
        return later.steps if is_alike else []

    return bool(step.to.steps) and node in parents_first([step.to], reversible_steps)
