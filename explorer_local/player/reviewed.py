"""A player's reviewed games, as rows of the games table, so that their tree has those that were never indexed."""

from typing import Any

import chess
import pyarrow as pa

from etl.dataset.dataset import Dataset
from etl.dataset.reviews import read_reviews, review_heads
from etl.model.schema import GAMES
from explorer_local.tables.games import WHITE_POINTS
from explorer_local.tables.players import is_among

IDENTITY = ("white", "black", "date", "time", "result", "fen", "moves")
"""These columns tell a game that has no id from others."""


def with_reviewed(
    indexed: pa.Table, dataset: Dataset, names: tuple[str, ...], color: chess.Color, max_ply: int
) -> pa.Table:
    """Adds the finished games that are not among the indexed ones."""
    heads = review_heads(dataset)
    own = heads.filter(is_among(heads, color, names))
    known = set(map(_identity, indexed.select(["site", "id", *IDENTITY]).to_pylist())) if len(own) else set()
    reviews = read_reviews(dataset, own["game"].to_pylist())
    rows = reviews.select([name for name in GAMES.schema.names if name in heads.schema.names]).to_pylist()
    moves = reviews["moves"].combine_chunks()
    for row, ucis in zip(rows, pa.ListArray.from_arrays(moves.offsets, moves.values.field("uci")), strict=True):
        row["moves"] = " ".join(ucis.as_py()[:max_ply])
    added = [row for row in rows if row["result"] in WHITE_POINTS and _identity(row) not in known]
    return pa.concat_tables([indexed, pa.Table.from_pylist(added, indexed.schema)])


def _identity(row: dict[str, Any]) -> tuple[object, ...]:
    return (row["site"], row["id"]) if row["id"] else tuple(row[name] for name in IDENTITY)
