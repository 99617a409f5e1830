"""Look-ups in files that are sorted by key.

The manifest's key ranges name the file, its footer's the row group, and only that row group is read.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from etl._native import ParquetFile
from etl.dataset.dataset import Dataset
from etl.files.parquet import Reader
from etl.model.manifest import KeyedFile

if TYPE_CHECKING:
    import pyarrow as pa

KeyRanges = list[tuple[int, int]]
"""Holds ascending ranges, each with its first and its last key."""

_last_key = attrgetter("last_key")


def files_with(
    dataset: Dataset, files: Sequence[KeyedFile], keys: Iterable[int]
) -> list[tuple[ParquetFile, KeyRanges]]:
    """Opens each file that may have some of the ascending keys, and gives it with those.

    The files' ranges ascend and do not overlap.
    """
    by_file: dict[int, KeyRanges] = {}
    for key in keys:
        at = bisect_left(files, key, key=_last_key)
        if at < len(files) and files[at].first_key <= key and files[at].rows:
            by_file.setdefault(at, []).append((key, key))
    return [(dataset.reader(files[at]).file, wanted) for at, wanted in by_file.items()]


def contains_keys(keys: pa.Array, readers: Iterable[Reader]) -> pa.BooleanArray:
    """Return, for each of the ascending `keys`, whether any of the files has a row with it."""
    import pyarrow as pa
    import pyarrow.compute as pc

    key_ranges = [(key, key) for key in keys.unique().to_pylist()]
    stored_keys = [reader.file.between(key_ranges, ["key"]).arrow()["key"].unique() for reader in readers]
    return pc.is_in(keys, pa.chunked_array(stored_keys, pa.uint64()))
