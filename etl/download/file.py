"""One file from the web. It is `NAME.part` until it is whole and checked, and only then replaces an earlier one."""

import hashlib
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from etl.files.paths import check_free, size_of, sync
from etl.files.web import BLOCK_BYTES, Stream
from etl.model.any_path import path_exists
from etl.model.errors import TabiyaError
from etl.model.progress import Progress

START_BYTES = 100

CheckStart = Callable[[str, bytes], None]
"""Takes a URL and its first bytes, and raises an error if they are not those of the file that is wanted."""


@dataclass(frozen=True)
class Downloaded:
    path: Path
    fetched_bytes: int
    new_games: int | None = None


def download(
    url: str,
    path: Path,
    progress: Progress,
    sha256: str | None = None,
    *,
    check_start: CheckStart | None = None,
    may_be_unfinished: bool = False,
) -> Downloaded:
    """Fetches a file unless it is up to date. Without a checksum, the server's name for its version tells that.

    With `may_be_unfinished`, a file at the path that fails the checksum may be the start of the right one.
    """
    part = _Part(url, path, progress, check_start)
    with lock_download(path):
        return _by_checksum(part, sha256, may_be_unfinished) if sha256 else _by_version(part)


def lock_download(path: Path) -> AbstractContextManager[object]:
    """Acquire the lock for downloading to `path`, or raise `TabiyaError` if another process holds it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(path.with_name(f".{path.name}.lock")).acquire(blocking=False)
    except Timeout:
        raise TabiyaError(f"Another download is adding to {path}. Wait for it to end, or stop it.") from None


class _Part:
    """The unfinished file, which the next attempt carries on from."""

    def __init__(self, url: str, target: Path, progress: Progress, check_start: CheckStart | None) -> None:
        self.url, self.target, self.progress, self._check_start = url, target, progress, check_start
        self.path = target.with_name(f"{target.name}.part")
        self._fetched_bytes = 0

    def fetch(self, start: int) -> None:
        """Keeps the bytes before `start`, and fetches the rest. An answer that fails its check changes nothing."""
        with Stream(self.url, start) as stream:
            first = b""
            if self._check_start and not start:
                while len(first) < START_BYTES and (block := stream.read(START_BYTES)):
                    first += block
                self._check_start(self.url, first)
            check_free(self.path.parent, (stream.size or 0) - size_of(self.path), self.target.name)
            with self.path.open("ab") as file:
                file.truncate(start)
                _version_note(self.path).write_text(stream.version or "")
                file.write(first)
                self.progress.stage(self.target.name, stream.size, of_bytes=True)
                while block := stream.read(BLOCK_BYTES):
                    file.write(block)
                    self.progress.reach(stream.position)
        sync(self.path)
        self._fetched_bytes += stream.position - start

    def finish(self, *, records_version: bool = False) -> Downloaded:
        """Gives the file its name. Its version is recorded only now that it is whole."""
        if path_exists(self.target):
            self.progress.warn(f"The earlier {self.target} is replaced by the server's.")
        _version_note(self.target).unlink(missing_ok=True)
        self.path.replace(self.target)
        if records_version:
            _version_note(self.path).replace(_version_note(self.target))
        else:
            _version_note(self.path).unlink()
        return Downloaded(self.target, self._fetched_bytes)


def _by_checksum(part: _Part, sha256: str, may_be_unfinished: bool) -> Downloaded:
    target, progress = part.target, part.progress
    if path_exists(target) and _sha256(target, progress) == sha256:
        return Downloaded(target, 0)
    if may_be_unfinished and path_exists(target) and not path_exists(part.path):
        check_free(target.parent, size_of(target), target.name)
        shutil.copyfile(target, part.path)
    # The eval file is written anew under one name, so the start of an earlier version is of no use.
    is_outdated = not may_be_unfinished and _noted_version(part.path) and not _is_current(part.url, part.path)
    if (start := size_of(part.path)) and not is_outdated:
        part.fetch(start)
        if _sha256(part.path, progress) == sha256:
            return part.finish()
        progress.warn(f"What there was of {target.name} is not the start of the server's, so all of it is fetched.")
    part.fetch(0)
    if _sha256(part.path, progress) != sha256:
        _version_note(part.path).unlink()
        kept = part.path.replace(target.with_name(f"{target.name}.corrupt"))
        raise TabiyaError(f"{target.name} fails Lichess's SHA-256 checksum, and is set aside as {kept}. Try again.")
    return part.finish()


def _by_version(part: _Part) -> Downloaded:
    """The whole file and the unfinished one each have a note of their own version."""
    if path_exists(part.path) and not path_exists(_version_note(part.path)) and path_exists(_version_note(part.target)):
        _version_note(part.target).replace(_version_note(part.path))  # Release 0.1.0 kept one note, the part's.
    if _is_current(part.url, part.target):
        return Downloaded(part.target, 0)
    part.fetch(size_of(part.path) if _is_current(part.url, part.path) else 0)
    return part.finish(records_version=True)


def _version_note(path: Path) -> Path:
    return path.with_name(f".{path.name}.version")


def _noted_version(path: Path) -> str:
    note = _version_note(path)
    return note.read_text() if path_exists(path) and path_exists(note) else ""


def _is_current(url: str, path: Path) -> bool:
    """Whether the server still has the version that this file was fetched from."""
    if not (version := _noted_version(path)):
        return False
    with Stream(url, stop=1) as stream:
        return stream.version == version


def _sha256(path: Path, progress: Progress) -> str:
    digest = hashlib.sha256()
    progress.stage(f"Checking {path.name}", path.stat().st_size, of_bytes=True)
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            digest.update(block)
            progress.advance(len(block))
    return digest.hexdigest()
