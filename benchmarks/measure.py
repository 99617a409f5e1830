"""Whole commands, timed in turn, with the memory of all their processes."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from subprocess import DEVNULL, PIPE

import psutil

from jobs.terminal.console import err

SAMPLE_SECONDS = 0.1
SAMPLES_PER_SCAN = 5
"""Finding the children reads every process of the machine, which takes time from those being measured."""
TABIYA = (sys.executable, "-m", "jobs")


@dataclass(frozen=True, order=True)
class Measured:
    seconds: float
    processor_seconds: float
    peak_bytes: int
    """The greatest sum of resident sets, which counts shared pages once for each process."""
    output: str


def peer(name: str) -> str | None:
    """Finds a program to compare with, or says that its figures will be missing."""
    if not (path := shutil.which(name, path=f"{os.environ['PATH']}:/usr/games")):
        err.print(f"{name} is not on the PATH, so it is left out.", style="yellow")
    return path


def _spent_by_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def run(*command: object, keep_output: bool = True) -> Measured:
    start, spent, peak = time.perf_counter(), _spent_by_children(), 0
    process = psutil.Popen(list(map(str, command)), stdout=PIPE if keep_output else DEVNULL, text=True)
    children: list[psutil.Process] = []
    for sample in count():
        try:
            output, _ = process.communicate(timeout=SAMPLE_SECONDS)
            break
        except subprocess.TimeoutExpired:
            with suppress(psutil.NoSuchProcess):
                children = children if sample % SAMPLES_PER_SCAN else process.children(recursive=True)
                peak = max(peak, sum(each.memory_info().rss for each in (process, *children)))
    if process.returncode:
        raise SystemExit(f"{command} failed with status {process.returncode}.")
    return Measured(time.perf_counter() - start, _spent_by_children() - spent, peak, output or "")


def interleaved[T](rounds: int, contenders: Mapping[str, Callable[[], T]]) -> dict[str, list[T]]:
    """Each contender once a round, so that a slow minute of the machine falls on all."""
    results: dict[str, list[T]] = {name: [] for name in contenders}
    for number in range(1, rounds + 1):
        for name, contender in contenders.items():
            err.print(f"Round {number} of {rounds}: {name}", style="dim")
            results[name].append(contender())
    return results


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
