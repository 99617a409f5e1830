"""zstd frames: where pzstd put them, and their text a block at a time.

zstandard's own readers end a cut-off stream as they end a whole one, or give unbounded output for one input.
Walking the blocks here (RFC 8878, section 3.1) tells the two apart, in steps of at most 128 KB.
"""

import os
from collections.abc import Callable, Iterator
from typing import IO

import zstandard

from etl.model.limits import MAX_ZSTD_WINDOW

MAGIC = zstandard.FRAME_HEADER
PZSTD_HEADER = b"\x50\x2a\x4d\x18\x04\0\0\0"
"""A skippable frame of four bytes, which hold the size of the frame that follows."""
RLE_BLOCK = 1


def is_zstd(start: bytes) -> bool:
    return start.startswith(MAGIC) or _is_skippable(start[:4])


def _is_skippable(magic: bytes) -> bool:
    return int.from_bytes(magic, "little") >> 4 == 0x184D2A5


def pzstd_frames(file: IO[bytes]) -> list[int] | None:
    """The offsets at which the frames start and the last one ends, or None if pzstd did not write the file.

    In a cut-off file the last offset lies past the end.
    """
    size = file.seek(0, os.SEEK_END)
    offsets = [0]
    while offsets[-1] < size:
        file.seek(offsets[-1])
        header = file.read(len(PZSTD_HEADER) + 4)
        if not PZSTD_HEADER.startswith(header[: len(PZSTD_HEADER)]):
            return None
        offsets.append(offsets[-1] + len(PZSTD_HEADER) + 4 + int.from_bytes(header[len(PZSTD_HEADER) :], "little"))
    return offsets


def zstd_text(
    stream: IO[bytes], end: int | None = None, on_frame: Callable[[int], None] | None = None
) -> Iterator[bytes]:
    """The text of the frames from here to the stream's end or the offset `end`. Raises EOFError if they stop short.

    `on_frame` is called with each frame's offset in the stream, before its text is yielded.
    """

    def take(count: int) -> bytes:
        data = stream.read(count)
        if len(data) < count:
            raise EOFError
        return data

    decompressor = zstandard.ZstdDecompressor(max_window_size=MAX_ZSTD_WINDOW)
    while (end is None or stream.tell() < end) and (first := stream.read(1)):
        magic = first + take(3)
        if _is_skippable(magic):
            size = int.from_bytes(take(4), "little")
            for start in range(0, size, zstandard.BLOCKSIZE_MAX):
                take(min(zstandard.BLOCKSIZE_MAX, size - start))
            continue
        if magic != MAGIC:
            raise zstandard.ZstdError("no frame starts where one should")
        if on_frame:
            on_frame(stream.tell() - len(magic))
        header = magic + take(1)
        header += take(zstandard.frame_header_size(header) - len(header))
        parameters = zstandard.get_frame_parameters(header)
        if parameters.window_size > MAX_ZSTD_WINDOW:
            raise zstandard.ZstdError(f"its window is past the limit of {MAX_ZSTD_WINDOW >> 20} MB")
        frame = decompressor.decompressobj(write_size=2 * zstandard.BLOCKSIZE_MAX)
        frame.decompress(header)
        is_last = False
        while not is_last:
            fields = int.from_bytes(header := take(3), "little")
            is_last, kind, size = bool(fields & 1), fields >> 1 & 3, fields >> 3
            if size > zstandard.BLOCKSIZE_MAX:
                raise zstandard.ZstdError("a block is larger than any can be")
            if text := frame.decompress(header + take(1 if kind == RLE_BLOCK else size)):
                yield text
        if parameters.has_checksum:
            frame.decompress(take(4))
    if end is not None and stream.tell() != end:
        raise EOFError if stream.tell() < end else zstandard.ZstdError("a frame is not of its stated size")
