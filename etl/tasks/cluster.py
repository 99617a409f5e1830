"""A Dask cluster as an executor."""

import asyncio
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from importlib.metadata import version
from itertools import islice
from typing import Any

from distributed import Client, KilledWorker, Security
from distributed.client import FutureCancelledError
from distributed.comm.core import CommClosedError, connect

from etl.model.any_path import AnyPath
from etl.model.errors import InputError, TabiyaError
from etl.tasks.event_loop import BackgroundLoop
from etl.tasks.executor import TASKS_AHEAD, Executor

CONNECT_SECONDS = 10
WORKER_SECONDS = 30
"""How long to wait for a first worker."""


class Cluster(Executor):
    """Runs tasks on a Dask cluster, which gives a dead worker's tasks to the others."""

    def __init__(self, address: str) -> None:
        self._address = address
        try:
            with BackgroundLoop() as loop:
                loop.run(_check_answers(address))
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise TabiyaError(f"No Dask scheduler answers at {address}. Its port is 8786 by default. {error}") from None
        try:
            self._client.wait_for_workers(1, WORKER_SECONDS)
            self._check_versions()
            self.workers = sum(self._client.nthreads().values())
        except BaseException as error:
            self.close()
            if isinstance(error, TimeoutError):
                raise TabiyaError(f"The scheduler at {address} has no workers. Start one with `dask worker`.") from None
            raise

    def check_sees(self, paths: Sequence[AnyPath]) -> None:
        for worker, unseen in self._client.run(_first_unseen, paths, on_error="return").items():
            if unseen:
                raise InputError(
                    f"The worker {worker} cannot reach the files ({unseen}). Sources and the dataset must be at the "
                    "same path on every machine, or in S3 with credentials on each."
                )

    def map[R](self, tasks: Iterable[Callable[[], R]]) -> Generator[R]:
        futures = (self._client.submit(task, pure=False) for task in tasks)
        running: deque[Any] = deque()
        try:
            running += islice(futures, TASKS_AHEAD * self.workers)
            while running:
                result = self._result(running.popleft())
                running += islice(futures, 1)
                yield result
        except Exception, GeneratorExit:
            # A running task cannot be stopped, and must not write after its stage has been tidied up.
            self._wait_for(running)
            raise

    def _wait_for(self, futures: Iterable[Any]) -> None:
        """Wait until each future has a result or an error. Those of a failed cluster are cancelled."""
        for future in futures:
            with suppress(FutureCancelledError, CommClosedError):
                future.exception()

    def close(self) -> None:
        self._client.close()

    def _result(self, future: Any) -> Any:
        try:
            return future.result()
        except (KilledWorker, FutureCancelledError, CommClosedError) as error:
            raise TabiyaError(
                f"The cluster at {self._address} failed: {error} Nothing is lost, and the same command resumes."
            ) from None

    def _check_versions(self) -> None:
        for worker, theirs in self._client.run(version, "tabiya", on_error="return").items():
            if theirs != version("tabiya"):
                has = f"Tabiya {theirs}" if isinstance(theirs, str) else "no Tabiya"
                raise InputError(f"The worker {worker} has {has}, and this is {version('tabiya')}. Install it there.")


async def _check_answers(address: str) -> None:
    """Fails unless a scheduler answers. Dask's client would wait for ever on another program's port."""
    connecting = connect(address, CONNECT_SECONDS, **Security().get_connection_args("client"))
    await (await asyncio.wait_for(connecting, CONNECT_SECONDS)).close()


def _first_unseen(paths: Sequence[AnyPath]) -> str | None:
    return next((f"{path} is not there" for path in paths if not path.exists()), None)
