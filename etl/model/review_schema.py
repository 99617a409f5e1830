"""The columns of the reviews table. It has lists of structs, so pyarrow writes it."""

from dataclasses import dataclass

import pyarrow as pa

from etl.model.schema import GAMES


@dataclass(frozen=True)
class NestedTable:
    name: str
    schema: pa.Schema
    group_rows: int
    statistics: tuple[str, ...]
    dictionary: tuple[str, ...]


REVIEW_HEAD = pa.schema(
    [
        pa.field("game", pa.string(), nullable=False),
        *map(GAMES.schema.field, ("site", "id", "white", "black", "white_rating", "black_rating")),
        *map(GAMES.schema.field, ("speed", "time_control", "date", "time")),
        ("result", pa.string()),
        ("ending", pa.string()),
        ("fen", pa.string()),
        ("eco", pa.string()),
        ("opening", pa.string()),
        ("book", pa.string()),
        ("exit_ply", pa.uint16()),
        ("exit_by", pa.string()),
        ("white_accuracy", pa.float64()),
        ("black_accuracy", pa.float64()),
        ("white_lichess_accuracy", pa.float64()),
        ("black_lichess_accuracy", pa.float64()),
        ("nodes", pa.uint64()),
        pa.field("inputs", pa.string(), nullable=False),
        pa.field("reviewed_at", pa.timestamp("us", "UTC"), nullable=False),
    ]
)
_DEPARTURE = pa.struct([("ply", pa.uint16()), ("by", pa.string()), ("expected", pa.string())])
_MOVE = pa.struct(
    [
        ("ply", pa.uint16()),
        ("side", pa.string()),
        ("key", pa.uint64()),
        ("uci", pa.string()),
        ("san", pa.string()),
        ("phase", pa.string()),
        ("clock", pa.float64()),
        ("cp_before", pa.int32()),
        ("mate_before", pa.int32()),
        ("cp_after", pa.int32()),
        ("mate_after", pa.int32()),
        ("best", pa.string()),
        ("best_line", pa.string()),
        ("cpl", pa.uint16()),
        ("accuracy", pa.float64()),
        ("class", pa.string()),
        ("lichess_accuracy", pa.float64()),
        ("lichess_class", pa.string()),
    ]
)
REVIEWS = NestedTable(
    "reviews",
    pa.schema(
        [
            *REVIEW_HEAD,
            ("white_repertoire", _DEPARTURE),
            ("black_repertoire", _DEPARTURE),
            ("moves", pa.list_(pa.field("element", _MOVE))),
        ]
    ),
    group_rows=128,
    statistics=("date",),
    dictionary=tuple(f"moves.list.element.{name}" for name in ("side", "phase", "class", "lichess_class")),
)
