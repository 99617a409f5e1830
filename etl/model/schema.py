"""The tables' columns, and how the kernel codes each in Parquet.

Indexing and look-ups do without pyarrow, which is slow to import, so an Arrow schema is made only when it is asked for.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import pyarrow as pa

PAGE_ROWS = 256
"""A large column of games is stored in pages of this many rows, so that one game is quick to fetch."""
SCREENING_SUFFIX = " (screening)"
"""Ends the `source` of an eval that only narrowed a builder's choice."""
UNMARKED_SCREENING_NODES = (2000, 2500, 4000, 6250, 12_500, 25_000)
"""Stored screening searches may lack the suffix. They usually have these nodes, and never `WIDTH` lines."""
WIDTH = 3
"""The lines of a search that is not narrowed: the most that any command needs, so no position is searched twice."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    """Its type in Arrow, or that of a list's elements."""
    encoding: Literal["plain", "delta", "dictionary", "sorted"]
    zstd: bool = False
    required: bool = False
    is_list: bool = False
    page_rows: int | None = None
    statistics: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    group_rows: int
    """The rows in a row group. They are few, since a look-up reads a whole group."""

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def schema(self) -> pa.Schema:
        import pyarrow as pa

        def field(column: Column) -> pa.Field:
            kind = pa.type_for_alias(column.kind)
            return pa.field(
                column.name, pa.list_(pa.field("element", kind)) if column.is_list else kind, not column.required
            )

        return pa.schema(map(field, self.columns))


_few = partial(Column, encoding="dictionary")
_skewed = partial(Column, encoding="dictionary", zstd=True)
_paged = partial(Column, encoding="delta", page_rows=PAGE_ROWS)
_key = partial(Column, "key", encoding="sorted", required=True, statistics=True)

GAMES = Table(
    "games",
    (
        _few("site", "string"),
        _paged("id", "string", zstd=True),
        _paged("white", "string", zstd=True),
        _paged("black", "string", zstd=True),
        _paged("white_rating", "uint16"),
        _paged("black_rating", "uint16"),
        _few("speed", "string"),
        _few("time_control", "string"),
        Column("rated", "bool", "plain"),
        _few("date", "string", statistics=True),
        _paged("time", "time32[ms]"),
        _few("result", "string", required=True),
        _few("termination", "string"),
        _skewed("fen", "string"),
        Column("moves", "string", "delta", zstd=True, required=True),
    ),
    group_rows=8192,
)

WHOLE_GAMES = Table(
    "whole_games",
    (
        _paged("plies", "uint16", required=True),
        _few("cut", "string"),
        _few("material", "uint16", required=True),
        _paged("packed_moves", "binary", zstd=True, required=True),
        *(_skewed(name, "string") for name in ("event", "round", "eco", "white_title", "black_title")),
        _skewed("clocks", "double", is_list=True),
        _skewed("cp", "int32", is_list=True),
        _skewed("mate", "int32", is_list=True),
    ),
    group_rows=GAMES.group_rows,
)

TAGS = Table("tags", (_paged("tags", "string", zstd=True),), group_rows=GAMES.group_rows)

PLAYERS = Table("players", (_key("uint32"), Column("row", "uint32", "delta", required=True)), group_rows=4096)

POSITIONS = Table(
    "positions",
    (
        _key("uint64"),
        _few("uci", "string", required=True),
        _few("speed", "string"),
        _few("rating", "uint16"),
        _few("month", "string"),
        *(_skewed(name, "uint32", required=True) for name in ("white", "draws", "black")),
        *(Column(name, "uint64", "delta", required=True) for name in ("rating_sum", "expected_sum", "game")),
    ),
    group_rows=4096,
)

EVALS = Table(
    "evals",
    (
        _key("uint64"),
        _skewed("rank", "uint8", required=True),
        _skewed("cp", "int32"),
        _skewed("mate", "int32"),
        Column("moves", "string", "delta", zstd=True, page_rows=PAGE_ROWS),
        _skewed("depth", "uint16"),
        _skewed("nodes", "uint64"),
        _skewed("lines", "uint8", required=True),
        _skewed("source", "string", required=True),
    ),
    group_rows=4096,
)
