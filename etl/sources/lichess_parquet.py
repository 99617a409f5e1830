"""Turns Lichess's dumps in Parquet into PGN: a column for each tag, and `movetext`. Arrow does the work on rows."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from etl.files.parquet import TRAILER_BYTES
from etl.model.errors import InputError, NoGamesError
from etl.model.limits import MAX_GAME_BYTES, MAX_PARQUET_COPY_BYTES, MAX_SOURCE_ROW_GROUP_BYTES
from etl.model.review_schema import REVIEWS
from etl.model.schema import EVALS, GAMES, POSITIONS
from etl.sources.decompress import BLOCK_BYTES
from etl.sources.tags import ESCAPES

MOVETEXT = "movetext"
TAG_NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)
ORDINARY = bytes(set(range(32, 256)) - set(b'"\\'))
"""The bytes that a tag's value may hold as they are."""
BATCH_ROWS, BATCH_BYTES = 2048, 32 << 20
TAG_BYTES = 400
"""What a game's tags add to the size of its row, once they are written out."""
JOINT = b"PAR1PAR1"
SHOWN_COLUMNS = 8


class ParquetGames:
    """One open file. It is refused at once if it is no dump, or is past a limit."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        with self._naming_damage():
            self._parquet = self._open()
            schema, metadata = self._parquet.schema_arrow, self._parquet.metadata
            self._groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
            fields = {field.name.lower(): field for field in schema if _is_tag(field)}
            if MOVETEXT not in fields:
                raise NoGamesError(f"{name} holds no games that can be read: {_kind(schema.names)}")
            self._movetext = fields.pop(MOVETEXT).name
            self._tags = sorted((field.name for field in fields.values()), key=lambda tag: tag.lower() != "event")
            self._check_not_joined()
        if any(group.total_byte_size > MAX_SOURCE_ROW_GROUP_BYTES for group in self._groups):
            raise InputError(
                f"{name} has a row group past the limit of {MAX_SOURCE_ROW_GROUP_BYTES >> 30} GB. "
                "Write it again with smaller row groups."
            )

    def text_bytes(self) -> list[int]:
        """About how much PGN each row group makes."""
        return [group.total_byte_size + TAG_BYTES * group.num_rows for group in self._groups]

    def pgn(self, groups: Iterable[int] | None = None) -> Iterator[bytes]:
        """Yields the games of these row groups, or of all, in blocks."""
        columns = [*self._tags, self._movetext]
        with self._naming_damage():
            for index in range(len(self._groups)) if groups is None else groups:
                for batch in self._parquet.iter_batches(self._batch_rows(index), [index], columns, use_threads=False):
                    text = _data(self._games(batch))
                    yield from (bytes(text[at : at + BLOCK_BYTES]) for at in range(0, len(text), BLOCK_BYTES))

    def _open(self, **options: object) -> pq.ParquetFile:
        return pq.ParquetFile(
            self._file, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True, **options
        )

    def _batch_rows(self, index: int) -> int:
        """How many rows to decode at once. A dictionary may hold a long value once, for any number of rows."""
        group = self._groups[index]
        row_bytes = group.total_byte_size // max(group.num_rows, 1)
        large = [
            chunk.path_in_schema
            for chunk in map(group.column, range(group.num_columns))
            if chunk.has_dictionary_page
            and chunk.physical_type == "BYTE_ARRAY"
            and chunk.path_in_schema in (*self._tags, self._movetext)
            and chunk.total_uncompressed_size * min(group.num_rows, BATCH_ROWS) > BATCH_BYTES
        ]
        if large and row_bytes <= MAX_GAME_BYTES:
            coded = self._open(metadata=self._parquet.metadata, read_dictionary=large)
            first_row = next(coded.iter_batches(1, [index], large, use_threads=False))
            row_bytes += sum(pc.max(pc.binary_length(each.dictionary)).as_py() or 0 for each in first_row.columns)
        if row_bytes > 2 * MAX_GAME_BYTES:
            raise InputError(f"{self._name} has a game past the limit of {MAX_GAME_BYTES >> 20} MB.")
        return max(1, min(BATCH_ROWS, BATCH_BYTES // max(row_bytes, 1)))

    def _games(self, batch: pa.RecordBatch) -> pa.Array:
        values = {tag: _value(batch[tag], tag) for tag in self._tags}
        lines = [pc.binary_join_element_wise(f'[{tag} "', value, '"]\n', "") for tag, value in values.items()]
        moves = _without_tags(pc.ascii_rtrim_whitespace(batch[self._movetext].cast(pa.string()).fill_null("")))
        has_result = reduce(pc.or_, (pc.ends_with(moves, result) for result in ("1-0", "0-1", "1/2", "*")))
        # The tag says who won, so any result serves to show that the game is whole.
        stated = next((value for tag, value in values.items() if tag.lower() == "result"), pa.scalar("*"))
        result = pc.if_else(pc.is_in(stated, pa.array(["1-0", "0-1", "1/2-1/2"])), stated, "*")
        ending = pc.if_else(has_result, "", pc.binary_join_element_wise(" ", result, ""))
        return pc.binary_join_element_wise(*lines, "\n", moves, ending, "\n\n", "", null_handling="replace")

    def _check_not_joined(self) -> None:
        """The last file's footer would describe the first file's rows, and the rest would lie unread before it."""
        chunks = (group.column(index) for group in self._groups[-1:] for index in range(group.num_columns))
        ends = ((c.dictionary_page_offset or c.data_page_offset) + c.total_compressed_size for c in chunks)
        footer = self._file.seek(0, 2) - TRAILER_BYTES - self._parquet.metadata.serialized_size
        for at in range(max(ends, default=0), footer, BLOCK_BYTES):
            self._file.seek(at)
            if JOINT in self._file.read(BLOCK_BYTES + len(JOINT)):
                raise InputError(f"{self._name} is several Parquet files that were joined. Give each by itself.")

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            if isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            raise InputError(
                f"{self._name} cannot be read as Parquet, and may be cut off, corrupt or joined to another file: "
                f"{str(error).strip().splitlines()[0].rstrip('.')}."
            ) from None


def streamed_pgn(blocks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """Yields the games of Parquet that can be read only from its start."""
    with tempfile.TemporaryFile() as copy:
        try:
            for block in blocks:
                copy.write(block)
                if copy.tell() > MAX_PARQUET_COPY_BYTES:
                    raise InputError(
                        f"{name} is Parquet past the limit of {MAX_PARQUET_COPY_BYTES >> 30} GB for a stream or an "
                        "archive. Give it as a plain file."
                    )
        except EOFError:
            raise InputError(f"{name} is cut off, and Parquet cannot be read without its end.") from None
        yield from ParquetGames(copy, name).pgn()


def _is_tag(field: pa.Field) -> bool:
    kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    is_text = kind in (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary())
    may_be_other = field.name.lower() != MOVETEXT
    return bool(TAG_NAME.fullmatch(field.name)) and (is_text or (may_be_other and pa.types.is_primitive(kind)))


def _kind(columns: list[str]) -> str:
    for table in GAMES, POSITIONS, EVALS, REVIEWS:
        if set(columns) >= set(table.schema.names):
            return f"it is part of the table of {table.name} of a Tabiya dataset."
    shown = ", ".join([*columns[:SHOWN_COLUMNS], "…"] if len(columns) > SHOWN_COLUMNS else columns)
    return f"it is Parquet without the text column `{MOVETEXT}` of Lichess's dumps. Its columns are {shown}."


def _value(column: pa.Array, tag: str) -> pa.Array:
    """A column as the values of a tag."""
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.time64("us") if tag.lower().endswith("time") else pa.date32(), safe=False)
    if pa.types.is_duration(column.type):
        column = column.cast(pa.duration("s"), safe=False).cast(pa.int64()).cast(pa.int32()).cast(pa.time32("s"))
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    if pa.types.is_time(column.type):
        column = column.cast(pa.time32("s"), safe=False)
    text = column.cast(pa.string())
    if pa.types.is_date(column.type):
        return pc.replace_substring(text, "-", ".")
    if bytes(_data(text)).translate(None, ORDINARY):
        for pattern, replacement in ESCAPES.items():
            text = pc.replace_substring_regex(text, pattern, replacement.replace(r"\g<0>", r"\0"))
    return text


def _without_tags(moves: pa.Array) -> pa.Array:
    """Keeps a row's moves from opening another game. Lichess's own have no quotes and no line breaks."""
    data = bytes(_data(moves))
    if not any(byte in data for byte in b'"\n\r'):
        return moves
    return pc.replace_substring_regex(moves, r"\[([^%])", r"(\1")


def _data(texts: pa.Array) -> memoryview:
    """The bytes of all the strings, which Arrow keeps end to end."""
    _, offsets, data = texts.buffers()
    ends = memoryview(offsets).cast("i")
    return memoryview(data or b"")[ends[texts.offset] : ends[texts.offset + len(texts)]]
