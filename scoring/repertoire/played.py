"""A written repertoire as games play through it: one move of ours in each position, and every reply with its share.

A reply is answered if it leads to a position in which we have a move, whether or not the reply itself was written.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import chess

from etl.model.errors import InputError
from explorer_local.notation.position import line_of
from scoring.repertoire.graph import Node, Origin, Step, is_repetition, outermost
from scoring.repertoire.repertoire import Repertoire
from scoring.repertoire.replies import Replies


def as_played(
    written: Repertoire, replies: Replies, start: chess.Board | None = None, *, model_games: bool = True
) -> Repertoire:
    """Starts where the written one does, unless it is given a start.

    Without `model_games`, nothing but the engine's moves goes on past the end of a line.
    """
    boards = [start] if start else [node.board for node in written.starts]
    played = _Walk(written, replies, model_games).run(boards)
    roots = [node for node in outermost(played.starts, lambda node: node.prepared) if node.prepared]
    if not roots:
        raise InputError(f"{written.title} does not go on from {line_of(boards[0])}.")
    if len(roots) < len(played.starts):
        played = _Walk(written, replies, model_games).run([node.board for node in roots])
    games = {node: replies.counts(node.board).games for node in played.starts}
    total = sum(games.values())
    played.starts = {node: count / total if total else 1 / len(games) for node, count in games.items()}
    return played


class _Walk:
    def __init__(self, written: Repertoire, replies: Replies, model_games: bool) -> None:
        self._replies, self._model_games = replies, model_games
        self._written = written
        self._played = replace(written, nodes={}, starts={})
        self._filled: set[Node] = set()
        self._answered: set[Step] = set()
        self._first_ways: set[Step] = set()

    def run(self, boards: Sequence[chess.Board]) -> Repertoire:
        """Positions keep the written order of moves. The rest go on the line that has the likelier replies."""
        for board in boards:
            self._played.add_start(board)
        self._follow(self._first_ways.__contains__)
        self._follow(self._answered.__contains__)
        return self._played

    def _follow(self, is_wanted: Callable[[Step], bool]) -> None:
        seen = set(self._played.starts)
        waiting = [(node, step) for node in self._played.starts for step in self._steps(node)][::-1]
        while waiting:
            node, step = waiting.pop()
            if not is_wanted(step):
                continue
            if not step.is_first_way:
                self._played.follow(node, step)
            if step.to not in seen:
                seen.add(step.to)
                waiting += [(step.to, later) for later in reversed(self._steps(step.to))]

    def _steps(self, node: Node) -> list[Step]:
        if node not in self._filled and (source := self._written.find(node.board)):
            self._filled.add(node)
            (self._add_our_move if node.is_ours else self._add_replies)(node, source)
            first_ways = {step.move for step in source.steps if step.is_first_way}
            self._first_ways.update(s for s in node.steps if s.move in first_ways and s in self._answered)
        return node.steps

    def _add_our_move(self, node: Node, source: Node) -> None:
        for step in source.prepared:
            played = self._replies.counts(node.board).of_move(step.move)
            games, score = (played.games, played.points(self._played.side) / played.games) if played else (0, None)
            self._played.add_steps(node, [replace(step, games=games, score=score)])
        self._answered.update(node.steps)

    def _add_replies(self, node: Node, source: Node) -> None:
        steps = {step.move: step for step in self._replies.at(node.board)}
        for step in source.steps:
            known = steps.get(step.move) or Step(step.move, step.origin, share=0.0)
            steps[step.move] = replace(known, origin=step.origin, note=step.note)
        self._played.add_steps(node, steps.values())
        targets = {step: self._written.find(step.to.board) for step in node.steps}
        answered = {step: target for step, target in targets.items() if target and target.steps}
        # A line does not end where a reply leads to another chapter.
        onward = (target for step, target in answered.items() if not is_repetition(node, step.to))
        node.ends_line = source.ends_line and self._written.starts.keys().isdisjoint(onward)
        if node.ends_line and not self._model_games:
            node.steps = [step for step in answered if step.origin is Origin.ENGINE]
        self._answered.update(step for step in node.steps if step in answered)
