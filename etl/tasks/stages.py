"""One build's scratch folder, and its stages of tasks. A marker for each finished task is all that resuming needs."""

import hashlib
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol, get_type_hints

import msgspec
import psutil

from etl.files.paths import is_local, make_folder, remove_folder, sync
from etl.model.any_path import AnyPath
from etl.model.budget import Budget
from etl.model.errors import DamageError, InputError
from etl.model.manifest import WORK
from etl.model.progress import SILENT, Progress
from etl.tasks.executor import Executor, Pool

PLAN = "workers"
"""This file holds the number of workers that the tasks were sized for. A cluster may change before a run resumes."""
BOOT_TIME_SLACK = 60
"""Boot times are compared in steps of this many seconds, since they move a little when the clock is set."""


class Task[R](Protocol):
    """Reads files, writes files that are named after `out`, and may be repeated at will."""

    @property
    def out(self) -> AnyPath: ...

    def __call__(self) -> R: ...


def _once[R](task: Task[R], is_durable: bool) -> R:
    """Runs a task, unless an earlier run has left its result in a marker. `is_durable` syncs its files to the disk."""
    marker = task.out.with_suffix(".done")
    try:
        result: R = msgspec.json.decode(marker.read_bytes(), type=get_type_hints(type(task).__call__)["return"])
    except FileNotFoundError, msgspec.DecodeError:
        result = task()
        if is_durable:
            for output in task.out.parent.parent.glob(f"*/{task.out.stem}[-.]*"):
                # The pattern also matches chunks of text, which need no sync and may be removed meanwhile.
                if output.suffix not in (".pgn", ".part"):
                    sync(output)
        marker.write_bytes(msgspec.json.encode(result))
        if is_durable:
            sync(marker)
    return result


@dataclass
class BuildRun:
    """One run of a build: its scratch folder, and the workers that do its stages."""

    folder: AnyPath
    budget: Budget
    executor: Executor
    progress: Progress
    is_durable: bool = False
    """Whether the scratch is synced to the disk, so that it can be resumed after a power cut."""
    seconds: dict[str, float] = field(default_factory=dict)

    def persist(self, path: AnyPath) -> None:
        """Sync a file that no task wrote, if the scratch is durable."""
        if self.is_durable:
            sync(path)

    def subfolder(self, name: str) -> AnyPath:
        """The folder for one stage's files, which is made if it is not there."""
        return make_folder(self.folder / name)

    @contextmanager
    def timed(self, stage: str, total: int | None) -> Iterator[None]:
        self.progress.stage(stage, total)
        start = time.perf_counter()
        yield
        self.seconds[stage] = self.seconds.get(stage, 0) + time.perf_counter() - start

    def results[R](self, tasks: Iterable[Task[R]]) -> Generator[R]:
        return self.executor.map(partial(_once, task, self.is_durable) for task in tasks)

    def stage[R](self, name: str, tasks: Sequence[Task[R]]) -> list[R]:
        results = []
        with self.timed(name, len(tasks)), closing(self.results(tasks)) as arriving:
            for result in arriving:
                results.append(result)
                self.progress.advance()
        return results


@contextmanager
def scratch(
    root: AnyPath,
    identity: object,
    budget: Budget,
    progress: Progress,
    reads: Sequence[AnyPath] = (),
    *,
    is_durable: bool = False,
) -> Iterator[BuildRun]:
    """Takes up the scratch of an interrupted run with the same identity, and removes any other.

    The scratch outlives an interruption, a dead worker or a full disk, but not an error that would only recur.
    """
    is_durable &= is_local(root)
    # A power cut may tear the files of a scratch that is not durable.
    boot = is_local(root) and not is_durable and psutil.boot_time() // BOOT_TIME_SLACK
    digest = hashlib.sha256(repr((identity, budget, boot)).encode()).hexdigest()[:16]
    folder = root.absolute() / WORK / f"run-{digest}"
    planned_workers = (folder / PLAN).read_text() if (folder / PLAN).exists() else ""
    clear_scratch(root, keep=folder.name if planned_workers else None, progress=progress)
    if planned_workers:
        progress.warn("Resuming an interrupted run.")
    try:
        with closing(_start(budget)) as pool:
            if not planned_workers:
                planned_workers = str(pool.workers)
                (make_folder(folder) / PLAN).write_text(planned_workers)
                if is_durable:
                    sync(folder / PLAN)
            pool.check_sees([folder / PLAN, *reads])
            yield BuildRun(folder, replace(budget, workers=int(planned_workers)), pool, progress, is_durable)
    except InputError, DamageError, FileNotFoundError:
        clear_scratch(root)
        raise
    clear_scratch(root)


def clear_scratch(root: AnyPath, keep: str | None = None, progress: Progress = SILENT) -> None:
    for folder in (root / WORK).glob("run-*"):
        if folder.name != keep:
            if (folder / PLAN).exists():
                progress.warn(
                    "An earlier run was interrupted. Its unfinished work is of no use to this one, and is removed."
                )
            (folder / PLAN).unlink(missing_ok=True)  # First, so that what a kill in mid-removal leaves is not resumed.
            remove_folder(folder)


def _start(budget: Budget) -> Executor:
    if budget.scheduler:
        from etl.tasks.cluster import Cluster

        return Cluster(budget.scheduler)
    return Pool(budget.workers) if budget.workers > 1 else Executor()
