"""Engines, one to a worker. Each search starts afresh, so its result does not depend on who makes it."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property
from queue import SimpleQueue

import chess
import chess.engine
import psutil

from etl.model.budget import cores
from etl.model.errors import TabiyaError
from etl.model.notice import Remedy
from etl.tasks.event_loop import BackgroundLoop
from scoring.engine.search import Search
from scoring.engine.uci import Engine

ATTEMPTS = 3
PATIENCE = 8.0
"""Seconds of silence after which an engine counts as hung, beside one for each `SLOW_NODES` of the search."""
SLOW_NODES = 200_000
MEMORY_SHARE = 0.75
"""The engines may take this share of the available memory."""

Receiver = Callable[[chess.Board, Search], None]

# python-chess logs each odd line of a program that is no engine, and the error that follows says all that matters.
logging.getLogger(chess.engine.__name__).addHandler(logging.NullHandler())


class EnginePool:
    """Engines start when they are first needed, and last until `close`."""

    def __init__(self, path: str, workers: int | None) -> None:
        """Without `workers` there is an engine for each core, or as many as fit in the available memory."""
        self.path, self.workers = path, workers or cores()
        self._fits_memory = workers is not None
        self._engines: dict[int, Engine] = {}
        self._exit_stack = ExitStack()

    @cached_property
    def _loop(self) -> BackgroundLoop:
        background = self._exit_stack.enter_context(BackgroundLoop())
        background.loop.set_exception_handler(lambda *_: None)  # A killed engine's futures fail unawaited.
        self._exit_stack.callback(lambda: background.run(self._quit_engines()))
        self._exit_stack.callback(background.cancel_tasks)
        return background

    def engine_name(self) -> str:
        """What the engine calls itself. One is started to ask."""
        return self._loop.run(self._engine(0)).name

    def search(
        self, boards: Sequence[chess.Board], nodes: int, width: int, receive: Receiver, *, with_history: bool = False
    ) -> None:
        """Call `receive` in this thread as each search completes, so that an interruption loses no result.

        The engine gets the boards' move stacks and halfmove clocks only `with_history`.
        """
        results: SimpleQueue[tuple[chess.Board, Search] | None] = SimpleQueue()
        remaining_boards = iter(boards)

        async def run_worker(worker: int) -> None:
            for board in remaining_boards:
                position = board if with_history else chess.Board(board.epd())
                results.put((board, await self._search(worker, position, nodes, width)))

        async def run_workers() -> None:
            await self._limit_workers()
            async with asyncio.TaskGroup() as group:
                for worker in range(min(self.workers, len(boards))):
                    group.create_task(run_worker(worker))

        future = self._loop.submit(run_workers())
        future.add_done_callback(lambda _: results.put(None))
        try:
            for result in iter(results.get, None):
                receive(*result)
            future.result()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            future.cancel()

    async def _limit_workers(self) -> None:
        if not self._fits_memory:
            engine_bytes = (await self._engine(0)).measure_memory()
            additional_count = int(MEMORY_SHARE * psutil.virtual_memory().available) // engine_bytes
            self.workers, self._fits_memory = min(self.workers, 1 + additional_count), True

    async def _engine(self, worker: int) -> Engine:
        if worker not in self._engines:
            self._engines[worker] = await Engine.start(self.path)
        return self._engines[worker]

    async def _search(self, worker: int, board: chess.Board, nodes: int, width: int) -> Search:
        for _ in range(ATTEMPTS):
            engine = await self._engine(worker)
            try:
                return await engine.search(board, nodes, width, PATIENCE + nodes / SLOW_NODES)
            except (chess.engine.EngineError, TimeoutError) as error:
                cause = error
                await self._engines.pop(worker).kill()
        raise TabiyaError(
            f"{self.path} failed {ATTEMPTS} times on {board.epd()}: {cause}. Finished evals are kept.",
            Remedy.TRY_OTHER_ENGINE,
        )

    async def _quit_engines(self) -> None:
        await asyncio.gather(*(engine.quit() for engine in self._engines.values()))

    def close(self) -> None:
        self._exit_stack.close()
