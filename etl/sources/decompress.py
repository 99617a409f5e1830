"""A stream's text in blocks, whatever it is compressed with. Its first bytes say which; its name does not matter."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import zstandard

from etl._native import KernelError
from etl.model.errors import InputError
from etl.sources.frames import is_zstd, zstd_text

BLOCK_BYTES = 128 << 10
MAGIC_BYTES = 6
START_BYTES = 4096
"""A source is recognised by this much of its first text."""
GZIP = b"\x1f\x8b"
DECOMPRESSORS: dict[bytes, Callable[[], bz2.BZ2Decompressor | lzma.LZMADecompressor]] = {
    b"BZh": bz2.BZ2Decompressor,
    b"\xfd7zXZ\0": lambda: lzma.LZMADecompressor(lzma.FORMAT_XZ),
}
UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
NOT_UTF16 = re.compile(
    rb'\[[A-Z]\w\w+ "|1\. ?[a-hN][a-h1-8] |"\w{4,}":|\x28\xb5\x2f\xfd|\x1f\x8b\x08\0|1AY&SY|7zXZ|PK\x03\x04'
)
"""PGN, JSON or compressed data in single bytes, which UTF-16 would take for Chinese."""


def is_plain(start: bytes) -> bool:
    """Whether a file's bytes are its text."""
    return not is_zstd(start) and not start.startswith((GZIP, *DECOMPRESSORS, *UTF16))


def text_of(stream: IO[bytes]) -> Iterator[bytes]:
    """Yields the text in blocks. If compressed data stops short, EOFError follows the text that there is."""
    buffered = io.BufferedReader(stream, BLOCK_BYTES)  # type: ignore[type-var]
    yield from decode_text(decompress(buffered))


def decode_text(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Convert UTF-16 to UTF-8, and yield any other text as it is."""
    start, blocks = peeked(blocks, len(codecs.BOM_UTF32_LE))
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        raise UnicodeError("it is in UTF-32. Save it as UTF-8")
    yield from _from_utf16(blocks) if start.startswith(UTF16) else blocks


def peeked(blocks: Iterator[bytes], size: int = START_BYTES) -> tuple[bytes, Iterator[bytes]]:
    """The first bytes of some blocks, and all the blocks still. An EOFError waits for its turn."""
    start, is_cut_off = b"", False
    try:
        while len(start) < size and (block := next(blocks, None)) is not None:
            start += block
    except EOFError:
        is_cut_off = True

    def whole() -> Iterator[bytes]:
        yield start
        if is_cut_off:
            raise EOFError
        yield from blocks

    return start[:size], whole()


def decompress(stream: io.BufferedReader[Any], on_frame: Callable[[int], None] | None = None) -> Iterator[bytes]:
    """Return the decompressed blocks. For zstd, `on_frame` is called with the offset of each frame."""
    start = stream.peek(MAGIC_BYTES)
    if is_zstd(start):
        return zstd_text(stream, on_frame=on_frame)
    if new := next((new for magic, new in DECOMPRESSORS.items() if start.startswith(magic)), None):
        return _streams(stream, new)
    return _blocks(gzip.open(stream) if start.startswith(GZIP) else stream)


def _blocks(stream: io.BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: stream.read1(BLOCK_BYTES), b"")


def _streams(file: IO[bytes], new: Callable[[], bz2.BZ2Decompressor | lzma.LZMADecompressor]) -> Iterator[bytes]:
    """Reads one stream after another. `bz2.open` and `lzma.open` would drop in silence whatever else follows one."""
    data = b""
    while data or (data := file.read(BLOCK_BYTES)):
        if data := data.lstrip(b"\0\r\n"):
            decompressor = new()
            while not decompressor.eof:
                if decompressor.needs_input and not (data := data or file.read(BLOCK_BYTES)):
                    raise EOFError
                yield decompressor.decompress(data, BLOCK_BYTES)
                data = b""
            data = decompressor.unused_data


def _from_utf16(blocks: Iterable[bytes]) -> Iterator[bytes]:
    decoder, before = codecs.getincrementaldecoder("utf-16")("replace"), b""
    for block in blocks:
        # U+FFFE is the byte-order mark of a file in the other order.
        if NOT_UTF16.search(before + block) or "\ufffe" in (text := decoder.decode(block)):
            raise UnicodeError(
                "it starts in UTF-16 and goes on in another encoding, as when files are joined. "
                "Give each file by itself"
            )
        before = block[-32:]
        yield text.encode()


@contextmanager
def naming_source(name: str) -> Iterator[None]:
    """Turns a failure to read a user's file into an error that names it. Errors of the system pass through."""
    try:
        yield
    except KernelError as error:
        raise InputError(f"{name} cannot be read as PGN: {error}.") from None
    except UnicodeError as error:
        raise InputError(f"{name} cannot be read: {error}.") from None
    except (zstandard.ZstdError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise InputError(
            f"{name} cannot be decompressed: {error}. If it is corrupt, download it again. "
            "If it was joined from several files, give each by itself."
        ) from None
