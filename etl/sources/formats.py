"""The games of any source as PGN, which is all that the kernel reads. A source's first bytes say what it is."""

from collections.abc import Iterator
from typing import IO

from etl.sources.decompress import peeked, text_of
from etl.sources.foreign import foreign_kind
from etl.sources.json_games import is_json, json_pgn

PARQUET = b"PAR1"


def pgn_of(stream: IO[bytes], name: str) -> Iterator[bytes]:
    """Yields PGN in blocks. If the stream stops short, EOFError follows the text that there is."""
    yield from convert_to_pgn(text_of(stream), name)


def convert_to_pgn(blocks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """Convert the decompressed `blocks` of a file in any supported format."""
    start, blocks = peeked(blocks)
    if kind := foreign_kind(name, start):
        raise kind.error(name)
    if start.startswith(PARQUET):
        from etl.sources.lichess_parquet import streamed_pgn

        blocks = streamed_pgn(blocks, name)
    elif is_json(start):
        blocks = json_pgn(blocks, name)
    yield from blocks


def is_pgn(name: str, start: bytes) -> bool:
    """Whether text that starts so goes to the kernel as it is."""
    return not (foreign_kind(name, start) or start.startswith(PARQUET) or is_json(start))
