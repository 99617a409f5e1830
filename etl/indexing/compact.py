"""Rebuilding a dataset's positions from its games, as one build would have given them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from etl.dataset.commit import building, commit_change
from etl.dataset.games_file import FileOfGames, Written, check_has_games, listed, numbered, tables_of, write_games
from etl.dataset.location import writable
from etl.indexing.counting import count_positions, min_games_for_all
from etl.model import manifest
from etl.model.any_path import AnyPath, path_exists
from etl.model.budget import DEFAULT_MEMORY, Budget, cores, grouped
from etl.model.errors import DamageError
from etl.model.manifest import GamesFile, Manifest, spanning
from etl.model.progress import SILENT, Progress
from etl.model.rules import Rules
from etl.tasks.stages import BuildRun, clear_scratch, scratch

SMALL_FILE_GAMES = 20_000
"""Neighbouring files of games are joined up to this size."""


@dataclass(frozen=True)
class Join:
    """The task that writes several files of games as one."""

    out: AnyPath
    files: tuple[FileOfGames, ...]
    max_ply: int

    def __call__(self) -> Written:
        batches = (batch for file in self.files for _, batch in file.whole_batches(self.max_ply))
        return write_games(self.out, batches, tables_of(self.files))


def compact(
    root: Path, *, min_games: int | None = None, budget: Budget | None = None, progress: Progress = SILENT
) -> Manifest:
    """Counts all games as one build, and returns the new manifest. Games keep their row numbers."""
    folder = writable(root)
    check_has_games(manifest.load(folder), folder, "they cannot be counted again")
    budget = budget or Budget.of(DEFAULT_MEMORY, cores())
    with building(folder, "dataset compact") as stored:
        settings = replace(stored.settings, min_games=min_games or stored.settings.min_games)
        min_games = min_games_for_all(replace(stored, settings=settings), progress)
        if missing := [file.path for file in stored.games if not path_exists(folder / file.path)]:
            raise DamageError(f"{folder / missing[0]} is missing, and positions are rebuilt from the games.")
        is_intact = all(path_exists(folder / file.path) for build in stored.positions for file in build.files)
        files = [FileOfGames.listed_as(folder, file) for file in stored.games]
        is_one_build = is_intact and len(stored.positions) == 1 and stored.is_counted_with(min_games)
        # One build may leave small files too, but only those of several sources are worth a recount.
        has_small_files = len(stored.sources) > 1 and len(_group_small(files)) < len(files)
        if not stored.games or (is_one_build and not has_small_files):
            clear_scratch(folder, progress=progress)
            return commit_change(folder, lambda now: replace(now, settings=settings), {})
        commit = stored.commit + 1
        with scratch(
            folder,
            ("compact", stored.commit, stored.games, min_games),
            budget.for_tasks(stored.game_count // SMALL_FILE_GAMES),
            progress,
        ) as run:
            counted = count_positions(run, files, Rules.of(settings.max_ply), min_games, commit)
            games = _join_small(
                run, dict(zip(files, stored.games, strict=True)), commit, settings.max_ply, counted.staged
            )
            return commit_change(
                folder,
                lambda now: replace(now, settings=settings, commit=commit, games=games, positions=(counted.build,)),
                counted.staged,
            )


def _group_small(files: Iterable[FileOfGames]) -> list[tuple[FileOfGames, ...]]:
    # Games of format 1 stay in files of their own, which is how it shows that they are not whole.
    of_one_format = (tuple(run) for _, run in groupby(files, key=lambda file: file.whole is None))
    return [group for run in of_one_format for group in grouped(run, lambda file: file.content.rows, SMALL_FILE_GAMES)]


def _join_small(
    run: BuildRun, entries: dict[FileOfGames, GamesFile], commit: int, max_ply: int, staged: dict[str, AnyPath]
) -> tuple[GamesFile, ...]:
    """Joins neighbouring small files, adds the new ones to `staged`, and returns the entries of all."""
    groups = _group_small(entries)
    joins = [
        Join(run.subfolder("games") / f"{group[0].first_row}.parquet", group, max_ply)
        for group in groups
        if len(group) > 1
    ]
    for join, written in zip(joins, run.stage("Joining small files", joins), strict=True):
        first = join.files[0]
        months = spanning(file.months for file in join.files)
        undated = any(file.undated for file in join.files)
        [joined] = numbered([FileOfGames.written(join.out, written, months, undated)], first.first_row)
        entries[first] = listed(joined, commit, staged)
    return tuple(entries[group[0]] for group in groups)
