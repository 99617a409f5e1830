"""The best repertoire of so many lines in a graph of positions without cycles.

A repertoire's worth is the sum, over its moves, of the chance of reaching the move times its gain. On a tree that is a
knapsack, solved exactly. With transpositions the result is at least as good as any repertoire that has no more *ways*
from the start to an end than the budget has lines; the lines that sharing saves are then spent again.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from heapq import heappop, heappush

import numpy as np

from scoring.repertoire.graph import Node, Step, parents_first

WAYS_PER_LINE = 4
"""The most that sharing is expected to make of a line."""


@dataclass(frozen=True)
class Selection:
    steps: dict[Node, list[Step]]
    """The steps taken in each position that it reaches, parents first."""
    gain: float

    @property
    def lines(self) -> int:
        return sum(not steps for steps in self.steps.values())

    def gain_by(self, gains: Mapping[Step, float]) -> float:
        """Its gain by other figures than those that selected it."""
        worth: dict[Node, float] = {}
        for node, steps in reversed(self.steps.items()):
            worth[node] = _worth(steps, gains, worth)
        return worth[next(iter(self.steps))]


class Knapsack:
    """Selects for any budget up to `most_lines`. At our turn one step is taken; at theirs any are, or the line ends."""

    def __init__(self, root: Node, gains: Mapping[Step, float], most_lines: int) -> None:
        self._gains = gains
        self._root, self._most_ways = root, WAYS_PER_LINE * most_lines
        order = parents_first([root], _options)
        self._rank = {node: at for at, node in enumerate(order)}
        self._best: dict[Node, np.ndarray] = {}
        """The gain from a position on, by the most ways allowed. With none it is 0: the position is not prepared."""
        self._partial: dict[Node, list[np.ndarray]] = {}
        """The same at their turn, with the first 0, 1, 2… replies alone."""
        self._choices: dict[tuple[Node, int], dict[Step, int]] = {}
        for node in reversed(order):
            self._best[node] = self._at_our_turn(node) if node.is_ours else self._at_their_turn(node)

    def select(self, lines: int) -> Selection:
        """Bisects for the most ways that come to no more lines."""
        best = self._selection(lines)
        fits, too_many = lines, min(WAYS_PER_LINE * lines + 1, len(self._best[self._root]))
        while too_many - fits > 1:
            if (tried := self._selection(ways := (fits + too_many) // 2)).lines > lines:
                too_many = ways
            else:
                fits, best = ways, max(best, tried, key=lambda selection: selection.gain)
        return best

    def _at_our_turn(self, node: Node) -> np.ndarray:
        best = np.full(max((len(self._best[step.to]) for step in node.steps), default=1), -np.inf)
        for step in node.steps:
            best = np.maximum(
                best, self._gains.get(step, 0.0) + self._best[step.to].take(np.arange(len(best)), mode="clip")
            )
        best[0] = 0
        return best

    def _at_their_turn(self, node: Node) -> np.ndarray:
        partial = self._partial[node] = [np.zeros(1)]
        for step in _options(node):
            short, long = sorted((partial[-1], step.share * self._best[step.to]), key=len)
            joint = np.full(len(short) + len(long) - 1, -np.inf)
            for ways, gain in enumerate(short):
                np.maximum(window := joint[ways : ways + len(long)], gain + long, out=window)
            partial.append(np.maximum.accumulate(joint[: self._most_ways + 1]))
        return partial[-1] if len(partial) > 1 else np.zeros(2)

    def _gain(self, step: Step, ways: int) -> float:
        best = self._best[step.to]
        return float(self._gains.get(step, 0.0) + step.share * best[min(ways, len(best) - 1)])

    def _choose(self, node: Node, ways: int) -> dict[Step, int]:
        """The steps to take, and the ways that each may use."""
        if (node, ways) not in self._choices:
            chosen = {} if node.is_ours else self._share_out(node, ways)
            if not chosen and _options(node) and (node.is_ours or node is self._root):
                chosen = {max(_options(node), key=lambda step: self._gain(step, ways)): ways}
            self._choices[node, ways] = chosen
        return self._choices[node, ways]

    def _share_out(self, node: Node, ways: int) -> dict[Step, int]:
        chosen = {}
        for step, before in zip(reversed(_options(node)), self._partial[node][-2::-1], strict=True):
            own = step.share * self._best[step.to][: ways + 1]
            if spent := int(np.argmax(own + before.take(ways - np.arange(len(own)), mode="clip"))):
                chosen[step], ways = spent, ways - spent
        return chosen

    def _selection(self, ways: int) -> Selection:
        """A position that several ways reach gets the largest of their allowances, which serves them all."""
        allowance, steps, waiting = {self._root: ways}, {}, [(0, self._root)]
        while waiting:
            node = heappop(waiting)[1]
            steps[node] = list(chosen := self._choose(node, allowance[node]))
            for step, spent in chosen.items():
                if step.to not in allowance:
                    heappush(waiting, (self._rank[step.to], step.to))
                allowance[step.to] = max(allowance.get(step.to, 0), spent)
        # A reply that transposes to a prepared position is free.
        worth: dict[Node, float] = {}
        for node in reversed(steps):
            if not node.is_ours:
                steps[node] = [step for step in node.steps if step in steps[node] or worth.get(step.to, 0) > 0]
            worth[node] = _worth(steps[node], self._gains, worth)
        return Selection(steps, worth[self._root])


def _worth(steps: list[Step], gains: Mapping[Step, float], later: Mapping[Node, float]) -> float:
    return sum(gains.get(step, 0.0) + step.share * later[step.to] for step in steps)


def _options(node: Node) -> list[Step]:
    """All our candidates, or the replies after which we have one, since a line ends on our move."""
    return node.steps if node.is_ours else node.prepared
