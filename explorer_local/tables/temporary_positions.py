"""The positions of some games, counted apart from their dataset, on disk and in bounded memory.

The indexer's tally spills the counts, and its merge adds them up. While the spills are few, a look-up merges its own
bucket of them. More are merged once, into a file of positions. All of it runs in the calling process.
"""

import shutil
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path

import pyarrow as pa
from platformdirs import user_cache_path

from etl._native import PositionRows, Tally, merge
from etl.files import parquet
from etl.files.temporary import create_temporary_directory
from etl.indexing.counting import SLICE_GAMES
from etl.indexing.spill import Spills
from etl.model.budget import MB, Budget
from etl.model.errors import TabiyaError
from etl.model.filter import ALL_GAMES
from etl.model.notice import Remedy
from etl.model.progress import Progress
from etl.model.rules import Rules
from etl.model.schema import POSITIONS
from etl.model.words import format_size
from etl.tasks.disk import USUAL_PLIES
from explorer_local.tables.counts import Counts

BUDGET = Budget(workers=1, spill_bytes=96 * MB, sketch_bytes=0, merge_bytes=24 * MB)
BUCKET_BITS = 16
FEW_SPILLS = 32
"""One bucket of this many spills is merged in about a millisecond. They hold a million games or so."""
DISK_PER_PLY = 50
"""The peak bytes for each ply, of the spills and the merged file together, if no two games share a position."""
RULES = Rules.for_filter(ALL_GAMES)


class TemporaryPositions:
    """Counts every position of some games. Their speeds and months are not kept, so no filter applies afterwards."""

    def __init__(self, batches: Iterable[pa.RecordBatch], games: int, max_ply: int, progress: Progress) -> None:
        """`games` is about how many games the batches hold."""
        with ExitStack() as stack:
            folder = stack.enter_context(_scratch())
            _check_room(folder, games, max_ply)
            spills = _tallied(folder, batches)
            self._rows: Callable[[int], PositionRows] = partial(_spilled_rows, spills)
            if len(spills.files or ()) > FEW_SPILLS:
                self._rows = _merged(spills, progress)
                spills.remove()
            self.close = weakref.finalize(self, stack.pop_all().close)
            """Removes the files. They also go with the object, or when Python exits."""

    def counts(self, key: int) -> Counts:
        return Counts.of_sums(self._rows(key).sums())


def _merged(spills: Spills, progress: Progress) -> Callable[[int], PositionRows]:
    """Writes the rows of all the spills as one file of positions, and returns a function that looks a key up in it."""
    path, ranges = spills.folder / "positions.parquet", spills.ranges(BUDGET.merge_bytes, BUDGET)
    progress.stage("Writing positions", len(ranges))
    with parquet.writing(path, POSITIONS) as output:
        for buckets in ranges:
            merge(spills.read(buckets), spills.keys(buckets), 1, RULES, output.writer, [], 0)
            output.flush()
            progress.advance()
    file = parquet.Reader(path, output.content).file
    return lambda key: PositionRows.look_up([(file, [(key, key)])], RULES)


def _spilled_rows(spills: Spills, key: int) -> PositionRows:
    bucket = spills.covering(key, key)
    return PositionRows.of_spills(spills.read(bucket), *spills.keys(bucket)).at(key)


def _tallied(folder: Path, batches: Iterable[pa.RecordBatch]) -> Spills:
    spills, tally = Spills(folder, BUCKET_BITS), Tally(RULES)
    return spills.listed(spills.write(folder / "tally", tally, _add(tally, batches), BUDGET.spill_bytes))


def _add(tally: Tally, batches: Iterable[pa.RecordBatch]) -> Iterator[None]:
    """Adds the games without their speeds and dates, so that a common position has few rows."""
    unused = ["speed", "date"]
    for batch in batches:
        games = _with_nulls(batch.drop_columns(unused), unused)
        for start in range(0, len(games), SLICE_GAMES):
            tally.add(games.slice(start, SLICE_GAMES), 0, None, 0)
            yield


def _with_nulls(rows: pa.RecordBatch, names: Iterable[str]) -> pa.RecordBatch:
    for name in names:
        rows = rows.append_column(name, pa.nulls(len(rows), pa.string()))
    return rows


def _check_room(folder: Path, games: int, max_ply: int) -> None:
    needed, room = games * min(max_ply, USUAL_PLIES) * DISK_PER_PLY, shutil.disk_usage(folder).free
    if needed > room:
        raise TabiyaError(
            f"Counting about {games:,} games apart needs {format_size(needed)} of disk in {folder.parent}, and there "
            f"is {format_size(room)}.",
            Remedy.FREE_CACHE_DISK,
        )


def _scratch() -> AbstractContextManager[Path]:
    """A new folder in the user's cache, as the system's temporary folder may be in memory."""
    return create_temporary_directory(user_cache_path("tabiya") / "scratch")
