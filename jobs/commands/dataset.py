"""`tabiya dataset`: a dataset as a whole."""

from pathlib import Path

import click

from etl.model.budget import Budget
from etl.model.filter import Filter
from etl.model.limits import MAX_PLY
from jobs.commands import options
from jobs.commands.help import Group, command


@command(
    examples={
        "See how many games you have, and from which files": "tabiya dataset info",
    }
)
@options.common
def info(root: Path, as_json: bool) -> None:
    """Show what the dataset holds, and where it came from."""
    from etl.dataset.dataset import Dataset
    from jobs.terminal.views.dataset import show_info

    show_info(Dataset(root).manifest, root, as_json)


@command(
    examples={
        "Check a dataset that you have copied": "tabiya dataset verify --dataset data/club",
    }
)
@options.common
def verify(root: Path, as_json: bool) -> None:
    """Check that no file is missing or damaged.

    Every file's checksum, columns and order of rows are compared with the dataset's manifest.
    """
    from etl.dataset.verify import verify
    from jobs.terminal.bar import bar
    from jobs.terminal.views.outcome import show_verified

    with bar() as progress:
        faults = verify(root, progress)
    show_verified(faults, root, as_json)


@command(
    examples={
        "Make the counts of rare positions exact after indexing several times": "tabiya dataset compact",
        "Bring back the positions that only one game reached": "tabiya dataset compact --min-games 1",
    }
)
@options.min_games
@options.budget_or_cluster
@options.common
def compact(min_games: int | None, budget: Budget, root: Path, as_json: bool) -> None:
    """Count all games again in one go.

    Each run of `tabiya index` applies --min-games to its own games. This applies it to all of them together, which
    makes the counts of rare positions exact. It does not need the original files.
    """
    from etl.indexing.compact import compact
    from jobs.terminal.bar import bar
    from jobs.terminal.views.dataset import show_info

    with bar() as progress:
        manifest = compact(root, min_games=min_games, budget=budget, progress=progress)
    show_info(manifest, root, as_json)


@command(
    examples={
        "Pack the whole dataset into one file": "tabiya dataset export openings.zip",
        "Write its games for another chess program": "tabiya dataset export games.pgn",
        "Share the club players' rapid games, without anyone's name": (
            "tabiya dataset export club --speeds rapid --ratings 1400-2000 --no-games"
        ),
    }
)
@click.argument("destination", metavar="DEST")
@options.filter
@click.option(
    "--max-ply",
    type=options.WholeNumber(1, MAX_PLY),
    help="Count only this many plies (half-moves) of each game.  [default: the dataset's]",
)
@click.option(
    "--min-games",
    type=options.POSITIVE,
    help="Leave out positions that fewer than this many games reached.  [default: the dataset's]",
)
@click.option(
    "--games/--no-games",
    default=True,
    help="Include the games, or leave them out. Without them it is much smaller, and names no player.  "
    "[default: --games]",
)
@click.option(
    "--evals/--no-evals",
    default=True,
    help="Include the evals of the exported positions, or no evals.  [default: --evals]",
)
@click.option("--all-evals", is_flag=True, help="Include the evals of all positions. They reveal your reviewed games.")
@click.option("--reviews", is_flag=True, help="Include your reviewed games, which name their players.")
@options.budget
@options.common
def export(
    destination: str,
    keep: Filter,
    max_ply: int | None,
    min_games: int | None,
    games: bool,
    evals: bool,
    all_evals: bool,
    reviews: bool,
    budget: Budget,
    root: Path,
    as_json: bool,
) -> None:
    """Write the dataset, or a part of it, for others to use.

    DEST is a new folder, an archive (.zip, .tar or .tar.gz), or a URL like s3://bucket/openings. A name that
    ends in .pgn gets the games alone, as PGN.
    """
    if destination.lower().endswith(".pgn"):
        if max_ply or min_games or reviews or all_evals or not games:
            raise click.UsageError("A PGN has the whole games and nothing else, so only a filter can narrow it.")
        return _export_pgn(root, destination, keep, as_json)
    if all_evals and not evals:
        raise click.UsageError("--all-evals contradicts --no-evals.")
    from etl.sharing.export import Slice, export
    from jobs.terminal.bar import bar
    from jobs.terminal.views.dataset import show_info

    with bar() as progress:
        selection = Slice(keep, max_ply, min_games, games, evals, reviews, all_evals)
        manifest = export(root, destination, selection, budget, progress)
    return show_info(manifest, destination, as_json)


def _export_pgn(root: Path, destination: str, keep: Filter, as_json: bool) -> None:
    from explorer_local import Explorer
    from jobs.terminal.bar import bar
    from jobs.terminal.views.dataset import show_exported_games
    from scoring.output.games import export_pgn

    with bar() as progress:
        found = export_pgn(Explorer(root), destination, keep, progress)
    show_exported_games(found, destination, as_json)


@command(
    examples={
        "Copy a club's dataset into a new folder": (
            "tabiya dataset pull https://example.org/club.zip --dataset data/club"
        ),
    }
)
@click.argument("url")
@options.common
def pull(url: str, root: Path, as_json: bool) -> None:
    """Copy a dataset that someone has shared.

    URL is the address or the path of its folder or archive. Every file is checked. If the copy is interrupted, the same
    command carries on.
    """
    from etl.model.manifest import load
    from etl.sharing.merge import pull
    from jobs.terminal.bar import bar
    from jobs.terminal.views.dataset import show_info

    with bar() as progress:
        pull(root, url, progress)
    show_info(load(root), root, as_json)


@command(
    examples={
        "Add a friend's dataset to yours": "tabiya dataset merge friend.zip",
        "Take only its engine evals": "tabiya dataset merge friend.zip --evals-only",
    }
)
@click.argument("other")
@click.option("--evals-only", is_flag=True, help="Take only the other dataset's engine evals.")
@options.budget
@options.common
def merge(other: str, evals_only: bool, budget: Budget, root: Path, as_json: bool) -> None:
    """Add another dataset's games, evals and reviews to this one.

    OTHER is a folder, an archive, or the URL of either. It is not changed, and no game is counted twice.
    """
    from etl.sharing.merge import merge
    from jobs.terminal.bar import bar
    from jobs.terminal.views.dataset import show_merged

    with bar() as progress:
        merged = merge(root, other, budget, progress, evals_only=evals_only)
    show_merged(merged, root, as_json)


dataset = Group(
    "dataset",
    help="""Describe, check, compact or share the dataset.

    The dataset is the folder in which Tabiya keeps your games, their positions, engine evals and reviews.
    """,
    sections={"Look after it": [info, verify, compact], "Share it": [export, pull, merge]},
    examples={"See what it holds": "tabiya dataset info"},
)
