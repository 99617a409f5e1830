"""A real server on a free port of loopback, and clients that can reach nothing else."""

import threading
import time
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import httpx

from jobs.server.app import create_app
from jobs.server.listening import listen, server, url_of
from jobs.server.state import ServerState
from scoring.library import Library
from scoring.settings import Engines

QUICK = Engines(nodes=2000, workers=1)


@contextmanager
def serving(root, masters=None, openings=(), engines=QUICK, library=None, **access):
    """Without a library's folder, the server has an empty one of its own."""
    with TemporaryDirectory() as folder, listen("127.0.0.1", 0) as listener:
        running = server(
            create_app(ServerState(root, masters, openings, engines, Library(library or folder)), **access)
        )
        url = url_of(listener)
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                client.url = url
                yield client
        finally:
            running.should_exit = True
            thread.join()


def eventually(fact):
    end = time.monotonic() + 60
    while not (value := fact()):
        assert time.monotonic() < end
        time.sleep(0.05)
    return value


def finished(client, job):
    return eventually(lambda: (status := client.get(f"/api/jobs/{job['id']}").json())["state"] != "running" and status)
