"""One UCI engine's process."""

import asyncio
import math
import os
import re
import shutil
import signal
from collections.abc import Iterator
from contextlib import suppress
from typing import Self

import chess
import chess.engine
import psutil

from etl.model.budget import MB
from etl.model.errors import InputError
from etl.model.notice import Remedy
from scoring.engine.info import best_lines
from scoring.engine.search import Search

VARIABLE = "TABIYA_ENGINE"
SYSTEM_FOLDER = "/usr/games"
PATIENCE_VARIABLE = "TABIYA_ENGINE_SECONDS"
START_SECONDS = 30
"""How long an engine may take to start and load, unless that variable says otherwise."""
QUIT_TIMEOUT_SECONDS = 1
OPTIONS = {"Threads": 1, "UCI_AnalyseMode": True}
"""One thread makes a search repeatable."""
NODES_PER_MEGABYTE, MAX_HASH_MEGABYTES = 12_500, 16
"""The hash is emptied before each search. Emptying a large one would take as long as a small search does."""
BEST_MOVE = re.compile(rb"^[ \t]*bestmove\b.*\n", re.MULTILINE)
NODES = re.compile(rb"\snodes\s+(\d{1,18})\s")


def chosen_engine(named: str | None) -> str | None:
    """The program that the user names, here or in the environment."""
    return named or os.environ.get(VARIABLE) or None


def find_engine(named: str | None = None) -> str:
    """The path of the engine that is named, here or in the environment, or else of Stockfish."""
    name = chosen_engine(named) or "stockfish"
    folders = os.pathsep.join([os.environ.get("PATH", ""), SYSTEM_FOLDER])
    if found := shutil.which(os.path.expanduser(name), path=folders):  # noqa: PTH111
        return found
    raise InputError(f"No engine: {name} is not found, or is not a program that may be run.", Remedy.INSTALL_ENGINE)


def _start_seconds() -> float:
    given = os.environ.get(PATIENCE_VARIABLE, "").strip()
    if given and not re.fullmatch(r"[1-9]\d{0,5}", given):
        raise InputError(f"${PATIENCE_VARIABLE} is a whole number of seconds, not {given[:40]!r}.")
    return float(given or START_SECONDS)


class _Listener(chess.engine.UciProtocol):
    """python-chess greets the engine. A search's text is only gathered: parsing it as it comes costs engine time."""

    def __init__(self) -> None:
        super().__init__()
        self.heard = bytearray()
        self.node_limit: int | None = None
        self.answered: asyncio.Future[None] | None = None
        self.exited = asyncio.Event()

    def process_exited(self) -> None:
        self.exited.set()
        self._wake()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        if not self.answered or isinstance(data, str):
            super().pipe_data_received(fd, data)
            return
        last_line = self.heard.rfind(b"\n") + 1
        self.heard += data
        if BEST_MOVE.search(self.heard, last_line):
            self._wake()
        elif self.node_limit and any(int(nodes) > self.node_limit for nodes in NODES.findall(self.heard, last_line)):
            self.node_limit = None
            self.send_line("stop")  # Some engines ignore `go nodes`, and would search for ever.

    def _wake(self) -> None:
        if self.answered and not self.answered.done():
            self.answered.set_result(None)


class Engine:
    def __init__(self, transport: asyncio.SubprocessTransport, protocol: _Listener) -> None:
        self._transport, self._protocol = transport, protocol
        self._set: dict[str, int] = {}

    @property
    def name(self) -> str:
        return self._protocol.id.get("name", "engine")

    @classmethod
    async def start(cls, path: str) -> Self:
        """Starts it in its own process group, so that we handle Ctrl-C and a wrapper script dies with its engine."""
        seconds = _start_seconds()
        try:
            engine = cls(*await _Listener.popen(path, setpgrp=True, stderr=asyncio.subprocess.DEVNULL))
        except OSError as error:
            raise InputError(f"{path} cannot be run: {error.strerror}.", Remedy.INSTALL_ENGINE) from None
        protocol = engine._protocol
        try:
            async with asyncio.timeout(seconds):
                await protocol.initialize()
                await protocol.configure({name: value for name, value in OPTIONS.items() if name in protocol.options})
                protocol.send_line("ucinewgame")  # An engine may load its network only now, or at `isready`.
                await protocol.ping()
        except BaseException as error:
            await engine.kill()
            if isinstance(error, TimeoutError):
                late = f"{path} was not ready after {seconds:g} s, so it is slow to start or is not a UCI engine."
                raise InputError(late, Remedy.WAIT_FOR_ENGINE, Remedy.INSTALL_ENGINE) from None
            if isinstance(error, chess.engine.EngineError):
                raise InputError(
                    f"{path} is not a UCI engine: it did not answer `uci`.", Remedy.INSTALL_ENGINE
                ) from None
            raise
        return engine

    async def search(self, board: chess.Board, nodes: int, width: int, patience: float) -> Search:
        """Searches from an empty hash, with the board's move stack. Silence for `patience` seconds times it out."""
        protocol = self._protocol
        fen = " moves ".join(filter(None, [board.root().fen(), " ".join(map(str, board.move_stack))]))
        protocol.heard.clear()
        protocol.node_limit = nodes
        protocol.answered = answered = asyncio.get_running_loop().create_future()
        if not protocol.exited.is_set():
            commands = *self._changes(nodes, width), "ucinewgame", "isready", f"position fen {fen}", f"go nodes {nodes}"
            protocol.send_line("\n".join(commands))
            heard = 0
            while not (await asyncio.wait([answered], timeout=patience))[0]:
                if heard == (heard := len(protocol.heard)):
                    raise TimeoutError(f"it was silent for {patience:.0f} s")
        if protocol.exited.is_set():
            raise chess.engine.EngineError(f"it ended with status {self._transport.get_returncode()}")
        lines, depth = best_lines(protocol.heard.decode(errors="replace").splitlines(), board, nodes)
        if not lines:
            raise chess.engine.EngineError("it gave no score with a legal line")
        return Search(lines, depth, nodes, width, self.name)

    def _changes(self, nodes: int, width: int) -> Iterator[str]:
        """The commands that set what this search needs, as far as the engine offers it and does not have it yet."""
        megabytes = min(math.ceil(nodes / NODES_PER_MEGABYTE), MAX_HASH_MEGABYTES)
        for name, wanted in ("Hash", megabytes), ("MultiPV", width):
            if option := self._protocol.options.get(name):
                value = max(option.min or 1, min(wanted, option.max or wanted))
                if self._set.get(name) != value:
                    self._set[name] = value
                    yield f"setoption name {name} value {value}"

    def measure_memory(self) -> int:
        """Return the bytes that the process and its children use now, with the largest hash that it will get."""
        process = psutil.Process(self._transport.get_pid())
        used_bytes = sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
        return used_bytes + MAX_HASH_MEGABYTES * MB

    async def quit(self) -> None:
        """Send `quit`, so that the engine can release its shared memory, and kill it if it does not exit."""
        if not self._protocol.exited.is_set():
            self._protocol.send_line("stop\nquit")
            with suppress(TimeoutError):
                await asyncio.wait_for(self._protocol.exited.wait(), QUIT_TIMEOUT_SECONDS)
        await self.kill()

    async def kill(self) -> None:
        if self._transport.get_returncode() is None:
            with suppress(ProcessLookupError):
                os.killpg(self._transport.get_pid(), signal.SIGKILL)
        await self._protocol.exited.wait()
        self._transport.close()
