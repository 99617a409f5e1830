"""The last stages: files of games to files of positions.

Where rare positions are left out, a first pass sketches which may have been reached twice. A second tallies those
into sorted spills. Each range of keys is then merged alone into one file.
"""

import mmap
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

from msgspec import structs

from etl._native import Tally, merge
from etl.dataset.games_file import FileOfGames
from etl.files import parquet
from etl.files.paths import mapped
from etl.indexing.dump_evals import eval_spills
from etl.indexing.sketching import PositionFilter, build_filter
from etl.indexing.spill import Spills
from etl.model.any_path import AnyPath
from etl.model.manifest import Build, Content, KeyedFile, Manifest
from etl.model.notice import Remedy
from etl.model.progress import Progress
from etl.model.rules import Rules
from etl.model.schema import EVALS, POSITIONS, Table
from etl.tasks.disk import check_room, estimate_counting_bytes
from etl.tasks.stages import BuildRun

LARGE_BUILD = 1_000_000
"""In a dataset of this many games, `min_games` defaults to 2."""
MAX_TASK_GAMES = 400_000
SLICE_GAMES = 2048


def default_min_games(games: int) -> int:
    return 1 if games < LARGE_BUILD else 2


def min_games_for_all(manifest: Manifest, progress: Progress) -> int:
    """The `min_games` for all games of the dataset. It warns if that drops positions which the builds now have."""
    min_games = manifest.settings.min_games or default_min_games(manifest.game_count)
    if any(build.min_games < min_games for build in manifest.positions):
        progress.warn(
            f"Counting all games again drops the positions that fewer than {min_games} games reached. The games stay.",
            Remedy.KEEP_RARE_POSITIONS,
        )
    return min_games


@dataclass(frozen=True)
class Count:
    """The task that spills the counts of the positions in some games."""

    out: AnyPath
    files: tuple[FileOfGames, ...]
    rules: Rules
    position_filter: PositionFilter | None
    spills: Spills
    spill_bytes: int

    def __call__(self) -> int:
        tally = Tally(self.rules)
        with mapped(self.position_filter.path) if self.position_filter else nullcontext() as sketch:
            return self.spills.write(self.out, tally, self._add(tally, sketch), self.spill_bytes)

    def _add(self, tally: Tally, sketch: mmap.mmap | bytes | None) -> Iterator[None]:
        columns = ("white_rating", "black_rating", "speed", "date", "result", "fen", "moves")
        bucket_bits = self.position_filter.bucket_bits if self.position_filter else 0
        for file in self.files:
            with parquet.naming_damage(file.path):
                for first, batch in file.batches(columns):
                    for start in range(0, len(batch), SLICE_GAMES):
                        tally.add(batch.slice(start, SLICE_GAMES), first + start, sketch, bucket_bits)
                        yield


@dataclass(frozen=True)
class Merge:
    """The task that adds up the spilled counts of some buckets, and writes them as one file of positions."""

    out: AnyPath
    spills: Spills
    buckets: range
    min_games: int
    rules: Rules
    evals: Spills
    first_new_game: int

    def __call__(self) -> tuple[Content, int, Content | None]:
        """Returns the file of positions, how many it has, and the file of their evals if they have any."""
        keys = self.spills.keys(self.buckets)
        parts, eval_parts = self.spills.read(self.buckets), self.evals.read(self.evals.covering(*keys))
        with parquet.naming_damage(self.spills.folder), parquet.writing(self.out, POSITIONS) as output:
            positions, evals = merge(
                parts, keys, self.min_games, self.rules, output.writer, eval_parts, self.first_new_game
            )
        evals_file = parquet.write(self.evals.folder / self.out.name, EVALS, [evals]) if len(evals) else None
        return output.content, positions, evals_file


@dataclass(frozen=True)
class Counted:
    build: Build
    evals: tuple[KeyedFile, ...]
    staged: dict[str, AnyPath]
    """Where each of those files waits for the commit."""


