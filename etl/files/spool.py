"""A download that is buffered on disk, so that an interrupted reader continues without fetching a byte twice."""

import hashlib
import io
import threading
from collections.abc import Buffer, Generator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from queue import Queue, ShutDown

from etl.files.paths import move, remove_files, sizes, sync
from etl.files.web import Stream
from etl.model.any_path import AnyPath
from etl.model.errors import DamageError, NetworkError

SUFFIX = ".segment"
MIN_SEGMENT_BYTES, MAX_SEGMENT_BYTES = 4 << 10, 1 << 20
READ_AHEAD_SEGMENTS = 64


@dataclass(frozen=True)
class Spool:
    """The segments in `directory` of the file at `url`, which has `size` bytes."""

    url: str
    size: int
    sha256: str | None
    directory: AnyPath

    @property
    def segment_bytes(self) -> int:
        return max(MIN_SEGMENT_BYTES, min(self.size // READ_AHEAD_SEGMENTS, MAX_SEGMENT_BYTES))

    def open(self, start: int) -> io.BufferedReader[_SpoolReader]:
        """Open the file at the offset `start`. A reader of the whole file gets `DamageError` if `sha256` differs."""
        return io.BufferedReader(_SpoolReader(self, start), MAX_SEGMENT_BYTES)

    def discard_before(self, offset: int) -> None:
        """Remove the segments that end at or before `offset`."""
        segments = sizes(self.directory, SUFFIX)
        remove_files(
            self.directory, [name for name, size in segments.items() if int(name.removesuffix(SUFFIX)) + size <= offset]
        )

    def get_segment_path(self, offset: int) -> AnyPath:
        return self.directory / f"{offset}{SUFFIX}"

    def generate_segments(self, first_offset: int) -> Generator[tuple[int, bytes, bool]]:
        """Yield each segment's offset and data, and whether it was fetched because the directory lacks it."""
        with ExitStack() as stack:
            response = None
            for offset in range(first_offset, self.size, self.segment_bytes):
                if response is None and (path := self.get_segment_path(offset)).exists():
                    yield offset, path.read_bytes(), False
                    continue
                response = response or stack.enter_context(io.BufferedReader(Stream(self.url, offset, size=self.size)))
                yield offset, response.read(self.segment_bytes), True


class _SpoolReader(io.RawIOBase):
    """Reads a spool in order, while a thread downloads ahead of it."""

    def __init__(self, spool: Spool, start: int) -> None:
        self._spool, self._position = spool, start
        self._segment = memoryview(b"")
        self._queue: Queue[bytes | Exception] = Queue(READ_AHEAD_SEGMENTS)
        self._write_lock = threading.Lock()
        first_offset = start - start % spool.segment_bytes
        threading.Thread(target=self._download_segments, args=[first_offset], daemon=True).start()

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Buffer) -> int:
        if not self._segment and self._position < self._spool.size:
            if isinstance(item := self._queue.get(), Exception):
                raise item
            self._segment = memoryview(item)[self._position % self._spool.segment_bytes :]
        target = memoryview(buffer)
        byte_count = min(len(target), len(self._segment))
        target[:byte_count], self._segment = self._segment[:byte_count], self._segment[byte_count:]
        self._position += byte_count
        return byte_count

    def close(self) -> None:
        """Stop the thread, without waiting for a blocked read. It writes no file afterwards."""
        with self._write_lock:
            self._queue.shutdown(immediate=True)
            super().close()

    def _download_segments(self, first_offset: int) -> None:
        with suppress(ShutDown):
            try:
                self._queue_segments(first_offset)
            except NetworkError as error:
                self._queue.put(NetworkError(error.notice, "The same command resumes the download."))
            except Exception as error:  # noqa: BLE001 (the reader raises it)
                self._queue.put(error)

    def _queue_segments(self, first_offset: int) -> None:
        spool, digest = self._spool, hashlib.sha256()
        expected_sha256 = None if first_offset else spool.sha256
        with closing(spool.generate_segments(first_offset)) as segments:
            for offset, data, is_new in segments:
                if is_new:
                    self._store_segment(offset, data)
                digest.update(data)
                if expected_sha256 and offset + len(data) == spool.size and digest.hexdigest() != expected_sha256:
                    raise DamageError(f"{spool.url} fails its published SHA-256 checksum. No game was added.")
                self._queue.put(data)

    def _store_segment(self, offset: int, data: bytes) -> None:
        path = self._spool.get_segment_path(offset)
        with self._write_lock:
            if not self.closed:
                (partial_path := path.with_suffix(".part")).write_bytes(data)
                sync(partial_path)
                move(partial_path, path)
