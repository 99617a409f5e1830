"""The strategy `optimal`: search the positions, take the best selection of them, and finish its lines."""

from dataclasses import dataclass, replace
from math import ceil

import chess

from etl.model.position_key import position_key
from etl.model.progress import Progress
from scoring.moves.appraisal import Appraiser
from scoring.repertoire.builders.by_frequency import FrequencyBuilder
from scoring.repertoire.builders.choice import Chooser
from scoring.repertoire.builders.draft import Draft
from scoring.repertoire.builders.greedy import GreedyBuilder
from scoring.repertoire.builders.knapsack import Knapsack, Selection
from scoring.repertoire.builders.line_ends import LineEnds
from scoring.repertoire.builders.search import Search
from scoring.repertoire.graph import Node, Origin, Step
from scoring.repertoire.played import as_played
from scoring.repertoire.repertoire import Forecast, Repertoire
from scoring.repertoire.replies import Replies
from scoring.settings import Plan

MORE_LINES = 10
"""How far the curve goes past the budget."""
CURVE_STEPS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000)
POSITIONS_PER_LINE = (5, 2)
"""Judged in each round. The first looks behind all promising moves, the second behind those selected so far."""
POSITIONS_OF_A_LINE = 3
"""With a budget of positions, the moves are chosen as for one line in so many, and for the default lines at most."""


@dataclass(frozen=True)
class _Selected:
    search: Search
    root: Node
    unchanged: float
    """The score without any new line."""
    selection: Selection
    forecast: Forecast
    outgrows_budget: bool


class OptimalBuilder:
    """It keeps its selection from one draft to the next, for as long as the checks leave all its moves sound."""

    def __init__(self, chooser: Chooser, replies: Replies) -> None:
        self.chooser, self.replies = chooser, replies
        self._selected: _Selected | None = None
        plan = chooser.plan
        self._lines = plan.lines
        if not plan.counts_lines:
            self._lines = min(ceil(min(filter(None, (plan.cover, plan.learn))) / POSITIONS_OF_A_LINE), Plan.lines)

    def build(self, given: Repertoire, progress: Progress) -> Draft:
        """Adds lines to a repertoire, which may be no more than a start."""
        if not (selected := self._selected):
            selected = self._search(given, progress)
        elif selected.search.revise(selected.selection):
            selected = self._select(selected.search, selected.root, selected.unchanged, selected.selection)
        self._selected, chosen = selected, selected.selection.steps
        extends = bool(given.root.steps)
        if not self.chooser.plan.counts_lines or (self.replies.own and not extends):
            ours = ((node, steps[0]) for node, steps in chosen.items() if node.is_ours and steps)
            self.chooser.preferred = {position_key(node.board): step.move for node, step in ours}
            # The selection then settles only our moves. The lines go where they are met most.
            builder = GreedyBuilder if self.chooser.plan.counts_lines else FrequencyBuilder
            return builder(given, self.chooser, self.replies, progress).build()
        for step in (step for steps in chosen.values() for step in steps):
            self._add(given, selected.search, step, is_new=extends)
        built = as_played(given, self.replies, model_games=False) if given.root.prepared else given
        ends = [node for node, steps in chosen.items() if not steps and not (extends and node is selected.root)]
        self._finish_lines(built, ends, progress)
        built.forecast = selected.forecast
        return Draft(built, len(ends), outgrows_budget=selected.outgrows_budget)

    def _search(self, given: Repertoire, progress: Progress) -> _Selected:
        appraiser, start, most = self.chooser.appraiser, given.root.board, self._lines + MORE_LINES
        search = Search(self.chooser, self.replies, start, given.side, progress)
        root, gained = _gaps(search, appraiser, given) if given.root.steps else (search.graph.root, 0.0)
        progress.stage("Judging positions", most * sum(POSITIONS_PER_LINE))
        best = None
        for per_line in POSITIONS_PER_LINE:
            search.extend(root, per_line * most, best)
            best = Knapsack(root, search.worths(best), most).select(most)
        return self._select(search, root, appraiser.baseline(start, given.side).value + gained, best)

    def _select(self, search: Search, root: Node, unchanged: float, earlier: Selection | None) -> _Selected:
        """Selects for the budget, again and again until no line stops for want of a search."""
        lines, appraiser = self._lines, self.chooser.appraiser
        while True:
            knapsack = Knapsack(root, search.worths(earlier), lines + MORE_LINES)
            earlier = knapsack.select(lines)
            if not search.complete(earlier):
                break
        gains, start = search.net_gains(), unchanged + search.deficit(root)
        budgets = (*(step for step in CURVE_STEPS if step < lines), lines, lines + MORE_LINES)
        curve = {} if root is search.graph.root else {0: start}
        selections = {budget: knapsack.select(budget) for budget in budgets}
        curve |= _rising({budget: start + each.gain_by(gains) for budget, each in selections.items()}, lines)
        baseline = appraiser.baseline(search.graph.root.board, search.graph.side).value
        forecast = Forecast(baseline, lines, curve, appraiser.prior.games, appraiser.prior.slope)
        outgrows_budget = selections[lines + MORE_LINES].lines > lines
        return _Selected(search, root, unchanged, earlier, forecast, outgrows_budget)

    def _add(self, repertoire: Repertoire, search: Search, step: Step, *, is_new: bool) -> None:
        source = search.played_in[step]
        node = repertoire.node(source.board)
        if node.is_ours:
            repertoire.add_steps(node, [replace(self._our_move(source.board, step.move), is_new=is_new)])
            return
        node.ends_line = False
        if all(known.move != step.move for known in node.steps):
            repertoire.add_steps(node, [Step(step.move, Origin.GAMES)])

    def _our_move(self, board: chess.Board, move: chess.Move) -> Step:
        pinned = self.chooser.choose(board, 0.0) if position_key(board) in self.chooser.pins else None
        return pinned or self.chooser.step(board, move)

    def _finish_lines(self, built: Repertoire, ends: list[Node], progress: Progress) -> None:
        line_ends = LineEnds(built, self.chooser, {}, self.replies)
        progress.stage("Finishing lines", len(ends))
        for done, end in enumerate(ends, 1):
            if (node := built.find(end.board)) and node.is_reached and not node.steps:
                list(line_ends.finish(node))
            progress.reach(done)


def _rising(scores: dict[int, float], lines: int) -> dict[int, float]:
    """More lines may buy coverage at the cost of score. The smaller budgets that this would flatter are left out."""
    kept = {budget: max(score, scores[lines]) for budget, score in scores.items() if budget >= lines}
    for budget in sorted(scores.keys() - kept.keys(), reverse=True):
        if scores[budget] <= min(kept.values()):
            kept[budget] = scores[budget]
    return dict(sorted(kept.items()))


def _gaps(search: Search, appraiser: Appraiser, given: Repertoire) -> tuple[Node, float]:
    """A root whose replies are all the gaps, each with its chance; and what the given moves gain."""
    gaps, gained = list[Step](), 0.0
    search.close(node.board for node in given.in_order())
    for node, chance in given.chances().items():
        if node.is_ours:
            known = appraiser.moves(node.board).get(node.steps[0].move)
            gained += chance * known.gain.value if known else 0.0
        else:
            gaps += search.gaps_at(node.board, chance, {step.move for step in node.prepared})
    return search.root_of_gaps(gaps), gained
