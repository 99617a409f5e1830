"""Temporary directories that do not outlast a killed process for long, and atomic writes that use them."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from etl.files.paths import sync
from etl.model.any_path import path_exists

PREFIX = ".tabiya-"
LOCK, CLAIMED = ".lock", ".claimed"


@contextmanager
def create_temporary_directory(parent: Path) -> Iterator[Path]:
    """Create a private directory in `parent`, which is locked while in use and removed afterwards.

    Any other such directory in `parent` whose lock is free was left by a killed process, and is removed first.
    """
    parent.mkdir(parents=True, exist_ok=True)
    for marker in parent.glob(f"{PREFIX}*/{CLAIMED}"):
        with suppress(Timeout, OSError), FileLock(marker.with_name(LOCK), blocking=False):
            shutil.rmtree(marker.parent)
    with tempfile.TemporaryDirectory(prefix=PREFIX, dir=parent) as name, FileLock(Path(name, LOCK)):
        Path(name, CLAIMED).touch()
        yield Path(name)
        Path(name, CLAIMED).unlink()


@contextmanager
def write_atomically(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that replaces `path` once it is complete. A symlink's target is replaced, and its mode is kept."""
    target = path.resolve()
    if path_exists(target) and not target.is_file():  # A pipe or a device cannot be replaced.
        with target.open("wb") as file:
            yield file
        return
    with create_temporary_directory(target.parent) as directory:
        with (partial_path := directory / "output").open("wb") as file:
            yield file
        sync(partial_path)
        with suppress(FileNotFoundError):
            shutil.copymode(target, partial_path)
        partial_path.replace(target)
