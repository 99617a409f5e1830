"""`tabiya index`."""

import time
from pathlib import Path

import click

from etl.model.budget import Budget
from etl.model.filter import Filter
from etl.model.limits import MAX_PLY
from etl.model.rules import ClockUnit
from jobs.commands import options
from jobs.commands.help import command


@command(
    examples={
        "Try Tabiya on the bundled synthetic games": "tabiya index --sample",
        "Read two million games of a month straight from Lichess": "tabiya index --month 2025-01 --limit 2000000",
        "Add the slower games of your own files": "tabiya index club.pgn data/downloads --speeds rapid,classical",
    }
)
@click.argument("sources", metavar="SOURCE...", nargs=-1)
@click.option(
    "--sample", is_flag=True, help="Add the bundled synthetic games, to try things out. Real games replace them later."
)
@click.option(
    "--month",
    "months",
    metavar="MONTH",
    multiple=True,
    help="Read this month's games straight from Lichess, without saving the file.",
)
@options.base_url
@click.option(
    "--max-ply",
    type=options.WholeNumber(1, MAX_PLY),
    help="Count this many plies (half-moves) of each game.  [default: the dataset's, else 50]",
)
@options.min_games
@click.option("--limit", metavar="GAMES", type=options.POSITIVE, help="Stop after this many games.")
@click.option("--annotations", is_flag=True, help="Also keep each move's clock and eval, and every tag.")
@options.clock_unit
@options.filter
@options.budget_or_cluster
@options.common
def index(
    sources: tuple[str, ...],
    sample: bool,
    months: tuple[str, ...],
    base: str | None,
    max_ply: int | None,
    min_games: int | None,
    limit: int | None,
    annotations: bool,
    clock_unit: ClockUnit | None,
    keep: Filter,
    budget: Budget,
    root: Path,
    as_json: bool,
) -> None:
    """Add games to the dataset, and count their positions.

    A SOURCE is a file of games (plain, .zst, .bz2, .gz, .xz or .zip), a folder of them, the URL of one, or - for
    standard input. It may hold PGN, JSON from Lichess or Chess.com, or one of Lichess's dumps in Parquet.
    Giving a file again adds nothing twice. After an interruption, the same command carries on.
    """
    if bool(sources or months) == sample:
        raise click.UsageError("Name the files to index or a --month, or else give --sample.")
    from etl.indexing.index import index
    from etl.sources.inputs import SAMPLE
    from jobs.terminal.bar import bar
    from jobs.terminal.views.outcome import show_indexed

    start = time.perf_counter()
    with bar() as progress:
        dumps = []
        if months:
            from etl.download.database import find_dumps, months_of

            dumps = find_dumps(months_of(months), base, progress)
        result = index(
            root,
            [*sources, *dumps] or [SAMPLE],
            keep,
            max_ply=max_ply,
            min_games=min_games,
            limit=limit,
            clock_unit=clock_unit,
            annotations=annotations,
            budget=budget,
            progress=progress,
        )
    show_indexed(result, root, time.perf_counter() - start, as_json)
