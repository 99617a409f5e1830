"""A whole month's worth of synthetic games in one dataset, and then the everyday commands on it."""

import json
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from benchmarks.indexing import floor
from benchmarks.inputs import Inputs
from benchmarks.lookups import look_up_table
from benchmarks.measure import TABIYA, peer, run
from benchmarks.search import ISOLATED_PAWN, KINGS_IN_CORNERS
from etl.model import manifest
from explorer_local import Explorer
from jobs.terminal.console import Grid, say

TIMES_THE_SMALLER_SIZE = 90
LEVEL = 3
"""At the other dumps' level, compressing would add half an hour."""
DISK_SECONDS = 2


@contextmanager
def _watching_disk(folder: Path) -> Iterator[list[int]]:
    """Gives a list that fills with the bytes in use on the folder's disk."""
    used, done = [shutil.disk_usage(folder).used], Event()

    def watch() -> None:
        while not done.wait(DISK_SECONDS):
            used.append(shutil.disk_usage(folder).used)

    with ThreadPoolExecutor(1) as thread:
        thread.submit(watch)
        try:
            yield used
        finally:
            done.set()


def bench_month(inputs: Inputs, rounds: int) -> None:
    """The commands run once. A dataset that an earlier run made is used again."""
    games, measured = TIMES_THE_SMALLER_SIZE * inputs.games, {}
    dump = inputs.dump(games, LEVEL)
    if not ((root := inputs.root(dump)) / manifest.MANIFEST).exists():
        with _watching_disk(inputs.cache) as used:
            measured["index"] = inputs.build(dump)
        stages = ", ".join(f"{name} {s:.0f} s" for name, s in json.loads(measured["index"].output)["seconds"].items())
        say(f"The build took {(max(used) - used[0]) / 1e9:.1f} GB of disk at most. {stages}.")
        if peer("zstd"):
            measured["zstd -dc"] = floor(dump)
    player = Explorer(root).game(0).headers["White"]
    for command in (
        ("explore", "--moves", "1. e4 c5"),
        ("explore", "--player", player, "--color", "white"),
        ("search", "--material", "KRPKR"),
        ("search", "--pieces", KINGS_IN_CORNERS),
        ("plans", "--pawns", ISOLATED_PAWN),
        ("repertoire", "--side", "black", "--moves", "1. e4"),
    ):
        measured[" ".join(command)] = run(*TABIYA, *command, "--dataset", root, "--json")
    size = sum(file.bytes for file in manifest.load(root).files)
    grid = Grid("", ">Seconds", ">Processor s", ">Peak MiB", title=f"{games:,} synthetic games, in {size / 1e9:.1f} GB")
    for name, each in measured.items():
        grid.add(name, f"{each.seconds:,.1f}", f"{each.processor_seconds:,.1f}", f"{each.peak_bytes >> 20:,}")
    grid.show()
    look_up_table(inputs, {f"{games:,} synthetic games": root}, rounds).show()
