"""The positions table's rows for given keys."""

from collections.abc import Collection, Sequence

from etl._native import PositionRows
from etl.dataset.dataset import Dataset
from etl.dataset.key_lookup import files_with
from etl.model.budget import cores
from etl.model.filter import ALL_GAMES, Filter
from etl.model.manifest import Manifest
from etl.model.rules import Rules
from etl.tasks.threads import in_threads
from explorer_local.tables.counts import NO_GAMES, Counts, Rows

RULES = Rules.for_filter(ALL_GAMES)
PART_KEYS = 512
"""Threads share a larger batch, in parts of this many neighbouring keys."""


def position_rows(dataset: Dataset, manifest: Manifest, *keys: int) -> Rows:
    """Returns the rows of some ascending keys, from every build. Each row group is read once."""
    files = [found for build in manifest.positions for found in files_with(dataset, build.files, keys)]
    return Rows(PositionRows.look_up(files, RULES))


def position_counts(dataset: Dataset, keys: Collection[int], keep: Filter, manifest: Manifest) -> list[Counts]:
    def rows_of(some: Sequence[int]) -> Rows:
        return position_rows(dataset, manifest, *some).passing(keep)

    ordered, counts = sorted(set(keys)), dict[int, Counts]()
    parts = [ordered[start : start + PART_KEYS] for start in range(0, len(ordered), PART_KEYS)]
    for rows in in_threads(rows_of, parts, cores()) if parts[1:] else map(rows_of, parts):
        counts |= Counts.of_each(rows.held.sums_by_key())
    return [counts.get(key, NO_GAMES) for key in keys]
