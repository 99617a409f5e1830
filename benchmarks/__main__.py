"""`make bench`."""

from pathlib import Path

import click

from benchmarks.engine import bench_engine
from benchmarks.indexing import bench_indexing
from benchmarks.inputs import Inputs
from benchmarks.lookups import bench_lookups
from benchmarks.month import bench_month
from benchmarks.optimal import bench_optimal
from benchmarks.real import bench_real
from benchmarks.review import bench_review
from benchmarks.search import bench_search
from benchmarks.serve import bench_serve
from benchmarks.sharing import bench_cluster, bench_remote
from etl.sources.inputs import SAMPLE
from jobs.commands import options

BENCHMARKS = {
    "real": bench_real,
    "search": bench_search,
    "lookups": bench_lookups,
    "indexing": bench_indexing,
    "cluster": bench_cluster,
    "remote": bench_remote,
    "engine": bench_engine,
    "optimal": bench_optimal,
    "review": bench_review,
    "serve": bench_serve,
    "month": bench_month,
}
USUAL = [name for name in BENCHMARKS if name != "month"]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option(
    "--model",
    type=click.Path(exists=True, path_type=Path),
    default=SAMPLE,
    help="A dump of real games, which the synthetic ones follow too.  [default: the synthetic sample]",
)
@click.option(
    "--also", type=click.Path(exists=True, path_type=Path), multiple=True, help="Another .pgn.zst for `real` to index."
)
@click.option(
    "--games",
    type=click.IntRange(50_000),
    default=1_000_000,
    show_default=True,
    help="The smaller size. The larger is ten times it.",
)
@click.option("--rounds", type=options.POSITIVE, default=5, show_default=True)
@click.option("--cache", type=click.Path(path_type=Path), default="data/bench", show_default=True)
def main(names: tuple[str, ...], model: Path, also: tuple[Path, ...], games: int, rounds: int, cache: Path) -> None:
    """Run the named benchmarks, or all but `month`. Nothing else should be running."""
    folder = cache / model.name.split(".")[0]
    folder.mkdir(parents=True, exist_ok=True)
    inputs = Inputs(folder, model, games, also)
    for name in names or USUAL:
        BENCHMARKS[name](inputs, rounds)


if __name__ == "__main__":
    main()
