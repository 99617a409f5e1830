"""The kinds of piece: text that starts and ends between games, and that one worker reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import IO, NamedTuple

import zstandard

from etl._native import Parser, first_seam
from etl.files.paths import open_ahead
from etl.model.any_path import AnyPath
from etl.model.budget import MB
from etl.model.rules import Rules
from etl.sources.decompress import BLOCK_BYTES
from etl.sources.frames import zstd_text
from etl.sources.input import Input

MAX_CHUNK_BYTES = 256 * MB


class Offset(NamedTuple):
    """A place in a file: a byte at which reading can start, and how many blocks of text to pass over from there."""

    byte: int
    block: int = 0


START = Offset(0)


@dataclass(frozen=True)
class Piece:
    """Text for one worker to read. This class is a whole input, and its subclasses are parts of one."""

    source: int
    input: Input
    file_bytes: int
    text_bytes: int

    @property
    def is_first(self) -> bool:
        return True

    def text(self) -> Iterator[bytes]:
        """Yields the text in blocks. If the input is cut off in this piece, EOFError follows the text that there is."""
        return self.input.text()

    def release(self) -> None:
        """Frees what the piece took, once it has been read for good."""


@dataclass(frozen=True)
class Span(Piece):
    """The games from the first seam after one offset to the first seam after the next.

    A seam is a place between two games. An offset with no seam in the block after it does not count: the span
    before it reads on.
    """

    offsets: tuple[Offset, ...]
    """The offset at which this span starts, and those of all later spans in the file."""

    @property
    def is_first(self) -> bool:
        return self.offsets[0] == START

    def text(self) -> Iterator[bytes]:
        with self.input.open() as file:
            for start, end in pairwise(self.offsets):
                is_own = start == self.offsets[0]
                if is_own or not start.block:
                    onward = islice(self._from(file, start.byte), start.block, None)
                blocks = islice(onward, end.block - start.block if end.block else None)
                try:
                    head = next(blocks, b"")
                except EOFError:
                    if is_own and start != START:
                        return
                    raise
                seam = 0 if start == START else first_seam(head)
                if is_own and seam is None:
                    return
                if not is_own and seam is not None:
                    yield head[:seam]
                    return
                yield head[seam:]
                yield from blocks

    def _from(self, file: IO[bytes], start: int) -> Iterator[bytes]:
        """Yields the blocks from one byte at which reading can start to the next."""
        file.seek(start)
        end = next(offset.byte for offset in self.offsets if offset.byte > start)
        if self.input.is_plain:
            yield from (file.read(min(BLOCK_BYTES, end - at)) for at in range(start, end, BLOCK_BYTES))
            return
        try:
            yield from zstd_text(file, end)
        except EOFError:
            if end > (self.input.size or 0):
                raise
            raise zstandard.ZstdError("a frame runs past its stated size") from None


@dataclass(frozen=True)
class RowGroups(Piece):
    """Some row groups of a Parquet file."""

    groups: tuple[int, ...]

    @property
    def is_first(self) -> bool:
        return 0 in self.groups

    def text(self) -> Iterator[bytes]:
        with self.input.parquet() as games:
            yield from games.pgn(self.groups)


@dataclass(frozen=True)
class Chunk(Piece):
    """Text that the parent has taken from a stream and left in a scratch file."""

    path: AnyPath
    number: int
    is_cut_off: bool

    @property
    def is_first(self) -> bool:
        return self.number == 0

    def text(self) -> Iterator[bytes]:
        with open_ahead(self.path) as file:
            yield from iter(lambda: file.read(BLOCK_BYTES), b"")
        if self.is_cut_off:
            raise EOFError

    def release(self) -> None:
        self.path.unlink()


def write_chunk(path: AnyPath, carried: bytes, blocks: Iterator[bytes], target_bytes: int) -> tuple[bytes, bool]:
    """Write `carried` and `blocks` up to `target_bytes`. Return the unwritten text, and whether it is cut off."""
    with path.open("wb") as file:
        file.write(carried)
        try:
            return _copy(blocks, file, min(target_bytes, MAX_CHUNK_BYTES)), False
        except EOFError:
            return b"", True


def _copy(blocks: Iterator[bytes], file: IO[bytes], target: int) -> bytes:
    """Copies up to the first seam past `target` bytes, and returns the rest of that block."""
    # Text without seams is copied whole. A parser watches it, so that what is no PGN cannot fill the disk.
    guard = Parser(Rules.of(max_ply=0), None, at_seam=False)
    for block in blocks:
        skip = max(0, target - file.tell())
        if skip < len(block):
            if (seam := first_seam(block[skip:])) is not None:
                file.write(block[: skip + seam])
                return block[skip + seam :]
            guard.feed(block)
        file.write(block)
    return b""
