"""Limits on input, all far above anything in real files."""

from io import Reader

READ_BLOCK_BYTES = 64 << 10

MAX_GAME_BYTES = 16 << 20
MAX_TAG_BYTES = 16 << 10
MAX_COMMENT_BYTES = 1 << 20
MAX_NESTING = 1000
MAX_ZSTD_WINDOW = 128 << 20
MAX_EVAL_LINE_BYTES = 1 << 20
MAX_PLY = 1000
MAX_STORED_PLIES = 20_000
"""The kernel stores this many plies of a game."""
MAX_MANIFEST_BYTES = 256 << 20
MAX_ROW_GROUP_BYTES = 256 << 20
MAX_JSON_GAME_BYTES = 4 << 20
"""One line of NDJSON, one game of a list, or a whole document that is no list of games."""
MAX_JSON_NESTING = 100
MAX_SOURCE_ROW_GROUP_BYTES = 1 << 30
"""A source's row group is read a few rows at a time, so it may be larger than a dataset's."""
MAX_PARQUET_COPY_BYTES = 2 << 30
"""Parquet is read from its end. From a pipe, a URL or an archive it is first copied to a temporary file."""
MAX_ARCHIVE_DEPTH = 3
MAX_INNER_ARCHIVE_BYTES = 64 << 20
"""All the archives inside one archive, together. Each is read into memory."""


def read_bounded(file: Reader[bytes], max_bytes: int) -> bytes:
    """Read `file` to its end or to `max_bytes`. `file.read(max_bytes)` would allocate `max_bytes` at once."""
    data = bytearray()
    while len(data) < max_bytes and (block := file.read(min(READ_BLOCK_BYTES, max_bytes - len(data)))):
        data += block
    return bytes(data)
