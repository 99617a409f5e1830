"""One file, pipe or member of an archive, and its games as PGN."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TYPE_CHECKING

from etl.files.paths import open_ahead, open_stream
from etl.model.any_path import AnyPath
from etl.model.errors import NoGamesError
from etl.sources.archives import open_member
from etl.sources.decompress import naming_source
from etl.sources.formats import pgn_of

if TYPE_CHECKING:
    from etl.sources.lichess_parquet import ParquetGames

STANDARD_INPUT = Path("-")
COMPRESSION_RATIO, PARQUET_RATIO = 7, 4


@dataclass(frozen=True)
class Input:
    """One file, pipe or member of an archive to read."""

    name: str
    path: AnyPath
    member: tuple[int, ...] = ()
    """Its place in the .zip file at `path`, after the places of any archives that it is inside."""
    size: int | None = None
    """A pipe has no size and no fingerprint."""
    fingerprint: str | None = None
    is_plain: bool = False
    modified: float = 0
    url: str | None = None
    """Its address, if it is on the web. Without a `size` it is read once from its start, as a pipe is."""
    sha256: str | None = field(default=None, repr=False)
    """The checksum that is published for the file at `url`. The `repr` identifies a run, and omits it."""
    is_parquet: bool = False
    """Whether it is a Parquet file that can be read where it lies."""

    @property
    def text_bytes(self) -> int:
        """An estimate of the decompressed size, by which tasks are sized."""
        return (self.size or 0) * (PARQUET_RATIO if self.is_parquet else 1 if self.is_plain else COMPRESSION_RATIO)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.path == STANDARD_INPUT:
            yield sys.stdin.buffer
        elif self.member:
            with open_member(self.path, (self.fingerprint or "").partition("/")[0], self.member) as member:
                yield member
        else:
            with open_stream(self.url) if self.url else open_ahead(self.path) as file:
                yield file

    @contextmanager
    def parquet(self) -> Iterator[ParquetGames]:
        from etl.sources.lichess_parquet import ParquetGames  # Arrow's functions would slow every other run's start.

        with self.open() as file:
            yield ParquetGames(file, self.name)

    def text(self) -> Iterator[bytes]:
        """Yields PGN in blocks. If the input is cut off, EOFError follows the text that there is."""
        if self.is_parquet:
            with self.parquet() as games:
                yield from games.pgn()
        else:
            with naming_source(self.name), self.open() as stream:
                yield from pgn_of(stream, self.name)

    def read(self, room: int) -> tuple[bytearray, bool]:
        """The text, and whether it is cut off. It stops as soon as it has more than `room` bytes."""
        data = bytearray()
        try:
            for block in self.text():
                data += block
                if len(data) > room:
                    break
        except EOFError:
            return data, True
        return data, False


def no_games(name: str, *, is_cut_off: bool = False) -> NoGamesError:
    cause = "is cut off before its first game." if is_cut_off else "holds no games. Is it a PGN file?"
    return NoGamesError(f"{name} {cause}")
