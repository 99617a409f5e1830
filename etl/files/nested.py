"""Parquet with lists and structs, which pyarrow writes and reads."""

import mmap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import accumulate

import pyarrow as pa
import pyarrow.parquet as pq

from etl.model.errors import DamagedFileError
from etl.model.limits import MAX_ROW_GROUP_BYTES
from etl.model.review_schema import NestedTable


def encode(table: NestedTable, batches: Iterable[pa.RecordBatch | pa.Table]) -> tuple[bytes, int]:
    """Returns a file's bytes, and its number of rows."""
    rows, file = (
        pa.concat_tables(pa.table(batch.columns, schema=table.schema) for batch in batches),
        pa.BufferOutputStream(),
    )
    pq.write_table(
        rows,
        file,
        row_group_size=table.group_rows,
        compression="zstd",
        compression_level=1,
        use_dictionary=list(table.dictionary),
        write_statistics=list(table.statistics),
        write_page_checksum=True,
        data_page_version="1.0",
        write_batch_size=table.group_rows,
        store_schema=False,
    )
    return file.getvalue().to_pybytes(), len(rows)


class NestedReader:
    """Reads a file whose footer the kernel has checked. What it needs of a row group is fetched in one request."""

    def __init__(self, path: str, footer: bytes, spans: Callable[[int, int], AbstractContextManager[bytes]]) -> None:
        self._path, self._spans = path, spans
        with self._naming_damage():
            self.metadata = pq.read_metadata(pa.BufferReader(footer))
        self._leaves: dict[str, list[int]] = {}
        for at in range(self.metadata.num_columns):
            for name in accumulate(self.metadata.schema.column(at).path.split("."), "{}.{}".format):
                self._leaves.setdefault(name, []).append(at)

    def group(self, index: int, columns: Sequence[str] | None) -> pa.RecordBatch:
        """Reads the named columns. A field in a list of structs is named like `moves.list.element.ply`."""
        stated = self.metadata.row_group(index)
        wanted = [at for name in columns for at in self._leaves[name]] if columns else range(stated.num_columns)
        chunks = [stated.column(at) for at in wanted]
        starts = [chunk.dictionary_page_offset or chunk.data_page_offset for chunk in chunks]
        stop = max(start + chunk.total_compressed_size for start, chunk in zip(starts, chunks, strict=True))
        if stop - (start := min(starts)) > MAX_ROW_GROUP_BYTES:
            raise DamagedFileError(self._path, f"has a row group past the limit of {MAX_ROW_GROUP_BYTES >> 20} MB")
        with self._naming_damage(), self._spans(start, stop) as data:
            image = mmap.mmap(-1, stop, mmap.MAP_PRIVATE)  # Its pages take no memory until they are written to.
            image[start : start + len(data)] = data
            reader = pq.ParquetReader()
            reader.open(
                pa.BufferReader(image), metadata=self.metadata, page_checksum_verification=True, pre_buffer=False
            )
            group = reader.read_row_group(index, wanted, use_threads=False)
            if group.num_rows != stated.num_rows:
                raise DamagedFileError(self._path, "is damaged: rows are missing")
        return pa.record_batch([column.combine_chunks() for column in group.columns], schema=group.schema)

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        """Turns a failure to decode the file into an error that names it. Errors of the system pass through."""
        try:
            yield
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            if isinstance(error, MemoryError | FileNotFoundError) or getattr(error, "errno", None):
                raise
            raise DamagedFileError(self._path, f"is damaged: {str(error).strip().rstrip('.')}") from None
