"""Measures the server under load on loopback, beside its own empty route.

The client is a bare socket for each connection. An HTTP library would be slower than the server, and would flatter it.
"""

import asyncio
import json
import os
import random
import re
import shutil
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, repeat, takewhile
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import chess
import uvloop

from benchmarks.inputs import Inputs
from benchmarks.lookups import positions
from benchmarks.measure import TABIYA, interleaved
from jobs.terminal.console import Grid

CONNECTIONS, POSITIONS, SECONDS = 32, 600, 5
FILTERS: tuple[dict[str, object], ...] = (
    {},
    {"speeds": "blitz,rapid,classical", "ratings": "1600,1800,2000"},
    {"ratings": "2000,2200,2500", "history": "true"},
)
NO_GAMES = {"topGames": 0, "recentGames": 0}
EMPTY = "The empty route"


@dataclass(frozen=True)
class Load:
    rate: float
    latencies: list[float]
    errors: int
    client_share: float
    """The client used this share of one core. Near 1, it was the limit."""


def _targets(boards: list[chess.Board], **more: int) -> list[str]:
    """Makes a request for each position, half by moves and half by FEN, with the filters in turn."""
    places = (
        {"play": ",".join(map(str, board.move_stack))} if number % 2 else {"fen": board.fen()}
        for number, board in enumerate(boards)
    )
    return [f"/lichess?{urlencode(place | keep | more)}" for place, keep in zip(places, cycle(FILTERS))]


def _for_a_while(targets: Iterable[str]) -> Iterator[str]:
    end = time.perf_counter() + SECONDS
    return takewhile(lambda _: time.perf_counter() < end, targets)


def _load(url: str, targets: Iterable[str]) -> Load:
    address, waiting = urlsplit(url), iter(targets)
    latencies: list[float] = []
    statuses: list[int] = []

    async def connection() -> None:
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        for target in waiting:
            sent = time.perf_counter()
            writer.write(f"GET {target} HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            if length := re.search(rb"content-length: (\d+)", head):
                await reader.readexactly(int(length[1]))
            latencies.append(time.perf_counter() - sent)
            statuses.append(int(head.split()[1]))
        writer.close()

    async def all_connections() -> None:
        await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))

    start, cpu = time.perf_counter(), time.process_time()
    uvloop.run(all_connections())
    seconds, errors = time.perf_counter() - start, sum(status >= 300 for status in statuses)
    return Load(len(statuses) / seconds, latencies, errors, (time.process_time() - cpu) / seconds)


@contextmanager
def _serving(root: Path) -> Iterator[str]:
    """Starts a server on a copy of the dataset that its engines may write to, and gives its URL."""
    with TemporaryDirectory(dir=root.parent) as copy:
        shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".work"), copy_function=os.link, dirs_exist_ok=True)
        command = [*TABIYA, "serve", "--dataset", copy, "--port", "0", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            assert server.stdout
            try:
                url = json.loads(server.stdout.readline())["url"]
                _load(url, ["/health"])
                yield url
            finally:
                server.terminate()


def _job(url: str, path: str, order: object = None) -> dict[str, str]:
    body = None if order is None else json.dumps(order).encode()
    request = Request(f"{url}/api/jobs/{path}", body, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request) as response:
        status: dict[str, str] = json.load(response)
    return status


def _round(root: Path, boards: list[chess.Board]) -> dict[str, Load]:
    mix = _targets(boards)
    with _serving(root) as url:
        loads = {
            "Cold": _load(url, mix),
            "Warm": _load(url, _for_a_while(cycle(mix))),
            EMPTY: _load(url, _for_a_while(repeat("/health"))),
        }
    with _serving(root) as url:
        loads["Cold, without example games"] = _load(url, _targets(boards, **NO_GAMES))
    with _serving(root) as url:
        job = _job(url, "repertoire", {"side": "white", "lines": 200})["id"]
        while (status := _job(url, job))["state"] == "running" and not status["searched"]:
            time.sleep(0.1)
        loads["Cold, while a repertoire is built"] = _load(url, mix)
        if (status := _job(url, job))["state"] != "running":
            raise SystemExit(f"The engines were not at work throughout: {status}")
    return loads


def bench_serve(inputs: Inputs, rounds: int) -> None:
    games = 10 * inputs.games
    root, boards = inputs.dataset(inputs.dump(games)), positions(inputs.real_dataset, POSITIONS)
    random.Random(0).shuffle(boards)
    [results] = interleaved(rounds, {"The server": lambda: _round(root, boards)}).values()
    grid = Grid(
        *("", ">Requests/s", ">Of empty", ">Median ms", ">99% ms", ">Errors", ">Client's core"),
        title=f"{len(boards)} positions from {CONNECTIONS} connections, on {games:,} games (the median round)",
    )
    typical = {name: sorted((each[name] for each in results), key=lambda x: x.rate)[rounds // 2] for name in results[0]}
    for name, load in typical.items():
        grid.add(
            name,
            f"{load.rate:,.0f}",
            f"{load.rate / typical[EMPTY].rate:.1%}",
            f"{1000 * median(load.latencies):.1f}",
            f"{1000 * quantiles(load.latencies, n=100)[-1]:.1f}",
            sum(each[name].errors for each in results),
            f"{load.client_share:.0%}",
        )
    grid.show()
