"""Makes a held-out table of docs/backtest.md, by comparing the strategies from two dozen starts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import get_args

import chess
import click

from etl.model.filter import Filter
from explorer_local import Explorer
from explorer_local.notation.position import parse_position
from jobs.commands import options
from jobs.terminal.console import err
from scoring.backtest.comparison import Entrant, entrant, split_at
from scoring.backtest.contrast import Contrast, difference
from scoring.estimate import Estimate
from scoring.moves.study import Study, studying
from scoring.output.figures import points_text
from scoring.repertoire.graph import Origin
from scoring.repertoire.reasons import Chosen
from scoring.settings import COMPARED_SHARE, DEFAULT_STRATEGY, Engines, Method, Plan, Strategy

STARTS = (
    *("1. e4 e5", "1. e4 c5", "1. e4 e6", "1. e4 c6", "1. e4 d5", "1. e4 d6", "1. e4 g6"),
    *("1. d4 d5", "1. d4 Nf6", "1. d4 e6", "1. c4", "1. Nf3"),
)
"""Each is built for both sides."""
STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)


@dataclass(frozen=True)
class Fold:
    """Each strategy's repertoires from all the starts, tested on the same games."""

    entrants: dict[Strategy, list[Entrant]]

    def lead(self, name: Strategy, over: Strategy | None = None) -> Estimate:
        """The mean over the starts, whose errors cancel or add up where they share a position."""
        variance = fmean(each.test.scored.variance for each in self.entrants[name])
        return difference(self._contrasts(name), self._contrasts(over) if over else [], variance)

    def _contrasts(self, name: Strategy) -> list[Contrast]:
        entrants = self.entrants[name]
        contrasts = (contrast for each in entrants for contrast in each.test.scored.contrasts)
        return [replace(contrast, reach=contrast.reach / len(entrants)) for contrast in contrasts]


def _studies(study: Study, later: Filter | None) -> Iterator[tuple[Study, Study]]:
    """The games to build on and to test on. Without later months, each half tests what the other builds."""
    if later:
        yield study, Study(study.explorer, later, study.evaluator, study.progress)
    else:
        yield from ((each, each) for each in (study, study.swapped()))


def _fold(training: Study, testing: Study, names: Sequence[Strategy]) -> Fold:
    entrants = defaultdict(list)
    for start in STARTS:
        for side in chess.COLORS:
            err.print(f"{chess.COLOR_NAMES[side].title()}, {start}", style="dim")
            for name in names:
                board = parse_position(moves=start)
                entrants[name].append(entrant(training, testing, side, board, Plan(), Method(), name, None))
    return Fold(entrants)


def _row(*cells: object) -> None:
    click.echo(f"| {' | '.join(map(str, cells))} |")


def _table(folds: Sequence[Fold], names: Sequence[Strategy]) -> None:
    _row("strategy", "moves to learn", "book moves", "expected gain", "held-out gain", "the default's lead")
    _row("---", *["---:"] * 5)
    for name in names:
        built = [each.repertoire for fold in folds for each in fold.entrants[name]]
        prospects = [each.prospects for each in built if each.prospects]
        _row(
            name,
            f"{fmean(len(each.moves) for each in built):.0f}",
            f"{fmean(each.book_moves for each in prospects):.1f}",
            f"{100 * fmean(each.gain.value for each in prospects):+.1f}",
            points_text(Estimate.mean([fold.lead(name) for fold in folds])),
            ""
            if name == DEFAULT_STRATEGY
            else points_text(Estimate.mean([fold.lead(DEFAULT_STRATEGY, name) for fold in folds])),
        )


def _agreement(folds: Sequence[Fold]) -> None:
    """Counts each of the default's moves by the chance of meeting its position."""
    total = popular = engine = 0.0
    for built in (each.repertoire for fold in folds for each in fold.entrants[DEFAULT_STRATEGY]):
        for node, chance in built.covered.chances.items():
            if node.is_ours and node.steps and (step := node.steps[0]).origin is Origin.GAMES:
                assert isinstance(step.reason, Chosen)
                total += chance
                popular += chance * step.reason.is_most_played
                engine += chance * (step.reason.risk == 0)
    click.echo(
        f"\nOf the default's moves, {popular / total:.0%} are the most played, "
        f"and {engine / total:.0%} are the engine's best."
    )


@click.command()
@click.argument("dataset", type=click.Path(path_type=Path))
@click.option("--test-since", metavar="YYYY-MM", help="Test on this month and later ones, and not on halves.")
@click.option("--only", type=click.Choice(STRATEGIES), multiple=True, help="Compare the default with this one alone.")
@options.filter
@options.engine
def main(dataset: Path, test_since: str | None, only: tuple[str, ...], keep: Filter, engines: Engines) -> None:
    """Compare the strategies on DATASET, at the defaults."""
    early, later = split_at(keep, test_since) if test_since else (keep, None)
    names = [name for name in STRATEGIES if name == DEFAULT_STRATEGY or name in only or not only]
    with studying(Explorer(dataset), engines, early, holdout=0 if later else COMPARED_SHARE) as study:
        folds = [_fold(training, testing, names) for training, testing in _studies(study, later)]
        click.echo(f"{study.ratings}\n")
    _table(folds, names)
    _agreement(folds)


if __name__ == "__main__":
    main()
