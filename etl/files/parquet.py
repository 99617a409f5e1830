"""A table's Parquet files: written once, with checksums, and checked whenever they are read.

The kernel codes the pages. Only what it does not know, such as lists of structs, goes through pyarrow.
"""

import errno
import hashlib
import os
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Self

from etl._native import Batch, KernelError, ParquetFile, ParquetWriter
from etl.files.paths import is_local, move, read_range
from etl.model.any_path import AnyPath
from etl.model.errors import DamagedFileError
from etl.model.manifest import Content
from etl.model.schema import Table

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from etl.files.nested import NestedReader
    from etl.model.review_schema import NestedTable

TRAILER_BYTES = 8
"""A Parquet file ends with its footer's length and `PAR1`."""

Spans = Callable[[int, int], AbstractContextManager[bytes]]
"""Gives a file's bytes from one offset to another. They are decoded inside the context."""


class Output:
    """A file that is being written. Its `content` is known once the context of `writing` is left."""

    content: Content

    def __init__(self, file: IO[bytes], table: Table) -> None:
        self.writer = ParquetWriter(table.columns, table.group_rows)
        self._file, self._digest = file, hashlib.sha256()

    def add(self, rows: Batch | pa.RecordBatch | pa.Table) -> None:
        """Adds rows, which may have more columns than the table."""
        for batch in rows.to_batches() if hasattr(rows, "to_batches") else [rows]:
            self.writer.add(batch)
            self.flush()

    def flush(self) -> None:
        """Writes out the row groups that the kernel has filled."""
        self._write(self.writer.take())

    def finish(self) -> None:
        rows = self.writer.rows()
        self._write(end := self.writer.finish())
        self.content = Content(rows, self._file.tell(), self._digest.hexdigest(), _footer_crc32(end))

    def _write(self, data: memoryview) -> None:
        self._file.write(data)
        self._digest.update(data)


@contextmanager
def writing(path: AnyPath, table: Table) -> Iterator[Output]:
    with _created(path) as file:
        yield (output := Output(file, table))
        output.finish()


def write(path: AnyPath, table: Table | NestedTable, batches: Iterable[Batch | pa.RecordBatch | pa.Table]) -> Content:
    if isinstance(table, Table):
        with writing(path, table) as output:
            for batch in batches:
                output.add(batch)
        return output.content
    from etl.files.nested import encode

    data, rows = encode(table, batches)
    with _created(path) as file:
        file.write(data)
    return Content(rows, len(data), hashlib.sha256(data).hexdigest(), _footer_crc32(data))


@contextmanager
def _created(path: AnyPath) -> Iterator[IO[bytes]]:
    if is_local(path):
        with path.open("wb") as file:
            yield file
            file.flush()
            if sys.platform == "linux":
                # This starts the writing without waiting for it, so that the commit has little left to wait for.
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        return
    with tempfile.TemporaryDirectory() as folder:
        with (local := Path(folder, path.name)).open("wb") as file:
            yield file
        move(local, path)


def _footer_crc32(end: bytes | memoryview) -> int:
    return zlib.crc32(end[-footer_bytes(end[-TRAILER_BYTES:]) :])


def footer_bytes(trailer: bytes | memoryview) -> int:
    """The length of a file's footer, with the trailer that states it."""
    return int.from_bytes(trailer[:4], "little") + TRAILER_BYTES


@contextmanager
def _read(path: AnyPath, start: int, stop: int) -> Iterator[bytes]:
    yield read_range(path, start, stop)


@contextmanager
def naming_damage(path: AnyPath | str) -> Iterator[None]:
    """Turns a failure to find a file, or to make sense of its rows, into an error that names it."""
    try:
        yield
    except FileNotFoundError as error:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), error.filename or str(path)) from None
    except KernelError as error:
        raise DamagedFileError(path, f"is damaged: {error}") from None


class Reader:
    """One file, with its footer parsed once. It holds no descriptor between reads, and threads may share it."""

    def __init__(self, path: AnyPath | str, content: Content, spans: Spans | None = None) -> None:
        """If `spans` is given, it supplies the bytes, and the path only names the file in errors."""
        file = Path(path) if isinstance(path, str) else path
        is_here = not spans and is_local(file)
        self.path, self._bytes, self._spans = path, content.bytes, spans or partial(_read, file)
        if is_here and (size := file.stat().st_size) != content.bytes:
            raise DamagedFileError(path, f"is damaged: it has {size:,} bytes, not {content.bytes:,}")
        with naming_damage(path):
            self.file = ParquetFile(
                str(path), content.bytes, content.footer_crc32, content.rows, None if is_here else self._spans
            )
        self.groups = range(len(self.file.group_sizes()))

    def as_table(self, table: Table | NestedTable) -> Self:
        """Returns this reader, having checked that its file has the table's columns."""
        if isinstance(table, Table):
            fits = self.file.fields() == [(c.name, c.kind, c.required, c.is_list) for c in table.columns]
        else:
            fits = self.metadata.schema.to_arrow_schema().equals(table.schema)
        if not fits:
            raise DamagedFileError(self.path, f"does not have the columns of {table.name}")
        return self

    @property
    def metadata(self) -> pq.FileMetaData:
        return self._nested.metadata

    def group(self, index: int, columns: Sequence[str] | None = None) -> pa.RecordBatch:
        """Reads a row group for Arrow's functions. The kernel's own take what `file` reads."""
        is_flat = {name: kind and not is_nested for name, kind, _, is_nested in self.file.fields()}
        with naming_damage(self.path):
            if all(map(is_flat.get, columns or is_flat)):
                return self.file.group(index, columns).arrow()
            return self._nested.group(index, columns)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        return (self.group(index, columns) for index in self.groups)

    @cached_property
    def _nested(self) -> NestedReader:
        from etl.files.nested import NestedReader

        return NestedReader(str(self.path), self._footer(), self._spans)

    def _footer(self) -> bytes:
        with (
            self._spans(self._bytes - TRAILER_BYTES, self._bytes) as trailer,
            self._spans(max(0, self._bytes - footer_bytes(trailer)), self._bytes) as footer,
        ):
            return footer
