"""Shows what a dataset holds."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from rich.filesize import decimal

from etl.dataset.location import name_of, url_of
from etl.model.manifest import Manifest, Source
from etl.model.notice import Remedy
from etl.model.words import count
from jobs.terminal.console import Grid, print_json, say
from jobs.terminal.remedies import for_terminal
from scoring.output.synthetic import SYNTHETIC_GAMES

if TYPE_CHECKING:
    from etl.sharing.merge import Merged
    from explorer_local import Found

SOURCE_FIELDS = ("name", "games", "skipped", "filter", "whole", "cut_off", "synthetic")


def show_merged(merged: Merged, root: Path, as_json: bool) -> None:
    if as_json:
        return print_json(asdict(merged))
    added = (
        f"{count(merged.games, 'game')}, {count(merged.evals, 'row')} of evals and {count(merged.reviews, 'review')}"
    )
    duplicates = f" It had {merged.duplicates:,} of the games." if merged.duplicates else ""
    return say(f"Added {added} to {root}.{duplicates}")


def show_exported_games(found: Found, destination: str, as_json: bool) -> None:
    if as_json:
        return print_json({"games": found.games, "cut_short": found.cut_short, "synthetic": found.synthetic})
    cut = f" Of these, {found.cut_short:,} stop short, and say so in a comment." if found.cut_short else ""
    return say(f"Wrote {count(found.games, 'synthetic game' if found.synthetic else 'game')} to {destination}.{cut}")


def show_info(manifest: Manifest, root: Path | str, as_json: bool) -> None:
    builds, tables, months = manifest.positions, manifest.tables, manifest.months
    rows = {name: sum(file.rows for file in files) for name, files in tables.items()}
    positions = sum(build.positions for build in builds)
    if as_json:
        print_json(
            {
                "format": manifest.format,
                "games": manifest.counted_games,
                "has_games": not manifest.lacks_games,
                "whole_games": rows["whole_games"],
                "positions": positions,
                "rows": rows["positions"],
                "evals": rows["evals"],
                "reviews": rows["reviews"],
                "bytes": sum(file.bytes for file in manifest.files),
                "sources": [{name: getattr(source, name) for name in SOURCE_FIELDS} for source in manifest.sources],
                "max_ply": manifest.settings.max_ply,
                "min_games": manifest.settings.min_games,
                "builds": [{"games": build.games, "min_games": build.min_games} for build in builds],
                "synthetic": manifest.synthetic,
            }
        )
        return
    span = f" from {months[0]} to {months[-1]}" if months else ""
    name = root if isinstance(root, str) else name_of(root)
    say(f"{name}: {count(manifest.counted_games, 'game')}{span}, {count(positions, 'position')}", "bold")
    thresholds = ", ".join(map(str, sorted({build.min_games for build in builds})))
    say(
        f"Format {manifest.format}, --max-ply {manifest.settings.max_ply}"
        + (f", --min-games {thresholds}" if builds else "")
    )
    if isinstance(root, Path) and url_of(root):
        say(f"Your own evals and reviews of it go to {root}.")
    if manifest.lacks_games:
        say("It was exported without its games: there are no example games, players' trees or back-tests.")
    elif len(builds) > 1:
        say(f"Positions are in {len(builds)} builds, and counted once in each. `tabiya dataset compact` joins them.")
    if openings := rows["games"] - rows["whole_games"]:
        stored = f"Only the first {manifest.settings.max_ply} plies of {count(openings, 'game')} are stored."
        say(for_terminal(stored, Remedy.MAKE_GAMES_WHOLE))
    if manifest.synthetic:
        say(SYNTHETIC_GAMES, "yellow")
    sizes = Grid("Table", ">Rows", ">Files", ">Size")
    for table, files in tables.items():
        if files:
            sizes.add(table, f"{rows[table]:,}", f"{len(files):,}", decimal(sum(file.bytes for file in files)))
    sizes.show()
    sources = Grid("Source", ">Games", ">Skipped", "Notes")
    for source in manifest.sources:
        sources.add(source.name, f"{source.games:,}", f"{sum(source.skipped.values()):,}", _notes(source))
    sources.show()


def _notes(source: Source) -> str:
    notes = [source.filter] if source.filter else []
    if source.cut_off:
        notes.append("cut off")
    if not source.whole:
        notes.append("stopped by --limit")
    return ", ".join(notes)
