"""Telling new searches from those that the evals table has, so that none is stored twice."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pyarrow as pa

from etl.dataset.dataset import Dataset
from etl.model.manifest import Manifest
from etl.model.schema import EVALS

if TYPE_CHECKING:
    import polars as pl


def without_stored(dataset: Dataset, rows: pa.Table) -> pa.Table:
    """The rows without each search that the dataset has, line for line. They are whole searches, sorted by key."""
    stored = dataset.read(lambda manifest: pa.Table.from_batches(_rows_at(dataset, manifest, rows), EVALS.schema))
    if not len(stored):
        return rows
    new = _signed(rows).join(_signed(stored), on=["key", "signature"], how="anti", maintain_order="left")
    return new.drop("signature").to_arrow().cast(EVALS.schema)


def _rows_at(dataset: Dataset, manifest: Manifest, rows: pa.Table) -> Iterator[pa.RecordBatch]:
    """The stored rows of the same positions. Only row groups that may have one are read."""
    keys = rows["key"].unique().to_pylist() if manifest.evals else []
    for file in manifest.evals:
        if file.rows and (wanted := keys[bisect_left(keys, file.first_key) : bisect_right(keys, file.last_key)]):
            yield dataset.reader(file).file.between(list(zip(wanted, wanted, strict=True))).arrow()


def _signed(rows: pa.Table) -> pl.DataFrame:
    """Gives each row a hash of all the lines of its search, which starts at the line of rank 1."""
    import polars as pl

    lines = pl.DataFrame(rows).with_columns(signature=pl.struct(pl.all()).hash(), search=pl.col("rank").eq(1).cum_sum())
    return lines.with_columns(pl.col("signature").bitwise_xor().over("search")).drop("search")
