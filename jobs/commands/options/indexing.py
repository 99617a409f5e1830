"""The options of the commands that count games: what they keep, and how much of the machine they take."""

from dataclasses import replace

import click

from etl.model.budget import MB, MIN_MEMORY, Budget, cores
from jobs.commands.help import Section
from jobs.commands.options.grouping import parsed
from jobs.commands.options.values import POSITIVE, WORKERS, Size


def _budget(memory: int, workers: int | None, scheduler: str | None = None) -> Budget:
    from jobs.terminal.console import warn

    if scheduler:
        return replace(Budget.of(memory, 1), scheduler=scheduler)
    budget = Budget.of(memory, workers or cores())
    if memory < MIN_MEMORY:
        warn(f"The work needs {MIN_MEMORY // MB}M, and takes that in place of --memory {memory // MB}M.")
    elif workers and budget.workers < workers:
        warn(f"--memory {memory // MB}M has room for {budget.workers} of the {workers} workers.")
    return budget


_BUDGET = {
    "workers": Section.RESOURCES.option("--workers", type=WORKERS, help="Work on this many cores.  [default: all]"),
    "memory": Section.RESOURCES.option(
        "--memory",
        type=Size(),
        default="4G",
        show_default=True,
        help="Use at most this much memory, in all processes together.",
    ),
}
scheduler = Section.RESOURCES.option(
    "--scheduler", metavar="ADDRESS", help="Work on this Dask cluster, like tcp://head:8786."
)
budget = parsed("budget", _budget, **_BUDGET)
budget_or_cluster = parsed("budget", _budget, **_BUDGET, scheduler=scheduler)
min_games = click.option(
    "--min-games",
    type=POSITIVE,
    help="Leave out positions that fewer than this many games reached. The dataset remembers the number.  "
    "[default: 1, or 2 from a million games on]",
)
