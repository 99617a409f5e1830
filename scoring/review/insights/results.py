"""The results of groups of games, from a frame with each game's `points` to rows for JSON."""

import msgspec
import polars as pl

from scoring.review.insights.interval import score_interval

_points = pl.col("points")
RESULTS = (
    pl.len().alias("games"),
    (_points == 1).sum().alias("wins"),
    (_points == 0.5).sum().alias("draws"),
    (_points == 0).sum().alias("losses"),
    _points.mean().alias("score"),
)


def shaped[Row](shape: type[Row], frame: pl.DataFrame) -> list[Row]:
    """Gives the frame's rows as dicts, and fails if they do not have that shape."""
    rows = frame.to_dicts()
    if "score" in frame.columns:
        for row in rows:
            finished = row["wins"] + row["draws"] + row["losses"]
            row["score_interval"] = score_interval(row["score"], finished) if finished else None
    return [msgspec.convert(row, shape) for row in rows]


def most_played(frame: pl.DataFrame, *then: str) -> pl.DataFrame:
    return frame.sort(-pl.col("games").cast(pl.Int64), *then, nulls_last=True)
