"""From a synthetic modern dump to the finished dataset, beside the peers and the floor, at two sizes."""

import json
import sys
from functools import partial
from pathlib import Path

from benchmarks.inputs import Inputs
from benchmarks.measure import Measured, interleaved, peer, run
from benchmarks.novelty import novelty_table
from etl.model import manifest
from jobs.terminal.console import Grid

PYTHON_CHESS_GAMES, POLYGLOT_GAMES = 1500, 30_000


def floor(dump: Path) -> Measured:
    return run("zstd", "-dc", dump, keep_output=False)


def bench_indexing(inputs: Inputs, rounds: int) -> None:
    if not peer("zstd"):
        return
    n = inputs.games
    small, large = inputs.dump(n), inputs.dump(10 * n)
    plain = (sys.executable, "-m", "benchmarks.plain_indexer", inputs.slice(PYTHON_CHESS_GAMES))
    tight = {"Tabiya, --memory 1G": (n, small), "Tabiya, --memory 1G, ten times the games": (10 * n, large)}
    runs = interleaved(1, {name: partial(inputs.build, dump, "--memory", "1G") for name, (_, dump) in tight.items()})
    contenders = {
        "zstd -dc": (n, partial(floor, small)),
        "Tabiya, one worker": (n, partial(inputs.build, small, "--workers", 1)),
        "Tabiya": (n, partial(inputs.build, small)),
        "python-chess": (PYTHON_CHESS_GAMES, partial(run, *plain)),
        "zstd -dc, ten times the games": (10 * n, partial(floor, large)),
        "Tabiya, ten times the games": (10 * n, partial(inputs.build, large)),
    }
    if polyglot := peer("polyglot"):
        files = "-pgn", inputs.slice(POLYGLOT_GAMES), "-bin", inputs.cache / "book.bin"
        book = partial(run, polyglot, "make-book", *files, "-max-ply", 50, "-min-game", 2, keep_output=False)
        contenders["polyglot make-book"] = POLYGLOT_GAMES, book
    runs = interleaved(rounds, {name: contender for name, (_, contender) in contenders.items()}) | runs
    games = {name: entry[0] for table in (contenders, tight) for name, entry in table.items()}
    best = {name: min(measured) for name, measured in runs.items()}

    times = Grid("", ">Games", ">Best s", ">Worst s", ">Games/s", ">Peak MiB", title="Indexing synthetic games")
    for name, measured in runs.items():
        seconds, peak = best[name].seconds, max(each.peak_bytes for each in measured)
        times.add(
            name,
            f"{games[name]:,}",
            f"{seconds:.1f}",
            f"{max(measured).seconds:.1f}",
            f"{games[name] / seconds:,.0f}",
            f"{peak >> 20:,}",
        )
    times.show()
    _ratios({name: best[name].seconds / games[name] for name in best}).show()
    _stages(best["Tabiya"], best["Tabiya, ten times the games"]).show()
    _sizes(inputs, small, large).show()
    novelty_table(inputs.real_dataset, inputs.root(small)).show()


def _ratios(cost: dict[str, float]) -> Grid:
    ours, larger = cost["Tabiya"], cost["Tabiya, ten times the games"]
    grid = Grid("", ">Measured", ">Target", title="Ratios")
    grid.add("Time over zstd -dc's", f"{ours / cost['zstd -dc']:.2f}", "at most 2.5")
    grid.add("The same, on ten times the games", f"{larger / cost['zstd -dc, ten times the games']:.2f}", "at most 2.5")
    grid.add("Games a second over python-chess's", f"{cost['python-chess'] / ours:.0f}", "at least 250")
    if theirs := cost.get("polyglot make-book"):
        grid.add("Games a second over polyglot's", f"{theirs / ours:.1f}", "at least 8")
    grid.add("Time for ten times the games", f"{10 * larger / ours:.1f}", "at most 11")
    grid.add("All cores over one worker", f"{cost['Tabiya, one worker'] / ours:.2f}", "1.8 on two")
    return grid


def _stages(*builds: Measured) -> Grid:
    grid = Grid("Stage", ">Share", ">On ten times the games", title="Where the time goes")
    shares = [
        {name: seconds / build.seconds for name, seconds in json.loads(build.output)["seconds"].items()}
        for build in builds
    ]
    for name in shares[-1]:
        grid.add(name, *(f"{share.get(name, 0):.0%}" for share in shares))
    grid.add("Starting and committing", *(f"{1 - sum(share.values()):.0%}" for share in shares))
    return grid


def _sizes(inputs: Inputs, *dumps: Path) -> Grid:
    grid = Grid(
        ">Games", ">Dump MB", ">positions", ">games", ">whole_games", ">All", title="Size, as a share of the dump's"
    )
    for dump in dumps:
        listed, size = manifest.load(inputs.root(dump)), dump.stat().st_size
        tables = *(listed.tables[name] for name in ("positions", "games", "whole_games")), listed.files
        grid.add(
            f"{listed.game_count:,}",
            f"{size / 1e6:,.0f}",
            *(f"{sum(f.bytes for f in files) / size:.1%}" for files in tables),
        )
    return grid