def count_positions(
    run: BuildRun,
    files: Sequence[FileOfGames],
    rules: Rules,
    min_games: int,
    commit: int,
    fingerprints: Spills | None = None,
    *,
    first_fingerprinted_row: int = 0,
    writes_evals: bool = True,
) -> Counted:
    """Count the games in `files` as one build.

    `fingerprints` are those that reading spilled for the games from `first_fingerprinted_row` on.
    """
    check_room(run, estimate_counting_bytes(_count_games(files), rules.max_ply, min_games), _count_games(files))
    repeats = None
    if min_games > 1:
        unread_files = [file for file in files if not fingerprints or file.first_row < first_fingerprinted_row]
        repeats = build_filter(run, _group_files(run, unread_files), fingerprints, repeats_only=True)
    file_groups = [(group, repeats) for group in _group_files(run, files)]
    return _count_groups(run, file_groups, files, rules, min_games, commit, 0, writes_evals)


def count_supplement(
    run: BuildRun,
    stored_files: Sequence[FileOfGames],
    new_files: Sequence[FileOfGames],
    rules: Rules,
    min_games: int,
    commit: int,
    fingerprints: Spills | None,
    *,
    writes_evals: bool,
) -> Counted:
    """Count the rows that `new_files` add to an exact count of `stored_files` with `min_games`.

    The stored games are replayed against the new keys, to find the positions that only now reach `min_games`.
    """
    new_groups, game_count = _group_files(run, new_files), _count_games(new_files)
    check_room(run, estimate_counting_bytes(game_count, rules.max_ply, min_games=1), game_count)
    new_keys = build_filter(run, [] if fingerprints else new_groups, fingerprints, repeats_only=False)
    file_groups = [
        *((group, None) for group in new_groups),
        *((group, new_keys) for group in _group_files(run, stored_files)),
    ]
    counted = _count_groups(run, file_groups, new_files, rules, min_games, commit, new_files[0].first_row, writes_evals)
    return replace(counted, build=structs.replace(counted.build, parts=0))


def _count_games(files: Sequence[FileOfGames]) -> int:
    return sum(file.content.rows for file in files)


def _group_files(run: BuildRun, files: Sequence[FileOfGames]) -> list[tuple[FileOfGames, ...]]:
    task_game_count = run.budget.share(_count_games(files), 1, MAX_TASK_GAMES)
    return list(run.budget.tapered(files, lambda file: file.content.rows, task_game_count))


def _count_groups(
    run: BuildRun,
    file_groups: Sequence[tuple[tuple[FileOfGames, ...], PositionFilter | None]],
    build_files: Sequence[FileOfGames],
    rules: Rules,
    min_games: int,
    commit: int,
    first_new_game: int,
    writes_evals: bool,
) -> Counted:
    budget, game_count = run.budget, _count_games(build_files)
    spills = Spills.for_games(run.subfolder("tallies"), game_count)
    counts = [
        Count(spills.folder / f"{n}", group, rules, position_filter, spills, budget.spill_bytes)
        for n, (group, position_filter) in enumerate(file_groups)
    ]
    spills = spills.listed(sum(run.stage("Counting positions", counts)))

    folder = run.subfolder("positions")
    dump_evals = eval_spills(run).listed() if writes_evals else replace(eval_spills(run), files=())
    merges = [
        Merge(
            folder / f"{spills.keys(buckets)[0]:016x}.parquet",
            spills,
            buckets,
            min_games,
            rules,
            dump_evals,
            first_new_game,
        )
        for buckets in spills.ranges(budget.merge_bytes, budget)
    ]
    results = run.stage("Writing positions", merges)
    spills.remove()
    staged = {}

    def listed(table: Table, task: Merge, content: Content) -> KeyedFile:
        path = f"{table.name}/{commit:04}/{task.out.name}"
        staged[path] = run.subfolder(table.name) / task.out.name
        return KeyedFile.of(content, path, *spills.keys(task.buckets))

    done = list(zip(merges, results, strict=True))
    written = tuple(listed(POSITIONS, task, content) for task, (content, _, _) in done)
    evals = tuple(listed(EVALS, task, content) for task, (_, _, content) in done if content)
    positions = sum(number for _, number, _ in results)
    return Counted(Build(game_count, min_games, positions, written), evals, staged)
