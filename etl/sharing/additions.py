"""The evals and reviews of another dataset that this one lacks."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from etl.dataset.dataset import Dataset
from etl.dataset.evals import without_stored
from etl.dataset.reviews import newest, review_heads
from etl.files import parquet
from etl.model.budget import grouped
from etl.model.manifest import File, KeyedFile
from etl.model.progress import Progress
from etl.model.review_schema import REVIEWS
from etl.model.schema import EVALS
from etl.model.words import count

COMPARED_ROWS = 200_000
"""This many rows of evals are compared at a time."""


def new_evals(ours: Dataset, inbox: Path, files: Sequence[KeyedFile], progress: Progress) -> dict[KeyedFile, Path]:
    """The entry of each file that has new searches, and where it waits. New folders are named for their content."""
    progress.stage("Comparing evals", len(files))
    entries = {}
    for _, group in groupby(files, key=lambda file: file.folder):
        parts = [_new_part(ours, inbox / file.path, file) for file in group]
        progress.advance(len(parts))
        folder = [(file, path) for file, path in parts if file.rows]
        name = hashlib.sha256("".join(file.sha256 for file, _ in folder).encode()).hexdigest()[:16]
        for number, (file, path) in enumerate(folder):
            entries[replace(file, path=f"evals/merged-{name}/{number:04}.parquet")] = path
    return entries


def _new_part(ours: Dataset, path: Path, file: KeyedFile) -> tuple[KeyedFile, Path]:
    """A file without the searches that we have. If all are new it keeps its checksum, which spares a later merge."""
    if ours.manifest.evals:
        rows = (without_stored(ours, some) for some in _whole_searches(parquet.Reader(path, file)))
        content = parquet.write(rewritten := path.with_suffix(".new"), EVALS, rows)
        if content.rows < file.rows:
            return KeyedFile.of(content, file.path, file.first_key, file.last_key), rewritten
        rewritten.unlink()
    return file, path


def _whole_searches(reader: parquet.Reader) -> Iterator[pa.Table]:
    """A file's rows in parts. The last position of each waits for the next, which may have more of its lines."""
    waiting = EVALS.schema.empty_table()
    for batches in grouped(reader.batches(), len, COMPARED_ROWS):
        rows = pa.concat_tables([waiting, pa.Table.from_batches(batches)])
        last = pc.index(rows["key"], rows["key"][-1]).as_py()
        yield rows.slice(0, last)
        waiting = rows.slice(last)
    yield waiting


def new_reviews(ours: Dataset, inbox: Path, files: Sequence[File], progress: Progress) -> pa.Table:
    """Their reviews of games that we have not reviewed, or reviewed earlier. It warns of the latter."""
    batches = (batch for file in files for batch in parquet.Reader(inbox / file.path, file).batches())
    theirs = newest(pa.Table.from_batches(batches, REVIEWS.schema))
    if not len(theirs):
        return theirs
    heads = review_heads(ours)
    our_times = heads["reviewed_at"].take(pc.index_in(theirs["game"], heads["game"]))
    is_newer = pc.greater(theirs["reviewed_at"], our_times)
    if replaced := pc.sum(is_newer).as_py():
        progress.warn(f"The other dataset has a newer review of {count(replaced, 'game')}, which replaces this one's.")
    return theirs.filter(pc.fill_null(is_newer, True))
