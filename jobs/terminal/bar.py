"""Shows a progress bar for each stage of long work."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress
from rich.filesize import decimal
from rich.progress import BarColumn, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.text import Text

from etl.model.notice import Part
from etl.model.progress import Progress
from etl.model.words import count
from jobs.terminal import console
from jobs.terminal.text import printable


class _Rate(rich.progress.ProgressColumn):
    def render(self, task: rich.progress.Task) -> Text:
        if task.fields["of_bytes"]:
            return Text(f"{decimal(int(task.completed))}, {decimal(int(task.speed or 0))}/s")
        return Text(task.fields["rate"])


class Bar(Progress):
    def __init__(self, display: rich.progress.Progress) -> None:
        self._display = display
        self._task: TaskID | None = None
        self._games = 0
        self._start = 0.0
        self._searches = 0
        self._of_searches = False

    def stage(self, name: str, total: int | None, *, of_searches: bool = False, of_bytes: bool = False) -> None:
        self._of_searches = of_searches
        self._display.start()  # It starts a thread. Until then, worker processes can be forked.
        if self._task is not None:
            self._display.remove_task(self._task)
        self._task = self._display.add_task(printable(name), total=total, rate="", of_bytes=of_bytes)
        self._games, self._start = 0, time.perf_counter()

    def advance(self, units: int = 1, games: int = 0) -> None:
        assert self._task is not None
        self._games += games
        rate = (
            f"{self._games:,} games, {self._games / (time.perf_counter() - self._start):,.0f}/s" if self._games else ""
        )
        self._display.update(self._task, advance=units, rate=rate)

    def reach(self, units: int) -> None:
        assert self._task is not None
        self._display.update(self._task, completed=units)

    def searched(self) -> None:
        if self._task is None:
            self.stage("Searching", None)
        assert self._task is not None
        self._searches += 1
        self._display.update(
            self._task, advance=self._of_searches, rate=count(self._searches, "position") + " searched"
        )

    def warn(self, *parts: Part) -> None:
        console.warn(*parts)


@contextmanager
def bar() -> Iterator[Bar]:
    """Gives a bar that is drawn only on a terminal, and is cleared when the work ends."""
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(24),
        TaskProgressColumn(),
        _Rate(),
        TimeRemainingColumn(compact=True),
    )
    display = rich.progress.Progress(
        *columns,
        console=console.err,
        transient=True,
        refresh_per_second=4,
        disable=not console.err.is_terminal,
        redirect_stdout=False,
    )
    try:
        yield Bar(display)
    finally:
        display.stop()
