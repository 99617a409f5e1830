"""Merges two copies of a game into the row that has the most information."""

import json
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import polars as pl
import pyarrow as pa

FILLED_COLUMNS = (
    *("site", "id", "white_rating", "black_rating", "time_control", "rated", "time", "termination"),
    *("event", "round", "eco", "white_title", "black_title"),
)
"""A copy supplies these only where the original has null."""
MOVE_COLUMNS = ("moves", "plies", "cut", "material", "packed_moves")
COUNTED_COLUMNS = ("white_rating", "black_rating", "speed", "date", "moves")
"""The positions table depends on these."""
SUFFIX = "_copy"


class MergeResult(NamedTuple):
    games: pa.RecordBatch
    changed_count: int
    affects_counts: bool
    months: tuple[str, str] | None
    """The range of months of the changed games."""


def merge_copies(games: pa.RecordBatch, copies: pa.RecordBatch, indices: Sequence[int]) -> MergeResult:
    """Merge each row of `copies`, in order, into the row of `games` at the same index of `indices`."""
    originals = pl.DataFrame(games).with_row_index()
    distinct_copies = pl.DataFrame(copies).with_columns(index=pl.Series(indices, dtype=pl.UInt32))
    distinct_copies = distinct_copies.unique(maintain_order=True)
    merged = originals
    rounds = distinct_copies.with_columns(ordinal=pl.int_range(pl.len()).over("index")).sort("ordinal")
    for some_copies in rounds.partition_by("ordinal", include_key=False):
        pairs = merged.join(some_copies, on="index", suffix=SUFFIX)
        updated = pairs.with_columns(*_merge_tags(), *_merge_moves()).select(originals.columns)
        merged = pl.concat([merged.join(updated, on="index", how="anti"), updated]).sort("index")

    differences = pl.DataFrame({name: merged[name].ne_missing(originals[name]) for name in games.schema.names})
    is_changed = differences.select(pl.any_horizontal(pl.all())).to_series()
    if not is_changed.any():
        return MergeResult(games, 0, False, None)
    months = merged.filter(is_changed)["date"].str.extract(r"^(\d{4}-\d\d)").drop_nulls().sort()
    return MergeResult(
        merged.drop("index").to_arrow().cast(games.schema).combine_chunks().to_batches()[0],
        int(is_changed.sum()),
        any(differences[name].any() for name in COUNTED_COLUMNS),
        (months[0], months[-1]) if len(months) else None,
    )


def _get_copy(name: str) -> pl.Expr:
    return pl.col(name + SUFFIX)


def _prefer_copy(name: str, condition: pl.Expr) -> pl.Expr:
    return pl.when(condition).then(_get_copy(name)).otherwise(pl.col(name)).alias(name)


def _merge_tags() -> list[pl.Expr]:
    # The later speed wins, since `--clock-unit` may correct it.
    has_same_control = pl.col("time_control").eq_missing(_get_copy("time_control")) | pl.col("speed").is_null()
    return [
        *(pl.coalesce(name, _get_copy(name)) for name in FILLED_COLUMNS),
        _prefer_copy("speed", _get_copy("speed").is_not_null() & has_same_control),
        _prefer_copy("date", _get_copy("date").str.starts_with(pl.col("date").fill_null(""))),
        *(_merge_texts(name, _choose_name) for name in ("white", "black")),
        _merge_texts("tags", _merge_tag_objects),
    ]


def _merge_texts(name: str, resolve: Callable[[str, str], str]) -> pl.Expr:
    """Return the value that is not null, or `resolve(original, copy)` where the two differ."""
    conflicts = pl.when(pl.col(name) != _get_copy(name)).then(pl.concat_list(name, _get_copy(name)))
    resolved = conflicts.map_elements(lambda pair: resolve(*pair), return_dtype=pl.String)
    return pl.coalesce(resolved, name, _get_copy(name)).alias(name)


def _choose_name(original: str, copy: str) -> str:
    """Take the name in the copy as a correction, unless it only abbreviates or reorders the original."""
    original_words, copy_words = (re.findall(r"\w+", name.casefold()) for name in (original, copy))
    is_abbreviation = all(any(word.startswith(prefix) for word in original_words) for prefix in copy_words)
    return original if is_abbreviation else copy


def _merge_tag_objects(original: str, copy: str) -> str:
    original_tags = json.loads(original)
    added_tags = {name: value for name, value in json.loads(copy).items() if name not in original_tags}
    return json.dumps(original_tags | added_tags, ensure_ascii=False, separators=(",", ":"))


def _merge_moves() -> list[pl.Expr]:
    moves, copy_moves = pl.col("packed_moves"), _get_copy("packed_moves")
    has_same_start = pl.col("fen").eq_missing(_get_copy("fen"))
    extends_original = has_same_start & copy_moves.bin.starts_with(moves)
    is_longer = _get_copy("plies") > pl.col("plies")
    is_cut, is_copy_cut = pl.col("cut").is_not_null(), _get_copy("cut").is_not_null()
    # A game that is cut at a bad move may have gone wrong earlier, so its replacement need not extend it.
    replaces_cut = has_same_start & is_cut & (is_longer | (~is_copy_cut & (_get_copy("plies") == pl.col("plies"))))
    states_why_cut = extends_original & pl.col("cut").eq_missing("max_ply")
    takes_moves = (extends_original & is_longer) | replaces_cut | states_why_cut
    expressions = [_prefer_copy(name, takes_moves) for name in MOVE_COLUMNS]

    ply_count = pl.when(takes_moves).then(_get_copy("plies")).otherwise("plies")
    is_original_valid = ~takes_moves | extends_original
    is_copy_valid = takes_moves | (has_same_start & moves.bin.starts_with(copy_moves))
    for names in ("clocks",), ("cp", "mate"):
        original_count = pl.sum_horizontal(pl.col(name).list.drop_nulls().list.len() for name in names)
        copy_count = pl.sum_horizontal(_get_copy(name).list.drop_nulls().list.len() for name in names)
        takes_copy = is_copy_valid & (~is_original_valid | (copy_count > original_count))
        padded = (
            _prefer_copy(name, takes_copy).list.gather(pl.int_ranges(ply_count), null_on_oob=True) for name in names
        )
        expressions += padded
    return expressions
