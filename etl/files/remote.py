"""A shared dataset, read in place by ranges. What has been read is kept in a cache on this machine."""

import errno
import io
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from platformdirs import user_cache_path

from etl.files import web
from etl.files.cache import ByteCache
from etl.files.parquet import Spans
from etl.files.paths import is_web, open_stream, path_of, read_range
from etl.model import manifest
from etl.model.errors import MissingError, NoDatasetError
from etl.model.limits import MAX_MANIFEST_BYTES, read_bounded
from etl.model.manifest import MANIFEST, File, Manifest
from etl.model.notice import Remedy

CACHE_BYTES = 2 << 30
FRESH_SECONDS = 60
"""How long a running program goes without asking whether the manifest has changed."""


class Remote:
    def __init__(self, url: str) -> None:
        self.url = url
        self._cache = ByteCache(user_cache_path("tabiya") / "ranges", CACHE_BYTES)
        self.manifest = Manifest()
        self._text: bytes | None = None
        self._asked, self._changes = 0.0, 0
        self.refresh()

    def version(self) -> int:
        """A number that grows whenever `manifest` changes."""
        if time.monotonic() > self._asked + FRESH_SECONDS:
            self.refresh()
        return self._changes

    def refresh(self) -> None:
        self._asked = time.monotonic()
        try:
            text = self._manifest_text(f"{self.url}/{MANIFEST}")
        except FileNotFoundError, MissingError:
            raise NoDatasetError(
                f"There is no dataset at {self.url}: it has no {MANIFEST}. An archive cannot be read in place.",
                Remedy.PULL_DATASET,
            ) from None
        if text != self._text:
            self._text, self.manifest = text, manifest.decode(text, self.url, NoDatasetError)
            self._changes += 1

    def spans(self, file: File) -> Spans:
        return partial(self._span, f"{self.url}/{file.path}", file)

    def _manifest_text(self, url: str) -> bytes:
        """Fetches the manifest, unless the server says that it is unchanged. A year's manifest takes megabytes."""
        if not is_web(url):
            with open_stream(url) as file:
                return read_bounded(file, MAX_MANIFEST_BYTES + 1)
        tag, _, text = (self._cache.get(f"manifest {url}") or b"").partition(b"\n")
        with suppress(*web.DROPPED), web.get(url, {"If-None-Match": tag.decode()} if tag else {}) as response:
            if response.status_code != 304:
                response.raw.decode_content = True
                text = read_bounded(response.raw, MAX_MANIFEST_BYTES + 1)
                self._cache.set(f"manifest {url}", response.headers.get("ETag", "").encode() + b"\n" + text)
            return text
        return web.read(url, MAX_MANIFEST_BYTES)

    @contextmanager
    def _span(self, url: str, file: File, start: int, stop: int) -> Iterator[bytes]:
        """Gives a range of a file. It is cached only after its reader has found it undamaged."""
        whole_key, key = f"{url} {file.sha256}", f"{url} {file.sha256} {start} {stop}"
        if (data := self._cache.get(key)) is not None:
            yield data
        elif (whole := self._cache.get(whole_key)) is not None:
            yield whole[start:stop]
        elif (data := self._fetch(url, start, stop)) is not None:
            yield data
            self._cache.set(key, data)
        else:
            with open_stream(url) as stream:
                whole = stream.read(file.bytes)
            yield whole[start:stop]
            self._cache.set(whole_key, whole)

    def _fetch(self, url: str, start: int, stop: int) -> bytes | None:
        """Fetches a range, or returns None if the server ignores ranges. Its files are then better fetched whole."""
        try:
            if not is_web(url):
                return read_range(path_of(url), start, stop)
            stream = web.Stream(url, start, stop)
        except FileNotFoundError, MissingError:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), url) from None
        with io.BufferedReader(stream) as buffered:
            return buffered.read(stop - start) if stream.takes_ranges else None
