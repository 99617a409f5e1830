"""A position's counts, beside DuckDB on the same files, and the explorer's whole answer."""

import random
import re
import shutil
import sys
from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median

import chess
import duckdb
import polars as pl
import psutil

from benchmarks.inputs import Inputs
from benchmarks.measure import TABIYA, interleaved, run, seconds_of
from etl.indexing.index import index
from etl.model import manifest
from etl.model.position_key import position_key
from explorer_local import Explorer
from explorer_local.notation.position import parse_position
from jobs.terminal.console import Grid, say

POSITIONS, DEEPEST_PLY = 100, 14
BUILDS, BATCH, PLAYERS = 60, 5000, 20


def positions(root: Path, count: int = POSITIONS) -> list[chess.Board]:
    """Distinct positions from the dataset's games, at plies spread evenly over the opening."""
    rng, boards = random.Random(0), {}
    for moves in pl.scan_parquet(root / "games/**/*.parquet").select("moves").head(3 * count).collect()["moves"]:
        board = parse_position(moves=" ".join(moves.split()[: rng.randint(0, DEEPEST_PLY)]))
        boards[position_key(board)] = board
    return list(boards.values())[:count]


def _each(boards: list[chess.Board], prepare: Callable[[], Callable[[chess.Board], object]]) -> float:
    """The median time of a look-up, each by whatever `prepare` gives."""
    return median(seconds_of(partial(prepare(), board)) for board in boards)


def _cold(root: Path, boards: list[chess.Board]) -> float:
    return _each(boards, lambda: Explorer(root).lookup)


def _warm(root: Path, boards: list[chess.Board]) -> float:
    explorer = Explorer(root)
    explorer.lookup_many(boards)
    return _each(boards, lambda: explorer.lookup)


def _duckdb(root: Path, boards: list[chess.Board]) -> float:
    connection = duckdb.connect()
    connection.execute("SET parquet_metadata_cache = true")
    query = "SELECT uci, sum(white), sum(draws), sum(black), sum(rating_sum) FROM read_parquet(?)"
    query += " WHERE key = {} GROUP BY uci"
    files = [str(root / "positions/**/*.parquet")]
    return _each(boards, lambda: lambda board: connection.execute(query.format(position_key(board)), files).fetchall())


def _explore(root: Path, boards: list[chess.Board]) -> float:
    explorer = Explorer(root)
    for board in boards:
        explorer.explore(board)
    return _each(boards, lambda: lambda board: explorer.explore(board).to_json())


def _in_many_builds(inputs: Inputs) -> Path:
    """Indexes the real games a part at a time."""
    root, part = inputs.cache / "builds", inputs.cache / "part.pgn"
    games = re.split(rb"(?m)^(?=\[Event )", inputs.tidied.read_bytes())
    shutil.rmtree(root, ignore_errors=True)
    for start, end in pairwise(len(games) * number // BUILDS for number in range(BUILDS + 1)):
        part.write_bytes(b"".join(games[start:end]))
        index(root, [part])
    return root


def _players_shares(root: Path) -> list[float]:
    """What a new explorer reads for the first question about each of some players, as a share of the games table."""
    listed, process, shares = manifest.load(root), psutil.Process(), []
    for name in pl.read_parquet(root / listed.games[0].path)["white"].head(PLAYERS + 1):
        before = process.io_counters().read_chars
        Explorer(root).explore(chess.Board(), player=name, color=chess.WHITE)
        shares.append((process.io_counters().read_chars - before) / sum(file.bytes for file in listed.games))
    return shares[1:]  # The first also reads the modules that it imports.


def look_up_table(inputs: Inputs, datasets: Mapping[str, Path], rounds: int) -> Grid:
    boards = positions(inputs.real_dataset)
    ways = {"Just opened": _cold, "Footers known": _warm, "DuckDB": _duckdb, "explore": _explore}
    grid = Grid("Dataset", *(f">{way}" for way in ways), title="Milliseconds for a position (median)")
    contenders = {f"{name}, {way}": partial(ways[way], root, boards) for name, root in datasets.items() for way in ways}
    times = interleaved(rounds, contenders)
    for name in datasets:
        grid.add(name, *(f"{1000 * min(times[f'{name}, {way}']):.2f}" for way in ways))
    return grid


def bench_lookups(inputs: Inputs, rounds: int) -> None:
    n, real = inputs.games, inputs.real_dataset
    large = inputs.dataset(inputs.dump(10 * n))
    datasets = {
        "The real games": real,
        f"The same, in {BUILDS} runs of index": _in_many_builds(inputs),
        f"{n:,} synthetic games": inputs.dataset(inputs.dump(n)),
        f"{10 * n:,} synthetic games": large,
    }
    look_up_table(inputs, datasets, rounds).show()

    many = positions(real, BATCH)
    whole = interleaved(
        rounds,
        {
            "Opening the dataset": lambda: seconds_of(partial(Explorer, large)),
            "The whole of `tabiya explore --moves e4`": lambda: (
                run(*TABIYA, "explore", "--moves", "e4", "--dataset", large).seconds
            ),
            f"A batch of {len(many):,} positions": lambda: seconds_of(partial(Explorer(large).lookup_many, many)),
        },
    )
    grid = Grid("", ">ms", title=f"On {10 * n:,} games")
    for name, seconds in whole.items():
        grid.add(name, f"{1000 * min(seconds):,.1f}")
    grid.show()
    if sys.platform == "linux":
        shares = _players_shares(large)
        say(
            f"A question about one player reads {median(shares):.2%} of the games table, and at most {max(shares):.2%}."
        )
