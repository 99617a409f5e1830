"""Where tasks run: in this process, in a pool of others, or on a cluster."""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import psutil

from etl.model.any_path import AnyPath
from etl.model.errors import TabiyaError
from etl.model.notice import Remedy

TASKS_AHEAD = 3
"""The pool runs this many tasks for each worker ahead of a slow one. That bounds the scratch of waiting results."""


class Executor:
    """Runs tasks in this process. Its subclasses run them elsewhere."""

    workers = 1

    def check_sees(self, paths: Sequence[AnyPath]) -> None:
        """Refuses files that workers on other machines cannot reach."""

    def map[R](self, tasks: Iterable[Callable[[], R]]) -> Generator[R]:
        """Each task's result, or its exception, in order. Tasks are drawn as they are needed."""
        return (task() for task in tasks)

    def close(self) -> None:
        """Stops the workers, or lets go of them."""


@dataclass
class _Worker:
    process: Any
    task: int | None = None


class Pool(Executor):
    """Worker processes that last from stage to stage.

    `multiprocess.Pool` waits for ever on a worker that the system has killed, and reads all tasks at once.
    """

    def __init__(self, size: int) -> None:
        self.workers = size
        self._pipes: dict[Any, _Worker] = {}
        self._fill()

    def map[R](self, tasks: Iterable[Callable[[], R]]) -> Generator[R]:
        self._fill()
        numbered = enumerate(tasks)
        finished: dict[int, R | BaseException] = {}
        due = 0
        try:
            upcoming = next(numbered, None)
            while upcoming or finished or self._busy():
                idle = next((pipe for pipe, worker in self._pipes.items() if worker.task is None), None)
                if upcoming and idle and upcoming[0] < due + TASKS_AHEAD * self.workers:
                    self._pipes[idle].task = upcoming[0]
                    with suppress(OSError):  # A dead worker shows when its answer is awaited.
                        idle.send(upcoming[1])
                    upcoming = next(numbered, None)
                elif due in finished:
                    if isinstance(result := finished.pop(due), BaseException):
                        raise result
                    due += 1
                    yield result
                else:
                    finished.update(self._collect())
        finally:
            self._stop(self._busy())

    def close(self) -> None:
        self._stop(list(self._pipes))

    def _busy(self) -> list[Any]:
        return [pipe for pipe, worker in self._pipes.items() if worker.task is not None]

    def _fill(self) -> None:
        import multiprocess

        start_method = get_start_method()
        context = multiprocess.get_context(start_method)
        if start_method == "spawn":
            from multiprocess import resource_tracker

            resource_tracker.ensure_running()  # Or the first worker's start would do it, and unblock the signal below.
        while len(self._pipes) < self.workers:
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            # Ctrl-C reaches the whole process group. Workers start with it blocked, and the parent stops them.
            blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            try:
                with _hide_main_module():
                    process.start()
                self._pipes[ours] = _Worker(process)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
            theirs.close()

    def _collect(self) -> dict[int, Any]:
        from multiprocess.connection import wait

        results = {}
        for pipe in wait(self._busy()):
            worker = self._pipes[pipe]
            assert worker.task is not None
            try:
                results[worker.task], worker.task = pipe.recv(), None
            except EOFError, OSError:
                worker.process.join()
                raise TabiyaError(
                    f"A worker (process {worker.process.pid}) died with status {worker.process.exitcode}. The dataset "
                    "is as it was, and the same command resumes.",
                    Remedy.LOWER_MEMORY,
                ) from None
        return results

    def _stop(self, pipes: list[Any]) -> None:
        for pipe in pipes:
            process = self._pipes.pop(pipe).process
            process.kill()
            process.join()
            pipe.close()


def get_start_method() -> str:
    """Return `fork` where it is safe, since a forked worker skips 0.2 s of imports, and otherwise `spawn`.

    A child can inherit a lock that another thread holds, and macOS's system libraries do not support `fork`.
    """
    return "fork" if sys.platform == "linux" and psutil.Process().num_threads() == 1 else "spawn"


@contextmanager
def _hide_main_module() -> Iterator[None]:
    """Keep a spawned worker from running the caller's script again. No task is defined in `__main__`."""
    main_module, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main_module


def _serve(pipe: Any) -> None:
    import multiprocess

    def die_with_parent() -> None:
        multiprocess.parent_process().join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=die_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            task = pipe.recv()
            try:
                result = task()
            except BaseException as error:  # noqa: BLE001 (the parent raises it)
                error.add_note(traceback.format_exc())
                result = error
            pipe.send(result)
