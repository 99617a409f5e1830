"""Writes the games that a search found as PGN, Parquet or CSV, a batch at a time."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from etl.files.paths import is_url
from etl.model.any_path import path_exists
from etl.model.budget import grouped
from etl.model.errors import InputError
from etl.model.filter import Filter
from etl.model.progress import SILENT, Progress
from explorer_local import Explorer, Found
from explorer_local.tables.whole_games import SPELT, pgn_texts, spelt
from scoring.output.files import FORMULA_START, check_output, writing_whole

COLUMNS = SPELT.append(pa.field("ply", pa.uint16()))
ROW_GROUP_GAMES = 65_536


def save_games(found: Found, path: Path, *, listed_only: bool = False, progress: Progress = SILENT) -> None:
    """Writes the format of the path's extension."""
    batches = found.packed(listed_only=listed_only, progress=progress)
    rows = (spelt(games).append_column("ply", games["ply"]) for games in batches)
    with writing_whole(path) as file:
        match path.suffix.lower():
            case ".parquet":
                _write_parquet(rows, file)
            case ".csv":
                _write_csv(rows, file)
            case _:
                for games in batches:
                    file.write("".join(pgn_texts(games).to_pylist()).encode())


def export_pgn(explorer: Explorer, destination: str, keep: Filter, progress: Progress = SILENT) -> Found:
    """Writes the filter's games to a new file, in the order of the dataset."""
    if is_url(destination):
        raise InputError(f"A PGN is written to this machine, and not to {destination}.")
    if path_exists(path := Path(destination)):
        raise InputError(f"{path} exists already. Name a new file.")
    check_output(path, [".pgn"])
    if not (found := explorer.search(filter=keep, limit=0, progress=progress)).games:
        raise InputError("No game of the dataset passes", keep, ".")
    save_games(found, path, progress=progress)
    return found


def _write_parquet(batches: Iterable[pa.RecordBatch], file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(file, COLUMNS, compression="zstd") as writer:
        for some in grouped(batches, len, ROW_GROUP_GAMES):
            writer.write_table(pa.Table.from_batches(some))


def _write_csv(batches: Iterable[pa.RecordBatch], file: IO[bytes]) -> None:
    import pyarrow.csv

    with pyarrow.csv.CSVWriter(file, _as_cells(pa.RecordBatch.from_pylist([], COLUMNS)).schema) as writer:
        for games in batches:
            writer.write_batch(_as_cells(games))


def _as_cells(games: pa.RecordBatch) -> pa.RecordBatch:
    """Joins each list with spaces, and keeps a spreadsheet from reading any text as a formula."""

    def cells(column: pa.Array) -> pa.Array:
        if pa.types.is_list(column.type):
            texts = column.values.cast(pa.string()).fill_null("?")
            column = pc.binary_join(pa.ListArray.from_arrays(column.offsets, texts, mask=column.is_null()), " ")
        if pa.types.is_time(column.type):
            return column.cast(pa.time32("s"))
        return pc.replace_substring_regex(column, FORMULA_START, r"'\1") if column.type == pa.string() else column

    return pa.record_batch(list(map(cells, games.columns)), names=games.schema.names)
