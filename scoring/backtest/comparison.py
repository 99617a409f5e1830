"""Every strategy with the same budget, built on the same games and tested on the same others."""

from dataclasses import dataclass, replace

import chess

from etl.model.bins import month_named, month_number, month_of_number
from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.notice import Remedy
from etl.model.progress import SILENT, Progress
from explorer_local import Explorer
from explorer_local.notation.arguments import check_arguments
from explorer_local.notation.position import line_of
from scoring.backtest.run import Backtest, measure
from scoring.estimate import Estimate
from scoring.moves.study import Study, studying
from scoring.repertoire.builders.build import build, starting_at
from scoring.repertoire.builders.choice import Wishes
from scoring.repertoire.repertoire import Basis, Repertoire
from scoring.repertoire.replies import Replies
from scoring.settings import COMPARED_SHARE, DEFAULT_STRATEGY, Engines, Method, Plan, Strategy, Weighting

CONTENDERS: tuple[tuple[Strategy, Weighting | None], ...] = (
    ("optimal", None),
    ("blend", "adaptive"),
    ("blend", "published"),
    ("winrate", "adaptive"),
    ("winrate", "published"),
    ("engine", None),
    ("popular", None),
)
"""Each strategy, with both weightings where they make a difference."""


@dataclass(frozen=True)
class Entrant:
    strategy: Strategy
    weighting: Weighting | None
    repertoire: Repertoire
    test: Backtest

    @property
    def name(self) -> str:
        return f"{self.strategy}, {self.weighting}" if self.weighting else self.strategy


@dataclass(frozen=True)
class Comparison:
    entrants: list[Entrant]
    training_games: int

    @property
    def default(self) -> Entrant:
        return next(each for each in self.entrants if each.strategy == DEFAULT_STRATEGY)

    def lead(self, entrant: Entrant) -> Estimate:
        """What an entrant scores above the default strategy."""
        return entrant.test.scored.lead_over(self.default.test.scored)


@check_arguments
def compare_strategies(
    explorer: Explorer,
    side: chess.Color,
    board: chess.Board | None = None,
    filter: Filter = ALL_GAMES,
    *,
    holdout: float | None = None,
    test_since: str | None = None,
    plan: Plan | None = None,
    method: Method | None = None,
    engines: Engines | None = None,
    progress: Progress = SILENT,
) -> Comparison:
    """The test games are a `holdout` share of the filter's, or else those from the month `test_since` on."""
    board, plan, method = board or chess.Board(), plan or Plan(), method or Method()
    if holdout == 0 or (holdout and test_since):
        raise InputError(
            "A comparison needs test games from either a held-out share or later months.", Remedy.CHOOSE_TEST_GAMES
        )
    early, late = split_at(filter, test_since) if test_since else (filter, filter)
    if not (holdout or test_since):
        holdout = COMPARED_SHARE
    with studying(explorer, engines or Engines(), early, progress, holdout or 0.0) as study:
        testing = Study(explorer, late, study.evaluator, progress, study.held_out)
        study.check(board, needs_games=True)
        if not testing.test_counts(board).games:
            raise InputError(f"There is no test game from {line_of(board)}.", Remedy.CHOOSE_TEST_GAMES)
        entrants = [entrant(study, testing, side, board, plan, method, *contender) for contender in CONTENDERS]
        return Comparison(entrants, study.counts(board).games)


def entrant(
    training: Study,
    testing: Study,
    side: chess.Color,
    board: chess.Board,
    plan: Plan,
    method: Method,
    strategy: Strategy,
    weighting: Weighting | None,
) -> Entrant:
    """Builds a repertoire by one strategy, and tests it."""
    plan, method = replace(plan, strategy=strategy), replace(method, weighting=weighting or method.weighting)
    basis = Basis(0, training.filter, training.holdout, plan, method)
    built = build(starting_at(board, side), training, Replies(training.counts), basis, Wishes())
    return Entrant(strategy, weighting, built, measure(testing, built, board))


def split_at(keep: Filter, month: str) -> tuple[Filter, Filter]:
    """The filter's games before the month, and those from it on."""
    month = month_named(month)
    if (keep.since and month <= keep.since) or (keep.until and month > keep.until):
        raise InputError(f"Testing from {month} on must leave months on both sides.", Remedy.CHOOSE_TEST_GAMES)
    return replace(keep, until=month_of_number(month_number(month) - 1)), replace(keep, since=month)
