"""Stored games with all that is known of them: as Arrow batches, as PGN, and as python-chess's games."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import chess.pgn
import pyarrow as pa

from etl._native import game_id, whole_moves, write_pgn
from etl.dataset.dataset import Dataset
from etl.files.parquet import naming_damage
from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES
from etl.model.manifest import Detail, GamesFile, Manifest
from etl.model.rules import Rules
from etl.model.schema import GAMES, TAGS, WHOLE_GAMES
from explorer_local.tables.games import by_file
from explorer_local.tables.names import one_line

LISTS = [column.name for column in WHOLE_GAMES.columns if column.is_list]
FLAT = [name for name in (*GAMES.names, *WHOLE_GAMES.names) if name not in (*LISTS, "moves", "material")]
SPELT = pa.schema(
    [
        pa.field("game", pa.uint64(), nullable=False),
        *GAMES.schema,
        *(field for field in WHOLE_GAMES.schema if field.name not in ("material", "packed_moves")),
        *TAGS.schema,
    ]
)
"""These are the columns that users get. Here `moves` holds all of a game's, in UCI, and `game` its number."""


def stored_batches(
    dataset: Dataset, manifest: Manifest, file: GamesFile, places: Sequence[int]
) -> Iterator[pa.RecordBatch]:
    """Yields the games at some ascending places of a file, a row group at a time, with their moves still packed."""
    stored, has_lists = dataset.games_in(file), any(source.detail is Detail.ANNOTATED for source in manifest.sources)
    for group, some in groupby(places, key=lambda place: place // GAMES.group_rows):
        rows = list(some)
        flat = stored.read(rows, FLAT).arrow()
        if file.whole and has_lists:
            lists = (
                dataset.reader(file.whole).group(group, LISTS).take([row % GAMES.group_rows for row in rows]).columns
            )
        else:
            lists = [pa.nulls(len(rows), WHOLE_GAMES.schema.field(name).type) for name in LISTS]
        if file.tags:
            tags = dataset.reader(file.tags).file.rows_at(rows, TAGS.names).arrow().column(0)
        else:
            tags = pa.nulls(len(rows), pa.string())
        numbers = pa.array([file.first_row + row for row in rows], pa.uint64())
        yield pa.record_batch([numbers, *flat.columns, *lists, tags], names=["game", *FLAT, *LISTS, *TAGS.names])


def stored_games(dataset: Dataset, manifest: Manifest, rows: Sequence[int]) -> pa.RecordBatch:
    """Returns the games with these numbers, in this order. There must be at least one."""
    batches = [
        batch for file, places in by_file(manifest, rows) for batch in stored_batches(dataset, manifest, file, places)
    ]
    ranks = {row: rank for rank, row in enumerate(sorted(set(rows)))}
    return pa.concat_batches(batches).take([ranks[row] for row in rows])


def spelt(games: pa.RecordBatch) -> pa.RecordBatch:
    with naming_damage("The dataset"):
        return games.append_column("moves", whole_moves(games)["moves"]).select(SPELT.names).cast(SPELT)


def pgn_texts(games: pa.RecordBatch) -> pa.StringArray:
    with naming_damage("The dataset"):
        return write_pgn(games, Rules.for_filter(ALL_GAMES))["pgn"]


def parsed(pgn: str) -> chess.pgn.Game:
    game = chess.pgn.read_game(io.StringIO(pgn))
    assert game is not None
    return game


def game_pgn(dataset: Dataset, row: int) -> str | None:
    """Returns the game with this number, or `None` if there is none."""

    def read(manifest: Manifest) -> str | None:
        return str(pgn_texts(stored_games(dataset, manifest, [row]))[0]) if 0 <= row < manifest.game_count else None

    return dataset.read(read)


def number_of(dataset: Dataset, game: int | str) -> int:
    """Finds a game by its number, its id or its address. Digits are tried as an id if no game has that number."""
    text, games = one_line(str(game)).removeprefix("#"), dataset.manifest.game_count
    if re.fullmatch(r"[0-9]{1,18}", digits := text.replace(",", "")) and int(digits) < games:
        return int(digits)
    row = row_with_id(dataset, game_id(text) or text) if isinstance(game, str) else None
    if row is None:
        numbers = f" Its games have the numbers 0 to {games - 1:,}." if games else ""
        raise InputError(f"The dataset has no game {text[:80]!r}.{numbers}")
    return row


def stored_pgn(dataset: Dataset, number: int) -> str:
    if (pgn := game_pgn(dataset, number)) is None:
        raise InputError(f"The dataset has no game {number}.")
    return pgn


def row_with_id(dataset: Dataset, id: str) -> int | None:
    """Finds the game that has this id on its site. It scans the column of ids."""

    def read(manifest: Manifest) -> int | None:
        row = 0
        for batch in (batch for file in manifest.games for batch in dataset.reader(file).batches(["id"])):
            if (offset := batch["id"].index(id).as_py()) >= 0:
                return row + int(offset)
            row += len(batch)
        return None

    return dataset.read(read)
