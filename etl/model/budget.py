"""How the memory and the cores are shared out, and how large a task is."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

MB = 1 << 20
DEFAULT_MEMORY = 4096 * MB
PROCESS_BYTES = 130 * MB
"""What a process takes before it gathers anything: Python, pyarrow and one row group."""
MIN_WORKING_BYTES = 96 * MB
MIN_MEMORY = 256 * MB
"""What one worker peaks at with the smallest buffers."""
TASKS_PER_WORKER = 8
TAPER = 6
"""How many times smaller a stage's last tasks are than its first."""


@dataclass(frozen=True)
class Budget:
    workers: int
    spill_bytes: int
    """What a task gathers before it spills."""
    sketch_bytes: int
    merge_bytes: int = 12 * MB
    """The spilled bytes that become one file of positions."""
    min_piece_bytes: int = 4 * MB
    max_piece_bytes: int = 640 * MB
    """The text that becomes one file of games."""
    scheduler: str | None = None
    """A Dask cluster's address. Its workers take the place of local ones."""

    @classmethod
    def of(cls, memory: int, workers: int) -> Self:
        """The budget for as many of the workers as fit in the memory. A single one works in the parent process."""
        workers = max(1, min(workers, (memory - PROCESS_BYTES) // MIN_MEMORY))
        parent = PROCESS_BYTES if workers > 1 else 0
        working = max(MIN_WORKING_BYTES, (memory - parent) // workers - PROCESS_BYTES)
        return cls(workers, spill_bytes=min(working // 3, 256 * MB), sketch_bytes=working // 3)

    def for_tasks(self, tasks: int) -> Self:
        return replace(self, workers=max(1, min(self.workers, tasks)))

    def share(self, total: int, least: int, most: int) -> int:
        """The size of one task, out of a stage's total."""
        return max(least, min(total // (self.workers * TASKS_PER_WORKER), most))

    def tapered[T](self, items: Sequence[T], weight: Callable[[T], int], most: int) -> Iterator[tuple[T, ...]]:
        """Groups neighbours into tasks that weigh `most`. The last ones are smaller, so that workers end together."""
        left, rest = sum(map(weight, items)), iter(items)
        least = most // TAPER if self.workers > 1 else most
        while group := next(grouped(rest, weight, max(least, min(left // (2 * self.workers), most))), None):
            left -= sum(map(weight, group))
            yield group


def cores() -> int:
    return os.process_cpu_count() or 1


def grouped[T](items: Iterable[T], weight: Callable[[T], int], target: int) -> Iterator[tuple[T, ...]]:
    """Groups neighbours, and closes each group as soon as it weighs `target`."""
    group: list[T] = []
    total = 0
    for item in items:
        group.append(item)
        total += weight(item)
        if total >= target:
            yield tuple(group)
            group, total = [], 0
    if group:
        yield tuple(group)
