"""Bloom filters of positions, which let counting skip those that cannot reach `min_games`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from etl._native import Sketcher, build_position_filter, repeated_positions
from etl.dataset.games_file import FileOfGames
from etl.files import parquet
from etl.files.paths import move
from etl.indexing.spill import Spills
from etl.model.any_path import AnyPath
from etl.tasks.stages import BuildRun

REPEAT_FILTER_RATIO = 64
"""Bytes of fingerprints for each byte of a filter of repeats. One position in twenty repeats, and gets ten bits."""
FULL_FILTER_RATIO = 2
"""The same for a filter of all positions, which gives each sixteen bits."""
STAGE = "Finding repeated positions"


@dataclass(frozen=True)
class PositionFilter:
    path: AnyPath
    bucket_bits: int


@dataclass(frozen=True)
class Fingerprint:
    """The task that spills a short hash of each position in some games."""

    out: AnyPath
    files: tuple[FileOfGames, ...]
    spills: Spills
    spill_bytes: int

    def __call__(self) -> int:
        sketcher = Sketcher()
        return self.spills.write(self.out, sketcher, self._add(sketcher), self.spill_bytes)

    def _add(self, sketcher: Sketcher) -> Iterator[None]:
        for file in self.files:
            with parquet.naming_damage(file.path):
                for _, batch in file.batches(("fen", "moves")):
                    sketcher.add(batch)
                    yield


@dataclass(frozen=True)
class BuildFilterPart:
    """The task that writes some buckets of a filter."""

    out: AnyPath
    fingerprints: tuple[Spills, ...]
    buckets: range
    word_count: int
    repeats_only: bool

    def __call__(self) -> None:
        build_bucket = repeated_positions if self.repeats_only else build_position_filter
        buckets = zip(*(spills.read_each(self.buckets) for spills in self.fingerprints), strict=True)
        self.out.write_bytes(b"".join(build_bucket(list(chain(*parts)), self.word_count) for parts in buckets))


def build_filter(
    run: BuildRun,
    file_groups: Sequence[tuple[FileOfGames, ...]],
    fingerprints: Spills | None,
    *,
    repeats_only: bool,
) -> PositionFilter:
    """Build a filter of the positions in `file_groups` and in `fingerprints`, or of those that occur twice or more."""
    budget, game_count = run.budget, sum(file.content.rows for group in file_groups for file in group)
    directory = run.subfolder("replayed")
    replayed = Spills(directory, fingerprints.bits) if fingerprints else Spills.for_games(directory, game_count)
    path, sources = directory / "filter.bits", (replayed, fingerprints) if fingerprints else (replayed,)
    if not path.exists():
        tasks = [
            Fingerprint(directory / f"{n}", group, replayed, budget.spill_bytes) for n, group in enumerate(file_groups)
        ]
        run.stage(STAGE, tasks)
        listed_sources = tuple(spills.listed() for spills in sources)
        total_bytes = sum(spills.total for spills in listed_sources)
        ratio = REPEAT_FILTER_RATIO if repeats_only else FULL_FILTER_RATIO
        word_count = min(total_bytes // ratio, budget.sketch_bytes) // (8 * replayed.buckets) + 1
        task_bytes = budget.share(total_bytes, budget.merge_bytes, budget.spill_bytes // 2)
        parts = [
            BuildFilterPart(directory / f"part-{buckets.start}.bits", listed_sources, buckets, word_count, repeats_only)
            for buckets in replayed.listed(total_bytes).ranges(task_bytes, budget)
        ]
        run.stage(STAGE, parts)
        with path.with_suffix(".part").open("wb") as file:
            for part in parts:
                file.write(part.out.read_bytes())
        run.persist(path.with_suffix(".part"))
        move(path.with_suffix(".part"), path)
    for spills in sources:
        spills.remove()
    return PositionFilter(path, replayed.bits)
