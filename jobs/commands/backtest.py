"""`tabiya backtest` and `compare`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from etl.model.filter import Filter
from jobs.commands import options
from jobs.commands.help import Section, command
from scoring.settings import COMPARED_SHARE, Engines, Method, Plan

if TYPE_CHECKING:
    import chess


@command(
    examples={
        "Test a course for Black on club players' games": "tabiya backtest course.pgn --side black --ratings 1600,1800",
        "Also list its moves that the engine refutes": "tabiya backtest course.pgn --side black --check",
    }
)
@click.argument("pgn", metavar="REPERTOIRE.pgn", type=options.FILE)
@options.side
@options.position_if_given
@options.filter
@options.holdout(0.0, "Test only on the games that `tabiya repertoire` left out with the same --holdout.")
@click.option("--check", is_flag=True, help="Also list your moves that the engine refutes.")
@options.settings(
    Section.OWN,
    "method",
    Method,
    max_loss="With --check, list a move that is more than this many pawns worse than the best.",
)
@options.engine
@options.common
def backtest(
    pgn: Path,
    side: bool,
    board: chess.Board | None,
    keep: Filter,
    holdout: float,
    check: bool,
    method: Method,
    engines: Engines,
    root: Path,
    as_json: bool,
) -> None:
    """Measure how a repertoire scores in games that did not build it.

    REPERTOIRE.pgn is any repertoire: Tabiya's, your own or a bought course. You see its score, how much of the
    opponents' play it covers, its worst lines and its gaps. The engine runs only with --check.
    """
    from explorer_local import Explorer
    from jobs.terminal.bar import bar
    from jobs.terminal.views.backtest import show_backtest
    from scoring.backtest import backtest

    with bar() as progress:
        result = backtest(
            Explorer(root),
            pgn,
            side,
            board,
            keep,
            holdout=holdout,
            check=engines if check else None,
            max_loss=method.max_loss,
            progress=progress,
        )
    show_backtest(result, as_json)


@command(
    examples={
        "Compare the strategies against 1. e4, and plot their scores": (
            'tabiya compare --side black --moves "1. e4" -o strategies.svg'
        ),
    }
)
@options.side
@options.position
@options.filter
@options.holdout(None, f"Test on this share of the games, and build on the rest.  [default: {COMPARED_SHARE}]")
@click.option(
    "--test-since",
    metavar="YYYY-MM",
    help="Test on the games from this month on, and build on earlier ones. It replaces --holdout.",
)
@Section.OUTPUT.option(
    "-o", "--output", metavar="FILE", type=options.FILE, help="Save a plot to this .svg, .png or .pdf file."
)
@options.settings(Section.LINES, "plan", Plan, **options.PLAN)
@options.settings(Section.METHOD, "method", Method, max_loss=options.MAX_LOSS)
@options.engine
@options.common
def compare(
    side: bool,
    board: chess.Board,
    keep: Filter,
    holdout: float | None,
    test_since: str | None,
    output: Path | None,
    plan: Plan,
    method: Method,
    engines: Engines,
    root: Path,
    as_json: bool,
) -> None:
    """Find out which strategy builds the best repertoire.

    It builds a repertoire with every strategy and weighting, and tests them all on games that none of them saw.
    """
    from explorer_local import Explorer
    from jobs.terminal.bar import bar
    from jobs.terminal.views.comparison import show_comparison
    from scoring.backtest import compare_strategies
    from scoring.output.files import check_output, write_whole

    options.check_budget(plan)
    if output:
        from scoring.backtest import plot  # matplotlib is slow to import.

        check_output(output, plot.EXTENSIONS, dataset=root)
    with bar() as progress:
        result = compare_strategies(
            Explorer(root),
            side,
            board,
            keep,
            holdout=holdout,
            test_since=test_since,
            plan=plan,
            method=method,
            engines=engines,
            progress=progress,
        )
    if output:
        write_whole(output, plot.comparison_plot(result, output))
    show_comparison(result, output, as_json)
