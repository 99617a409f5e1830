"""The reviews table: a row for each game, with its moves in a list.

A game may be there twice, as in a shared dataset and the folder that adds to it. Readers then take its newest review.
"""

from collections.abc import Collection, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import asdict, replace

from etl.dataset.commit import commit_change
from etl.dataset.dataset import Dataset
from etl.files import parquet
from etl.model.any_path import AnyPath
from etl.model.manifest import WORK, File, Manifest
from etl.model.review_schema import REVIEW_HEAD, REVIEWS

FILE_ROWS = 1024
"""A file with fewer rows than this is written again together with new reviews."""


def review_heads(dataset: Dataset, columns: Sequence[str] = REVIEW_HEAD.names) -> pa.Table:
    """Every reviewed game, without the nested columns, which are nearly all of the bytes."""
    schema = pa.schema(map(REVIEW_HEAD.field, dict.fromkeys([*columns, "game", "reviewed_at"])))

    def read(manifest: Manifest) -> pa.Table:
        batches = (batch for file in manifest.reviews for batch in dataset.reader(file).batches(schema.names))
        return newest(pa.Table.from_batches(batches, schema)).select(columns)

    return dataset.read(read)


def read_reviews(dataset: Dataset, games: Collection[str], move_fields: Sequence[str] | None = None) -> pa.Table:
    """The rows of those games, as far as they are stored. Their moves have only `move_fields`, if those are given."""
    wanted = pa.array(list(games), pa.string())
    columns = move_fields and [*REVIEWS.schema.names[:-1], *(f"moves.list.element.{name}" for name in move_fields)]

    def batches(manifest: Manifest) -> Iterator[pa.RecordBatch]:
        for reader in map(dataset.reader, manifest.reviews):
            names = reader.file.rows_at(range(sum(reader.file.group_sizes())), ["game"]).arrow()["game"]
            is_wanted, start = pc.is_in(names, wanted), 0
            for index, size in enumerate(reader.file.group_sizes()):
                chosen, start = is_wanted.slice(start, size), start + size
                if chosen.true_count:
                    group = reader.group(index, columns)
                    yield group if chosen.true_count == size else group.filter(chosen)

    rows = dataset.read(lambda manifest: list(batches(manifest)))
    return newest(pa.Table.from_batches(rows, None if rows else REVIEWS.schema))


def add_reviews(dataset: Dataset, new: pa.Table) -> None:
    """Stores reviews in one commit, and drops earlier reviews of the same games."""
    staged: dict[str, AnyPath] = {}
    commit_change(dataset.root, lambda now: with_reviews(dataset, now, new, staged), staged)


def with_reviews(dataset: Dataset, now: Manifest, new: pa.Table, staged: dict[str, AnyPath]) -> Manifest:
    """The part of a commit that adds reviews. It writes their files, and adds those to `staged`."""

    def is_replaced(batch: pa.RecordBatch) -> pa.BooleanArray:
        return pc.is_in(batch["game"], new["game"])

    def is_rewritten(file: File) -> bool:
        return file.rows < FILE_ROWS or any(is_replaced(b).true_count for b in dataset.reader(file).batches(["game"]))

    rewritten = list(filter(is_rewritten, now.reviews))
    earlier = (batch for file in rewritten for batch in dataset.reader(file).batches())
    kept = (batch.filter(pc.invert(is_replaced(batch))) for batch in earlier)
    rows = newest(pa.concat_tables([pa.Table.from_batches(kept, REVIEWS.schema), new]))
    files = [file for file in now.reviews if file not in rewritten]
    for start in range(0, len(rows), FILE_ROWS):
        scratch = dataset.root / WORK / f"reviews-{start}.parquet"
        content = parquet.write(scratch, REVIEWS, [rows.slice(start, FILE_ROWS)])
        files.append(File(**asdict(content), path=f"reviews/{content.sha256[:16]}.parquet"))
        staged[files[-1].path] = scratch
    return replace(now, reviews=tuple(dict.fromkeys(files)))


def newest(rows: pa.Table) -> pa.Table:
    """The latest review of each game."""
    games = rows["game"].to_pylist()
    places = {games[at]: at for at in pc.sort_indices(rows["reviewed_at"]).to_pylist()}
    return rows if len(places) == len(rows) else rows.take(sorted(places.values()))
