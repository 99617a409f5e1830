"""Work in threads, for kernels and libraries that let go of the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor


def in_threads[T, R](work: Callable[[T], R], items: Iterable[T], workers: int, ahead: int | None = None) -> Iterator[R]:
    """Yields each item's result, in order. Only so many items are drawn ahead of the caller: two for each thread."""
    threads, running = ThreadPoolExecutor(workers), deque[Future[R]]()
    try:
        for item in items:
            running.append(threads.submit(work, item))
            if len(running) >= (ahead or 2 * workers):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        threads.shutdown(cancel_futures=True)
