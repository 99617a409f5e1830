"""Another dataset, wherever it is, and the copying of its files. None is trusted until it has been checked."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Self

from etl.dataset.dataset import Dataset
from etl.dataset.location import locate, name_of, url_of
from etl.dataset.verify import fault_of
from etl.files.paths import check_free, is_url, is_web, open_stream, size_of, sync
from etl.model import manifest
from etl.model.any_path import path_exists
from etl.model.errors import DamageError, InputError, MissingError
from etl.model.limits import MAX_MANIFEST_BYTES, read_bounded
from etl.model.manifest import MANIFEST, File, Manifest
from etl.model.progress import Progress
from etl.sharing import archive

BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class OtherDataset:
    """A dataset to copy files from."""

    name: str
    manifest: Manifest
    open: Callable[[File, int], IO[bytes]]
    """Opens one of its files at an offset."""
    reopen: Callable[[], OtherDataset] | None = None
    """Returns the dataset as it is now. An archive never changes, and has none."""

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        if not (url_of(dataset.root) or path_exists(dataset.root / MANIFEST)):
            raise InputError(f"There is no dataset in {dataset.root} yet.")

        def reopen() -> OtherDataset:
            dataset.refresh()
            return cls.of(dataset)

        return cls(
            name_of(dataset.root), dataset.manifest, lambda file, at: open_stream(dataset.address(file), at), reopen
        )

    def copy(self, files: Sequence[File], folder: Path, progress: Progress) -> None:
        """Copies files to their paths in the folder, and checks each. It carries on with what was left there."""
        folder.mkdir(parents=True, exist_ok=True)
        check_free(folder, sum(file.bytes - size_of(folder / file.path) for file in files), self.name)
        progress.stage("Copying files", sum(file.bytes for file in files), of_bytes=True)
        # Small files come first, since a running engine or review replaces its newest one every few seconds.
        for file in sorted(files, key=lambda file: file.bytes):
            target = folder / file.path
            target.parent.mkdir(parents=True, exist_ok=True)
            start = min(size_of(target), file.bytes)
            fault = self._fetch(file, start, target, progress)
            if fault and start:  # What was left may be of another version of the dataset.
                fault = self._fetch(file, 0, target, progress)
            if fault:
                raise InputError(f"{self.name} is refused, and nothing is taken from it: {file.path} {fault}.")
            sync(target)

    def _fetch(self, file: File, start: int, target: Path, progress: Progress) -> str | None:
        """Copies a file from an offset on, and returns what is wrong with the copy."""
        progress.advance(start)
        with target.open("ab") as out:
            out.truncate(start)
            if left := file.bytes - start:
                try:
                    source = self.open(file, start)
                except FileNotFoundError, MissingError:
                    return "is missing"
                with source:
                    while left and (block := source.read(min(left, BLOCK_BYTES))):
                        left -= out.write(block)
                        progress.advance(len(block))
        return fault_of(target, file, self.manifest)


def retry_after_commit[T](other: OtherDataset, action: Callable[[OtherDataset], T]) -> T:
    """Return `action(other)`. If it fails because a commit to `other` has replaced a file, repeat it."""
    while True:
        try:
            return action(other)
        except FileNotFoundError, InputError:
            current = other.reopen() if other.reopen else other
            if set(other.manifest.files) <= set(current.manifest.files):
                raise
            other = current


@contextmanager
def open_other(name: str, inbox: Path, progress: Progress) -> Iterator[OtherDataset]:
    """Opens a dataset that is named by a folder, an archive, or the URL of either."""
    if not _is_archive(name):
        try:
            dataset = Dataset(locate(name if is_url(name) else name.removesuffix(MANIFEST)))
        except DamageError as error:
            raise InputError(str(error)) from None
        yield OtherDataset.of(dataset)
        return
    with _local_archive(name, inbox, progress) as path, archive.members(path, name) as members:

        def open_member(file: File, start: int) -> IO[bytes]:
            if file.path not in members:
                raise FileNotFoundError(file.path)
            member = members[file.path]()
            member.seek(start)
            return member

        text = read_bounded(members[MANIFEST](), MAX_MANIFEST_BYTES + 1)
        yield OtherDataset(name, manifest.decode(text, name, InputError), open_member)


def _is_archive(name: str) -> bool:
    if is_url(name):
        return archive.is_archive(name)
    return Path(name).is_file() and Path(name).name != MANIFEST


@contextmanager
def _local_archive(name: str, inbox: Path, progress: Progress) -> Iterator[Path]:
    """The archive on this machine. A copy that is refused is removed, so that the next attempt fetches it again."""
    if not is_url(name):
        yield Path(name)
        return
    # It is named for its URL, since what is left of another archive may have the same version.
    copy = inbox / f"archive-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    if is_web(name):
        from etl.download.file import download

        download(name, copy, progress)
    else:
        inbox.mkdir(parents=True, exist_ok=True)
        with open_stream(name) as source, copy.open("wb") as file:
            copyfileobj(source, file)
    try:
        yield copy
    except InputError:
        copy.unlink()
        raise
