"""Restricts an export's evals to its positions. The keys of any others would reveal the games that were reviewed."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from etl.dataset.key_lookup import contains_keys
from etl.files import parquet
from etl.model.any_path import AnyPath
from etl.model.budget import grouped
from etl.model.manifest import KeyedFile, Manifest
from etl.model.progress import Progress
from etl.model.schema import EVALS, SCREENING_SUFFIX, UNMARKED_SCREENING_NODES, WIDTH

BATCH_ROWS = 200_000


def filter_evals(manifest: Manifest, paths: dict[str, AnyPath], progress: Progress, *, any_position: bool) -> Manifest:
    """Return `manifest` without screening evals, and with those of other positions than its own only if `any_position`.

    `paths` locates each file, and is updated.
    """
    position_files = [file for build in manifest.positions for file in build.files if file.rows]

    @cache
    def open_reader(file: KeyedFile) -> parquet.Reader:
        return parquet.Reader(paths[file.path], file)

    def generate_rows(file: KeyedFile) -> Iterator[pa.RecordBatch]:
        for batches in grouped(filter(len, open_reader(file).batches()), len, BATCH_ROWS):
            rows = pa.concat_batches(batches)
            first_key, last_key = rows["key"][0].as_py(), rows["key"][-1].as_py()
            overlapping = (
                other for other in position_files if other.first_key <= last_key and first_key <= other.last_key
            )
            rows = rows.filter(pc.invert(_is_screening(rows)))
            yield rows if any_position else rows.filter(contains_keys(rows["key"], map(open_reader, overlapping)))

    progress.stage("Selecting evals", len(manifest.evals))
    entries = []
    for file in manifest.evals:
        filtered_path = Path(f"{paths[file.path]}.filtered")
        content = parquet.write(filtered_path, EVALS, generate_rows(file))
        if content.rows == file.rows:
            entries.append(file)
        elif content.rows:
            # The old key range may end at a dropped row, and would reveal it.
            keys = pa.concat_batches(parquet.Reader(filtered_path, content).batches(["key"]))["key"]
            entries.append(KeyedFile.of(content, file.path, keys[0].as_py(), keys[-1].as_py()))
            paths[file.path] = filtered_path
        progress.advance()
    return replace(manifest, evals=tuple(entries))


def _is_screening(rows: pa.RecordBatch) -> pa.BooleanArray:
    has_screening_nodes = pc.is_in(rows["nodes"], pa.array(UNMARKED_SCREENING_NODES, pa.uint64()))
    is_unmarked = pc.and_(has_screening_nodes, pc.not_equal(rows["lines"], WIDTH).fill_null(True))
    return pc.or_(pc.ends_with(rows["source"], SCREENING_SUFFIX), is_unmarked)
