"""Completes each game from its duplicates, before those are removed."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

from msgspec import Struct

from etl.dataset.games_file import FileOfGames, Written, stage_games, write_games
from etl.indexing.duplicates import Repeats
from etl.model.any_path import AnyPath
from etl.model.manifest import GamesFile, Manifest, spanning
from etl.model.schema import GAMES
from etl.tasks.stages import BuildRun

if TYPE_CHECKING:
    import pyarrow as pa

CACHED_GROUP_COUNT = 4
"""A file that is read again has its games in the same order, so few of its row groups are needed at a time."""


class Changes(Struct):
    """What completing one file changed."""

    game_count: int = 0
    affects_counts: bool = False
    months: tuple[str, str] | None = None
    """The range of months of the changed games."""


@dataclass(frozen=True)
class Complete:
    """The task that writes a file of games again, with what their duplicates in `new_files` add."""

    out: AnyPath
    file: FileOfGames
    new_files: tuple[FileOfGames, ...]
    repeats: Repeats
    max_ply: int

    def __call__(self) -> tuple[Written, Changes]:
        changes = Changes()
        return write_games(self.out, self._generate_batches(changes)), changes

    def _generate_batches(self, changes: Changes) -> Iterator[pa.RecordBatch]:
        import pyarrow as pa

        from etl.indexing.copies import merge_copies

        group_starts = [(row, file) for file in self.new_files for row in file.rows[:: GAMES.group_rows]]
        first_rows = [row for row, _ in group_starts]

        @lru_cache(CACHED_GROUP_COUNT)
        def read_group(group_index: int) -> pa.RecordBatch:
            first_row, file = group_starts[group_index]
            return file.open_readers().read_group((first_row - file.first_row) // GAMES.group_rows, self.max_ply)

        for first_row, games in self.file.whole_batches(self.max_ply):
            if not (pairs := self.repeats.list_copies(range(first_row, first_row + len(games)))):
                yield games
                continue
            by_group = groupby((copy for copy, _ in pairs), key=lambda row: bisect_right(first_rows, row) - 1)
            copies = [read_group(index).take([row - first_rows[index] for row in rows]) for index, rows in by_group]
            merged = merge_copies(games, pa.concat_batches(copies), [original - first_row for _, original in pairs])
            changes.game_count += merged.changed_count
            changes.affects_counts |= merged.affects_counts
            changes.months = spanning([changes.months, merged.months])
            yield merged.games


@dataclass(frozen=True)
class Completion:
    stored_entries: tuple[GamesFile, ...]
    """The manifest's entries of the stored files after the next commit."""
    stored_files: list[FileOfGames]
    new_files: list[FileOfGames]
    game_count: int
    """How many stored games changed."""
    affects_counts: bool
    """Whether a stored game's bins or counted moves changed."""


def complete_games(
    run: BuildRun,
    root: AnyPath,
    stored: Manifest,
    new_files: Sequence[FileOfGames],
    repeats: Repeats,
    staged: dict[str, AnyPath],
) -> Completion:
    """Complete the stored games and those of `new_files`. Each stored file that changes is added to `staged`."""
    entries = {FileOfGames.listed_as(root, entry): entry for entry in stored.games}
    directory, max_ply = run.subfolder("completed"), stored.settings.max_ply
    tasks = [
        Complete(directory / f"{file.first_row}.parquet", file, tuple(new_files), repeats, max_ply)
        for file in (*entries, *new_files)
        if repeats.list_copies(file.rows)
    ]
    results = run.stage("Completing games", tasks) if tasks else []
    replacements: dict[FileOfGames, FileOfGames] = {}
    game_count, affects_counts = 0, False
    for task, (written, changes) in zip(tasks, results, strict=True):
        if not changes.game_count:
            continue
        file = task.file
        completed_file = FileOfGames.written(task.out, written, spanning([file.months, changes.months]), file.undated)
        replacements[file] = replace(completed_file, first_row=file.first_row)
        if file in entries:
            # The new path sorts where the old one did, so a glob still lists the games in the order of their rows.
            build_directory = entries[file].path.split("/")[1]
            new_directory = f"{build_directory}/{file.first_row:012}-{stored.commit + 1:04}"
            entries[file] = stage_games(replacements[file], new_directory, staged)
            game_count += changes.game_count
            affects_counts |= changes.affects_counts
    return Completion(
        tuple(entries.values()),
        [replacements.get(file, file) for file in entries],
        [replacements.get(file, file) for file in new_files],
        game_count,
        affects_counts,
    )
