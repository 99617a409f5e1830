"""The text of a file at a URL, which an interrupted run continues to read from a checkpoint."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedReader
from itertools import count
from typing import Any

import msgspec
from msgspec import Struct

from etl.files.paths import make_folder, move, sync
from etl.files.spool import Spool
from etl.model.any_path import AnyPath
from etl.sources.decompress import UTF16, decode_text, decompress, peeked
from etl.sources.formats import convert_to_pgn, is_pgn
from etl.sources.frames import zstd_text
from etl.sources.input import Input
from etl.sources.pieces import Chunk, write_chunk

RECORD_SUFFIX = ".record"


class Checkpoint(Struct, frozen=True):
    """A position in a file's text, as the offset of a zstd frame and the bytes of text after its start.

    Only PGN in zstd can be read from the middle. In any other file `frame_offset` is 0.
    """

    frame_offset: int = 0
    text_offset: int = 0


class ChunkRecord(Struct, frozen=True):
    """What a later run needs to skip a chunk."""

    next_start: Checkpoint | None
    """It is `None` for the last chunk."""
    file_position: int
    is_cut_off: bool


@dataclass(frozen=True)
class DownloadedChunk(Chunk):
    spool: Spool
    record: ChunkRecord

    def release(self) -> None:
        """Store the record, and remove the text and the downloaded segments that precede the next chunk."""
        (partial_path := self.path.with_suffix(".part")).write_bytes(msgspec.json.encode(self.record))
        sync(partial_path)
        move(partial_path, self.path.with_suffix(RECORD_SUFFIX))
        self.path.unlink(missing_ok=True)
        next_start = self.record.next_start
        self.spool.discard_before(next_start.frame_offset if next_start else self.spool.size)


def download_chunks(source: int, item: Input, piece_bytes: int, directory: AnyPath) -> Iterator[DownloadedChunk]:
    """Yield the chunks of the file at `item.url`. Those that an earlier run has released are not fetched again."""
    assert item.url and item.size
    spool = Spool(item.url, item.size, item.sha256, make_folder(directory / f"download-{source}"))
    file_position = 0
    records = _generate_records(item.name, spool, (directory / f"{source}-{n}.pgn" for n in count()), piece_bytes)
    for number, (path, record) in enumerate(records):
        file_bytes = max(0, record.file_position - file_position)
        file_position += file_bytes
        yield DownloadedChunk(source, item, file_bytes, piece_bytes, path, number, record.is_cut_off, spool, record)


def _generate_records(
    name: str, spool: Spool, paths: Iterator[AnyPath], piece_bytes: int
) -> Iterator[tuple[AnyPath, ChunkRecord]]:
    """Yield the stored records, and then write each further chunk to the next of `paths`."""
    start: Checkpoint | None = Checkpoint()
    path = next(paths)
    while start and path.with_suffix(RECORD_SUFFIX).exists():
        record = msgspec.json.decode(path.with_suffix(RECORD_SUFFIX).read_bytes(), type=ChunkRecord)
        yield path, record
        start, path = record.next_start, next(paths)
    if not start:
        return
    with spool.open(start.frame_offset) as stream:
        text = _Text(name, stream, start)
        carried = text.skip_to_start()
        while start:
            carried, is_cut_off = write_chunk(path, carried, text.blocks, piece_bytes)
            start = text.get_checkpoint(len(carried)) if carried else None
            yield path, ChunkRecord(start, stream.tell(), is_cut_off)
            path = next(paths)


class _Text:
    """The PGN of a `stream` that is positioned at the frame of `checkpoint`."""

    def __init__(self, name: str, stream: BufferedReader[Any], checkpoint: Checkpoint) -> None:
        self._name, self._start = name, checkpoint
        self.blocks = self._generate_pgn(stream)
        self._decompressed_bytes = self._yielded_bytes = 0
        self._frames = [(checkpoint.frame_offset, 0)]
        """Each frame's offset in the file, and that of its text among the bytes decompressed here."""
        self._is_verbatim = True

    def skip_to_start(self) -> bytes:
        """Consume `blocks` up to the checkpoint, and return the rest of the block that holds it."""
        block = b""
        while self._yielded_bytes < self._start.text_offset:
            block = next(self.blocks)
        return block[len(block) - (self._yielded_bytes - self._start.text_offset) :]

    def get_checkpoint(self, unread_bytes: int) -> Checkpoint:
        """Return the checkpoint that lies `unread_bytes` before the end of the last block."""
        position = self._yielded_bytes - unread_bytes
        frames = self._frames if self._is_verbatim else self._frames[:1]
        frame_offset, text_start = next(frame for frame in reversed(frames) if frame[1] <= position)
        return Checkpoint(frame_offset, position - text_start)

    def _generate_pgn(self, stream: BufferedReader[Any]) -> Iterator[bytes]:
        blocks = self._decompress_blocks(stream)
        if not self._start.frame_offset:
            start, blocks = peeked(blocks)
            self._is_verbatim = is_pgn(self._name, start) and not start.startswith((*UTF16, codecs.BOM_UTF32_BE))
        for block in blocks if self._is_verbatim else convert_to_pgn(decode_text(blocks), self._name):
            self._yielded_bytes += len(block)
            yield block

    def _decompress_blocks(self, stream: BufferedReader[Any]) -> Iterator[bytes]:
        def record_frame(offset: int) -> None:
            if self._decompressed_bytes:
                self._frames.append((offset, self._decompressed_bytes))

        read = zstd_text if self._start.frame_offset else decompress
        for block in read(stream, on_frame=record_frame):
            self._decompressed_bytes += len(block)
            yield block
