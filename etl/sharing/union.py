"""Two datasets' counts as one, with no game counted twice."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from etl.dataset.commit import Change
from etl.dataset.games_file import FileOfGames, listed, numbered, numbered_sources
from etl.files.parquet import Reader
from etl.indexing.completing import complete_games
from etl.indexing.duplicates import NewFiles, Repeats, find_repeats, without
from etl.indexing.rereading import Rereading, reread
from etl.indexing.updating import update_positions
from etl.model.any_path import AnyPath
from etl.model.errors import InputError
from etl.model.manifest import Build, Detail, Manifest
from etl.model.notice import Remedy
from etl.model.words import count
from etl.tasks.stages import BuildRun

CELL = ("speed", "rating", "month")


def with_games(run: BuildRun, root: Path, ours: Manifest, inbox: Path, theirs: Manifest) -> Change:
    """Adds those of their games that we lack, and counts all games as one build."""
    stored, first_row = [FileOfGames.listed_as(root, file) for file in ours.games], ours.game_count
    files = numbered((FileOfGames.listed_as(inbox, file) for file in theirs.games), first_row)
    sources, max_ply = numbered_sources(theirs.sources, first_row), ours.settings.max_ply
    rereadings = reread(ours.sources, [(source, 1) for source in sources])
    repeats = find_repeats(
        run, "ids", stored, files, rereadings, NewFiles((first_row,), are_deduplicated=True), max_ply
    )
    _check_no_doubtful_games(run, stored, files, repeats, max_ply)
    commit, staged = ours.commit + 1, dict[str, AnyPath]()
    completion = complete_games(run, root, ours, files, repeats, staged)
    files = without(run, repeats, completion.new_files, first_row, max_ply)
    if not files and not staged:
        return Change(ours, staged)

    sources = [replace(source, games=source.games - repeats.count(source.rows)) for source in sources]
    # A source without new games stays listed if it may have supplied annotations.
    added = numbered_sources(
        (s for s in sources if s.games or (completion.game_count and s.detail is Detail.ANNOTATED)), first_row
    )
    games = (*completion.stored_entries, *(listed(file, commit, staged) for file in files))
    after = replace(ours, commit=commit, sources=(*ours.sources, *added), games=games)
    return update_positions(run, root, ours, Change(after, staged), completion, files, needs_recount=bool(files))


def _check_no_doubtful_games(
    run: BuildRun, ours: Sequence[FileOfGames], theirs: Sequence[FileOfGames], repeats: Repeats, max_ply: int
) -> None:
    """Refuses games that both datasets have and that nothing identifies, unless they come from one file."""
    if not (_lack_ids(theirs) and _lack_ids(ours)):
        return
    their_rows = range(theirs[0].rows.start, theirs[-1].rows.stop)
    as_one_file = (Rereading(range(their_rows.start), 0, 0), Rereading(their_rows, 0, 1))
    alike = find_repeats(
        run, "contents", ours, theirs, as_one_file, NewFiles((their_rows.start,), are_deduplicated=True), max_ply
    )
    if doubtful := alike.count(their_rows) - repeats.count(their_rows):
        raise InputError(
            f"The datasets are alike in {count(doubtful, 'game')} without an id, a date or names, from different "
            "files, which might be counted twice. Index those files instead.",
            Remedy.MERGE_EVALS_ONLY,
        )


def with_builds(root: Path, ours: Manifest, inbox: Path, theirs: Manifest, builds: Sequence[Build]) -> Change:
    """Adds their builds beside ours. Without games to compare, that is allowed only if no game could be in both."""
    if (min_games := max(ours.min_games, theirs.min_games)) > 1:
        raise InputError(
            f"One dataset omits the positions that fewer than {min_games} games reached, so without the games their "
            "counts cannot be added exactly. Merge datasets that have their games, or that keep every position.",
            Remedy.MERGE_EVALS_ONLY,
        )
    if shared := _cells(root, ours.positions) & _cells(inbox, builds):
        cell = ", ".join(f"{name} {value}" for name, value in zip(CELL, min(shared, key=str), strict=True))
        raise InputError(
            f"Both datasets count games of the same kind ({cell}), and without their games there is no telling whether "
            "those are the same. Merge datasets that have their games.",
            Remedy.MERGE_EVALS_ONLY,
        )
    staged: dict[str, Path] = {}
    moved = []
    for commit, build in enumerate(builds, ours.commit + 1):
        files = [replace(file, path=f"positions/{commit:04}/{n:04}.parquet") for n, file in enumerate(build.files)]
        staged |= {new.path: inbox / old.path for new, old in zip(files, build.files, strict=True)}
        moved.append(replace(build, files=tuple(files), months=theirs.months))
    sources = (*ours.sources, *(source for source in theirs.sources if source not in ours.sources))
    after = replace(ours, commit=ours.commit + len(builds), sources=sources, positions=(*ours.positions, *moved))
    return Change(after, staged)


def _lack_ids(files: Sequence[FileOfGames]) -> bool:
    return any(batch.column(0).null_count for file in files for batch in file.reader().batches(["id"]))


def _cells(root: Path, builds: Sequence[Build]) -> set[tuple[object, ...]]:
    """Each speed, rating bin and month of which the builds count games."""
    import polars as pl

    cells: set[tuple[object, ...]] = set()
    for file in (file for build in builds for file in build.files):
        for batch in Reader(root / file.path, file).batches(CELL):
            cells.update(pl.DataFrame(batch).unique().rows())
    return cells
