"""A cache of bytes on disk, in which whatever is corrupt, deleted or unwritable is a miss."""

import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from diskcache import Cache, Timeout

CHECKSUM_BYTES = 4


class ByteCache:
    def __init__(self, directory: Path, max_bytes: int) -> None:
        self._directory, self._max_bytes = directory, max_bytes
        self._cache: Cache | None = None

    def get(self, key: str) -> bytes | None:
        entry = None
        with self._recover_from_errors():
            entry = self._open().get(key)
        if isinstance(entry, bytes) and entry[:CHECKSUM_BYTES] == _compute_checksum(data := entry[CHECKSUM_BYTES:]):
            return data
        return None

    def set(self, key: str, data: bytes) -> None:
        with self._recover_from_errors():
            self._open().set(key, _compute_checksum(data) + data)

    def _open(self) -> Cache:
        if self._cache is None:
            self._cache = Cache(self._directory, size_limit=self._max_bytes)
        return self._cache

    @contextmanager
    def _recover_from_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError, Timeout, sqlite3.OperationalError:
            self._cache = None
        except sqlite3.DatabaseError:
            self._cache = None
            shutil.rmtree(self._directory, ignore_errors=True)


def _compute_checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(CHECKSUM_BYTES)
