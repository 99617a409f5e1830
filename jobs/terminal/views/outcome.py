"""Shows the outcome of the commands that fetch, add or check data."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from rich.filesize import decimal

from etl.dataset.location import name_of
from etl.model.errors import DamageError
from etl.model.words import count
from jobs.terminal.console import Grid, print_json, say, warn

if TYPE_CHECKING:
    from etl.download.file import Downloaded
    from etl.indexing.index import Indexed
    from scoring.engine.import_evals import Imported

INDEX_FIELDS = (
    "games",
    "skipped",
    "already_read",
    "completed",
    "positions",
    "evals",
    "min_games",
    "synthetic",
    "seconds",
)
ROUTINE_SKIPS = ("bot", "duplicate", "filtered")
"""These reasons to skip a game need no example."""


def show_downloads(downloads: Iterable[Downloaded], as_json: bool) -> None:
    """Reports each file as soon as it is there, or in JSON all of them at the end."""
    if as_json:
        files = [
            {"path": str(file.path), "fetched": file.fetched_bytes, "new_games": file.new_games} for file in downloads
        ]
        print_json({"files": files})
        return
    for file in downloads:
        if not file.fetched_bytes:
            say(f"{file.path} is up to date.")
        elif file.new_games is None:
            say(f"{file.path}: fetched {decimal(file.fetched_bytes)}.")
        else:
            say(f"{file.path}: fetched {count(file.new_games, 'new game')}.")


def show_indexed(result: Indexed, root: Path, seconds: float, as_json: bool) -> None:
    for name in result.already_read:
        warn(f"{name} was already read, and {'adds no games' if result.completed else 'is skipped'}.")
    if as_json:
        print_json({name: getattr(result, name) for name in INDEX_FIELDS})
        return
    if result.games:
        games = count(result.games, "synthetic game" if result.synthetic else "game")
        say(f"Added {games} to {name_of(root)} in {seconds:.1f} s ({result.games / seconds:,.0f} a second).", "bold")
    else:
        say(f"Added no games to {name_of(root)}.", "bold")
    if result.min_games:
        which = "all that occur" if result.min_games == 1 else f"those that {result.min_games} games or more reached"
        say(f"Counted {count(result.positions, 'position')}: {which} (--min-games {result.min_games}).")
    if result.evals:
        say(f"Kept the games' own evals of {count(result.evals, 'position')}.")
    if result.completed:
        say(f"{count(result.completed, 'stored game')} gained later moves, tags, clocks or evals.")
    skipped = Grid("Skipped", ">Games", "The first")
    for reason, number in result.skipped.most_common():
        example = None if reason in ROUTINE_SKIPS else result.examples[reason]
        skipped.add(reason.replace("_", " "), f"{number:,}", example)
    skipped.show()


def show_verified(faults: Mapping[str, str], root: Path, as_json: bool) -> None:
    """Reports the result of a check. Damage is raised as an error, for the sake of the exit status."""
    if as_json:
        print_json({"ok": not faults, "damaged": faults})
    elif not faults:
        say(f"{name_of(root)} is whole.")
    if faults:
        lines = [f"{name_of(root)}/{path} {fault}" for path, fault in faults.items()]
        if all(path.startswith("positions/") for path in faults):
            lines.append("Delete those files, and `tabiya dataset compact` rebuilds the positions from the games.")
        raise DamageError("\n".join(lines))


def show_filled(evaluated: int, cached: int, as_json: bool) -> None:
    if as_json:
        print_json({"evaluated": evaluated, "cached": cached})
    else:
        say(f"Evaluated {count(evaluated, 'position')}; {cached:,} already had an eval.")


def show_imported(result: Imported, everything: bool, as_json: bool) -> None:
    if as_json:
        print_json(asdict(result))
        return
    why = "not of standard chess" if everything else "not in the dataset (--all keeps every position)"
    passed = f" Passed over {count(result.passed_over, 'position')} {why}." if result.passed_over else ""
    broken = f" Skipped {count(result.broken, 'broken line')}." if result.broken else ""
    say(f"Imported evals of {count(result.imported, 'position')}.{passed}{broken}")
