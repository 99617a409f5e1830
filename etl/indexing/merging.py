"""Merging builds as they pile up, since a look-up reads every one.

Their rows are added up as they stand. No game is counted again, and no position is dropped.
"""

import errno
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from msgspec.structs import replace

from etl._native import PositionRows, merge
from etl.dataset.commit import commit_change
from etl.dataset.games_file import Part
from etl.files import parquet
from etl.files.paths import is_local
from etl.model.any_path import AnyPath
from etl.model.filter import ALL_GAMES
from etl.model.manifest import Build, Content, KeyedFile, Manifest
from etl.model.rules import Rules
from etl.model.schema import POSITIONS
from etl.tasks.stages import BuildRun

FEW_BUILDS = 3
RATIO = 4
"""A build is written again only together with a quarter as many rows, so the cost is in step with what was added."""
FILE_ROWS = 300_000
SPARE_DISK = 1.5
"""The free disk that a merge needs, as a multiple of the builds' size."""
RULES = Rules.for_filter(ALL_GAMES)
NO_ROOM = "The disk is too short to merge the builds, which would make look-ups faster. The next run tries again."


@dataclass(frozen=True)
class MergeBuilds:
    """The task that writes one range of keys of several builds as one file."""

    out: AnyPath
    files: tuple[Part, ...]
    keys: tuple[int, int]

    def __call__(self) -> tuple[Content, int]:
        parts = [PositionRows.look_up([(file.reader().file, [self.keys])], RULES).part() for file in self.files]
        with parquet.naming_damage(self.files[0].path), parquet.writing(self.out, POSITIONS) as output:
            positions, _ = merge(parts, self.keys, 1, RULES, output.writer, [], 0)
        return output.content, positions


def due(builds: Sequence[Build]) -> list[Build]:
    """The builds to merge now: the smallest of those with the newest one's `min_games`."""
    if len(builds) <= FEW_BUILDS:
        return []
    alike = sorted((build for build in builds if build.min_games == builds[-1].min_games), key=lambda build: build.rows)
    ends = (at + 1 for at, build in enumerate(alike) if at and build.rows <= RATIO * sum(b.rows for b in alike[:at]))
    return alike[: max(ends, default=0)]


def merge_builds(run: BuildRun, root: AnyPath, stored: Manifest) -> None:
    """Merges the builds that are due, in a commit of its own. The games that were added are safe by then."""
    if not (builds := due(stored.positions)):
        return
    needed = SPARE_DISK * sum(file.bytes for build in builds for file in build.files)
    if is_local(root) and shutil.disk_usage(root).free < needed:
        run.progress.warn(NO_ROOM)
        return
    commit, staged = stored.commit + 1, dict[str, AnyPath]()
    try:
        positions = (*(b for b in stored.positions if b not in builds), _merged(run, root, builds, commit, staged))
        commit_change(root, lambda now: replace(now, commit=commit, positions=positions), staged)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        run.progress.warn(NO_ROOM)


def _merged(run: BuildRun, root: AnyPath, builds: Sequence[Build], commit: int, staged: dict[str, AnyPath]) -> Build:
    count, files = sum(build.rows for build in builds) // FILE_ROWS + 1, [file for b in builds for file in b.files]
    tasks = [
        MergeBuilds(
            run.subfolder("merged") / f"{first:016x}.parquet",
            tuple(Part.stored(root, file) for file in files if file.first_key < stop and first <= file.last_key),
            (first, stop - 1),
        )
        for first, stop in pairwise((number << 64) // count for number in range(count + 1))
    ]
    results, written = run.stage("Merging builds", tasks), []
    for task, (content, _) in zip(tasks, results, strict=True):
        written.append(KeyedFile.of(content, f"{POSITIONS.name}/{commit:04}/{task.out.name}", *task.keys))
        staged[written[-1].path] = task.out
    games, parts = sum(build.games for build in builds), sum(build.parts for build in builds)
    return Build(games, builds[0].min_games, sum(positions for _, positions in results), tuple(written), parts=parts)
