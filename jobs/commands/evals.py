"""`tabiya evals`: the table of engine evaluations."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from etl.model.budget import Budget
from etl.model.filter import Filter
from jobs.commands import options
from jobs.commands.help import Group, command
from scoring.settings import Engines

if TYPE_CHECKING:
    import chess


@command(
    examples={
        "Evaluate the 500 most played positions after 1. e4": 'tabiya evals fill --positions 500 --moves "1. e4"',
    }
)
@click.option(
    "--positions",
    type=options.POSITIVE,
    default=1000,
    show_default=True,
    help="See that this many positions have an eval.",
)
@options.position
@options.filter
@options.engine
@options.scheduler
@options.common
def fill(
    positions: int,
    board: chess.Board,
    keep: Filter,
    engines: Engines,
    scheduler: str | None,
    root: Path,
    as_json: bool,
) -> None:
    """Have the engine evaluate the most played positions.

    Positions that already have an eval are not searched again, so the same command carries on after an interruption.
    """
    from jobs.commands.study import open_study
    from jobs.terminal.views.outcome import show_filled
    from scoring.moves.fill_evals import fill

    with open_study(root, replace(engines, scheduler=scheduler), keep) as study:
        evaluated, cached = fill(study, board, positions, study.progress)
    show_filled(evaluated, cached, as_json)


@command(
    "import",
    examples={
        "Import the file that `tabiya download evals` fetched": (
            "tabiya evals import data/downloads/lichess_db_eval.jsonl.zst"
        ),
    },
)
@click.argument("file")
@click.option(
    "--all", "everything", is_flag=True, help="Keep the evals of all positions, and not only of the dataset's."
)
@click.option("--skip-broken", is_flag=True, help="Skip lines that cannot be read, and carry on.")
@options.budget
@options.common
def import_(file: str, everything: bool, skip_broken: bool, budget: Budget, root: Path, as_json: bool) -> None:
    """Add the evals that Lichess publishes.

    FILE is lichess_db_eval.jsonl.zst, or - for standard input.
    """
    from etl.dataset.dataset import Dataset
    from etl.sources.inputs import one_file
    from jobs.terminal.bar import bar
    from jobs.terminal.views.outcome import show_imported
    from scoring.engine.import_evals import import_evals

    with bar() as progress:
        result = import_evals(
            Dataset(root), one_file(file), budget, everything=everything, skip_broken=skip_broken, progress=progress
        )
    show_imported(result, everything, as_json)


@command(
    examples={
        "See the stored eval after 1. e4 e5": 'tabiya evals show --moves "1. e4 e5"',
    }
)
@options.position
@options.common
def show(board: chess.Board, root: Path, as_json: bool) -> None:
    """Show the best stored eval of a position."""
    from etl.dataset.dataset import Dataset
    from etl.model.position_key import position_key
    from jobs.terminal.views.judgement import show_search
    from scoring.engine.table import best_of, stored_searches

    key = position_key(board)
    show_search(board, best_of(stored_searches(Dataset(root), [key])[key]), as_json)


evals = Group(
    "evals",
    help="""Show, compute or import engine evaluations.

    An eval is an engine's verdict on a position, in pawns from White's side. Tabiya stores every eval that it computes,
    so no position is searched twice.
    """,
    sections={"Commands": [show, fill, import_]},
    examples={"Evaluate the 1,000 most played positions": "tabiya evals fill"},
)
