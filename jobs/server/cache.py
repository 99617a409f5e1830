"""Keeps the explorer's finished responses until its games or its names of openings change."""

from collections.abc import Callable, Coroutine
from typing import Any

from cachetools import LRUCache
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from etl.dataset.location import url_of
from explorer_local import Explorer

MAX_BYTES = 64 << 20
ENTRY_BYTES = 1 << 10
"""An entry takes about this much beside its body and its query."""

Key = tuple[str, bytes]
Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class Cache:
    """Only the event loop uses this, so it needs no lock."""

    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self.is_remote = bool(url_of(explorer.dataset.root))
        self._contents: object = None
        self._responses = self._empty()

    async def answer(self, request: Request, handler: Handler) -> Response:
        # A manifest at a URL is fetched now and then, which the event loop must not wait for.
        contents = await run_in_threadpool(self._read_contents) if self.is_remote else self._read_contents()
        responses, key = self._table_for(contents), (request.scope["path"], request.scope["query_string"])
        if known := responses.get(key):
            return known[0]
        response = await handler(request)
        if (size := ENTRY_BYTES + len(key[1]) + len(response.body)) <= MAX_BYTES:
            responses[key] = response, size
        return response

    def _read_contents(self) -> object:
        manifest = self._explorer.dataset.manifest
        return manifest.games, manifest.positions, manifest.sources, manifest.reviews, self._explorer.openings

    def _table_for(self, contents: object) -> LRUCache[Key, tuple[Response, int]]:
        """New games start a new table, so an answer that was under way lands in the old one. New evals do not."""
        if contents != self._contents:
            self._responses = self._empty()
        self._contents = contents  # The very same tuples compare at once next time.
        return self._responses

    @staticmethod
    def _empty() -> LRUCache[Key, tuple[Response, int]]:
        return LRUCache(MAX_BYTES, getsizeof=lambda entry: entry[1])
