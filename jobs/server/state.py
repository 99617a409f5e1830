"""Holds what one server serves. Files and programs are named here, by whoever starts it, and never by a request."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from etl.dataset.location import OPENINGS
from explorer_local import Explorer
from explorer_local.notation.openings import Openings, files_in
from jobs.server.cache import Cache
from jobs.server.engine_jobs import JobRunner
from jobs.server.names import WatchedNames
from scoring.library import Library
from scoring.settings import Engines


class ServerState:
    def __init__(
        self, root: Path, masters: Path | None, openings: Sequence[Path], engines: Engines, library: Library
    ) -> None:
        self.open_explorer = partial(Explorer, root, openings)
        """A job's process calls this, since it cannot be handed an open explorer."""
        self.explorer = self.open_explorer()
        self.masters = Explorer(masters) if masters else None
        # The names are read now, so that a bad file stops the start and not a request.
        downloaded = self.explorer.dataset.root / OPENINGS
        self._names = WatchedNames(openings or [downloaded], lambda: Openings(openings or files_in(downloaded)))
        self.engines, self.library = engines, library
        self.jobs = JobRunner()
        self.caches = {explorer: Cache(explorer) for explorer in (self.explorer, self.masters) if explorer}

    def refresh_names(self) -> None:
        names = self._names.current()
        for explorer in self.caches:
            explorer.openings = names

    def source(self, *, masters: bool) -> Explorer:
        if not masters:
            return self.explorer
        if not self.masters:
            raise HTTPException(404, "This server was started without master games.")
        return self.masters


async def _state(request: Request) -> ServerState:
    state: ServerState = request.app.state.server
    state.refresh_names()
    return state


State = Annotated[ServerState, Depends(_state)]
