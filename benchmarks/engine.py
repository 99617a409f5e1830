"""The engine pool beside a bare Stockfish, and a repertoire built twice."""

import shutil
import subprocess
import time
from functools import partial

import chess

from benchmarks.inputs import Inputs
from benchmarks.lookups import positions
from benchmarks.measure import TABIYA, interleaved, run, seconds_of
from etl.indexing.index import index
from etl.model import manifest
from etl.model.schema import WIDTH
from etl.sources.inputs import SAMPLE
from jobs.terminal.console import Grid
from scoring.engine.pool import EnginePool
from scoring.engine.uci import find_engine
from scoring.settings import Engines

POSITIONS = 20
MAKE_NODES = 50_000
"""As `make repertoire` searches."""


def _bare(boards: list[chess.Board]) -> float:
    """Seconds for the same searches over a plain pipe, with nothing parsed."""
    with subprocess.Popen(
        [find_engine()], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as engine:

        def ask(commands: str, answer: str) -> None:
            print(commands, file=engine.stdin)
            next(line for line in engine.stdout or () if line.startswith(answer))

        ask(f"uci\nsetoption name MultiPV value {WIDTH}\nisready", "readyok")
        start = time.perf_counter()
        for board in boards:
            ask(f"ucinewgame\nposition fen {board.epd()} 0 1\ngo nodes {Engines.nodes}", "bestmove")
        return time.perf_counter() - start


def _pooled(boards: list[chess.Board], workers: int) -> float:
    pool = EnginePool(find_engine(), workers)
    try:
        pool.search(boards[:workers], 1, WIDTH, lambda *_: None)
        return seconds_of(partial(pool.search, boards, Engines.nodes, WIDTH, lambda *_: None))
    finally:
        pool.close()


def bench_engine(inputs: Inputs, rounds: int) -> None:
    root = inputs.cache / "sample"
    shutil.rmtree(root, ignore_errors=True)
    indexing = seconds_of(partial(index, root, [SAMPLE]))
    boards = positions(root, POSITIONS)
    contenders = {
        "Bare Stockfish": partial(_bare, boards),
        "One worker": partial(_pooled, boards, 1),
        "Two workers": partial(_pooled, boards, 2),
    }
    best = {name: min(seconds) for name, seconds in interleaved(rounds, contenders).items()}
    grid = Grid(
        "",
        ">Positions/s",
        ">Nodes/s a worker",
        ">Of bare",
        ">Over one worker",
        title=f"{len(boards)} positions at {Engines.nodes:,} nodes",
    )
    for (name, seconds), workers in zip(best.items(), (1, 1, 2), strict=True):
        rate = len(boards) / seconds
        grid.add(
            name,
            f"{rate:.2f}",
            f"{rate * Engines.nodes / workers:,.0f}",
            f"{best['Bare Stockfish'] / seconds / workers:.0%}",
            f"{best['One worker'] / seconds:.2f}",
        )
    grid.show()

    grid, known = (
        Grid(
            "Build",
            ">Seconds",
            ">Eval rows added",
            "Same bytes",
            title="22 lines for Black against 1. e4, on the synthetic sample",
        ),
        0,
    )
    grid.add("Indexing", f"{indexing:.1f}")
    for name in "First", "Second":
        files = [inputs.cache / f"{name}.{extension}" for extension in ("pgn", "html", "json", "bin", "apkg")]
        outputs = [word for file in files for word in ("-o", file)]
        seconds = run(
            *TABIYA,
            "repertoire",
            "--dataset",
            root,
            "--side",
            "black",
            "--moves",
            "e4",
            "--nodes",
            MAKE_NODES,
            *outputs,
        ).seconds
        before, known = known, sum(file.rows for file in manifest.load(root).evals)
        same = all(file.read_bytes() == file.with_stem("First").read_bytes() for file in files)
        grid.add(name, f"{seconds:.1f}", f"{known - before:,}", same if name == "Second" else None)
    grid.show()
