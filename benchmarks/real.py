"""Indexing real games, beside the decompression alone and beside chess_db."""

import json
from collections.abc import Callable, Mapping
from functools import partial

from benchmarks.inputs import Inputs
from benchmarks.measure import Measured, interleaved, peer, run
from etl.model.limits import MAX_PLY
from jobs.terminal.console import Grid

EVERY_PLY_GAMES = 360_000
CHESS_DB = "parser"
"""That is the name under which mcostalba/chess_db builds its program."""


def bench_real(inputs: Inputs, rounds: int) -> None:
    zstd = peer("zstd")
    for dump in inputs.real, *inputs.more_real:
        contenders = {
            "Tabiya": partial(inputs.build, dump),
            "Tabiya, --min-games 2": partial(inputs.build, dump, "--min-games", 2),
        }
        floor = {"zstd -dc": partial(run, zstd, "-dc", dump, keep_output=False)} if zstd else {}
        _compare(f"Indexing {dump.name}", contenders | floor, rounds)

    plain, chess_db = inputs.repeated(EVERY_PLY_GAMES), peer(CHESS_DB)
    every_ply = partial(inputs.build, plain, "--max-ply", MAX_PLY, "--min-games", 1)
    theirs = {"chess_db": partial(run, chess_db, "book", plain, "full", keep_output=False)} if chess_db else {}
    _compare("Counting every ply of plain PGN", {"Tabiya": every_ply} | theirs, rounds)


def _compare(title: str, contenders: Mapping[str, Callable[[], Measured]], rounds: int) -> None:
    runs = interleaved(rounds, contenders)
    games = json.loads(runs["Tabiya"][0].output)["games"]
    grid = Grid("", ">Best s", ">Processor s", ">Games/s", ">Peak MiB", title=f"{title}, {games:,} games")
    for name, measured in runs.items():
        best, peak = min(measured), max(each.peak_bytes for each in measured)
        figures = f"{best.seconds:.2f}", f"{best.processor_seconds:.2f}", f"{games / best.seconds:,.0f}"
        grid.add(name, *figures, f"{peak >> 20:,}")
    grid.show()
