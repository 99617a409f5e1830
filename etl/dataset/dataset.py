"""A dataset, open for reading."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from etl._native import StoredGames
from etl.dataset.location import name_of, url_of
from etl.files import locks
from etl.files.parquet import Reader
from etl.model import manifest
from etl.model.errors import DamageError
from etl.model.manifest import MANIFEST, WORK, File, GamesFile, Manifest
from etl.model.notice import Remedy
from etl.model.tables import table_of

if TYPE_CHECKING:
    from etl.files.remote import Remote


INEXACT_COUNTS = (
    "%s was built in several runs that each dropped rare positions, so its small counts may be too low. "
    "Compact the dataset to make them exact."
)
CACHED_FOOTERS = 4096
"""A footer takes some tens of kilobytes. A month of Lichess has about 1,500."""


@dataclass(frozen=True)
class _Loaded:
    """The manifest as it was last read."""

    stamp: object
    """It changes whenever the manifest does."""
    manifest: Manifest
    remote_files: frozenset[File] = frozenset()


class Dataset:
    """A dataset to read. It takes no lock: files never change, and each question is answered from one manifest.

    While its first build runs, it is empty. Where `root` stands for a URL, this is the dataset there, with the evals
    and reviews that the folder adds.
    """

    def __init__(self, root: Path) -> None:
        self.root, self._manifest_path = root, root / MANIFEST
        self._remote: Remote | None = None
        if url := url_of(root):
            from etl.files import remote

            self._remote = remote.Remote(url)
        self._loaded = self._load()
        if not (stored := self._loaded.manifest).is_counted_with(stored.min_games):
            logging.getLogger(__name__).warning(INEXACT_COUNTS, name_of(root))
        self.reader: Callable[[File], Reader] = lru_cache(CACHED_FOOTERS)(self._reader)

    @property
    def manifest(self) -> Manifest:
        """The manifest as it stands now."""
        if self._stamp() != self._loaded.stamp:
            self._loaded = self._load()
        return self._loaded.manifest

    def read[T](self, question: Callable[[Manifest], T]) -> T:
        """Answers from the current manifest, and again from the next if a writer removed a file meanwhile."""
        while True:
            current = self.manifest
            try:
                return question(current)
            except FileNotFoundError as error:
                self._raise_unless_replaced(current, error)

    def stream[T](self, generate: Callable[[Manifest], Iterator[T]]) -> Iterator[T]:
        """Yield as `read` answers. When `generate` is called again, it must continue after its last item."""
        while True:
            current = self.manifest
            try:
                yield from generate(current)
                return
            except FileNotFoundError as error:
                self._raise_unless_replaced(current, error)

    def _raise_unless_replaced(self, used_manifest: Manifest, error: FileNotFoundError) -> None:
        self.refresh()
        if self.manifest is not used_manifest:
            return
        if error.filename in map(self.address, used_manifest.files):
            raise DamageError(f"{error.filename} is missing.", Remedy.VERIFY_DATASET) from None
        raise error

    def refresh(self) -> None:
        """Fetch the manifest of a dataset at a URL now. A local one is checked on every access."""
        if self._remote:
            self._remote.refresh()

    def games_in(self, file: GamesFile) -> StoredGames:
        """Opens a file of games with its whole games, to read columns of either."""
        whole = self.reader(file.whole).file if file.whole else None
        return StoredGames(self.reader(file).file, whole, self._loaded.manifest.settings.max_ply)

    def address(self, file: File) -> str:
        """A file's path or URL."""
        if self._remote and file in self._loaded.remote_files:
            return f"{self._remote.url}/{file.path}"
        return str(self.root / file.path)

    def _reader(self, file: File) -> Reader:
        spans = self._remote.spans(file) if self._remote and file in self._loaded.remote_files else None
        return Reader(self.address(file), file, spans).as_table(table_of(file.path))

    def _load(self) -> _Loaded:
        stamp = self._stamp()
        if not self._remote:
            if stamp is None and (who := locks.builder(self.root / WORK)):
                logging.getLogger(__name__).warning("%s has no games until %s ends.", self.root, who)
                return _Loaded(stamp, Manifest())
            return _Loaded(stamp, manifest.load(self.root))
        shared = self._remote.manifest
        return _Loaded(stamp, shared.with_evals_and_reviews_of(manifest.current(self.root)), frozenset(shared.files))

    def _stamp(self) -> object:
        shared = self._remote and self._remote.version()
        try:
            status = self._manifest_path.stat()
        except FileNotFoundError, NotADirectoryError:
            return shared
        return shared, status.st_ino, status.st_mtime_ns, status.st_size
