"""The moves of a player's games as one frame, so that sums over thousands of games need no object for each move.

Its columns are `game`, a place in the selection's list, `own`, which is true of the player's moves, and a `Move`'s
`ply`, `key`, `uci`, `phase`, `clock` and `cpl`, with one model's `accuracy` and `grade`. Each game's are in order.
"""

from collections.abc import Iterator, Sequence

import chess
import polars as pl

from etl.dataset.dataset import Dataset
from etl.model.filter import Filter
from scoring.review.insights.selection import Selection
from scoring.review.rules.phase import PHASES
from scoring.review.rules.swing import CLASSES, Model

BATCH_GAMES = 256
PLAIN_FIELDS = ("ply", "key", "uci", "clock", "cpl")


def selected_moves(
    dataset: Dataset, player: str | Sequence[str], keep: Filter, color: chess.Color | None, model: Model
) -> tuple[Selection, pl.DataFrame]:
    accuracy, grade = (f"lichess_{name}" if model == "lichess" else name for name in ("accuracy", "class"))
    fields = (*PLAIN_FIELDS, "side", "phase", accuracy, grade)
    selection, table = Selection.with_moves(dataset, player, keep, color, fields)
    places = {review.game: (at, side, review.speed) for at, (review, side) in enumerate(selection.games)}

    def batches() -> Iterator[pl.DataFrame]:
        for start in range(0, len(table), BATCH_GAMES):
            some = table.slice(start, BATCH_GAMES)
            rows = [places[game] for game in some["game"].to_pylist()]
            games = pl.DataFrame(rows, {"game": pl.UInt32, "color": pl.String, "speed": pl.String}, orient="row")
            moves = games.with_columns(moves=pl.Series(some["moves"])).explode("moves").unnest("moves")
            # In correspondence games the clock is no measure of time pressure, and Chess.com writes the time used.
            moves = moves.with_columns(clock=pl.when(pl.col("speed").ne_missing("correspondence")).then("clock"))
            yield moves.drop_nulls("ply").select(
                "game",
                *PLAIN_FIELDS,
                pl.col("phase").cast(pl.Enum(PHASES)),
                own=pl.col("side") == pl.col("color"),
                accuracy=accuracy,
                grade=pl.col(grade).cast(pl.Enum(CLASSES)),
            )

    return selection, pl.concat(batches(), rechunk=False)


def of_games(moves: pl.DataFrame, games: Sequence[int]) -> pl.DataFrame:
    """Keeps the moves of some games, and numbers each game by its place among them."""
    places = pl.col("game").replace_strict(games, range(len(games)), default=None, return_dtype=pl.UInt32)
    return moves.with_columns(places).drop_nulls("game")


def keys_by_game(moves: pl.DataFrame, games: int) -> Iterator[list[int]]:
    keys = moves.group_by("game").agg("key")
    in_order = pl.DataFrame({"game": range(games)}, {"game": pl.UInt32}).join(
        keys, "game", "left", maintain_order="left"
    )
    return (keys or [] for (keys,) in in_order.select("key").iter_rows())
