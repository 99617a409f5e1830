"""The short way from a request to the explorer, for the routes that clients ask most."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import get_origin, get_type_hints

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError

from jobs.server.cache import Handler
from jobs.server.state import ServerState

LOOK_UPS = ThreadPoolExecutor(2, "look-up")
"""One thread reads in the kernel while the other runs Python. More would only contend for the interpreter."""


class CachedRoute(APIRoute):
    """Serves an endpoint that takes the state and one model of the query, and returns a response.

    It looks in the cache before the query is parsed, which takes longer than all the rest of a hit. It then hands the
    query to pydantic itself, since FastAPI takes as long over that as the explorer does over a look-up.
    """

    of_masters = False
    is_quick = True
    """An answer that may take seconds must not hold up `LOOK_UPS`."""

    def get_route_handler(self) -> Handler:
        model: type[BaseModel] = get_type_hints(self.endpoint)["query"]
        lists = {name for name, field in model.model_fields.items() if get_origin(field.annotation) is list}

        def respond(request: Request) -> Response:
            given = request.query_params
            values = {name: given.getlist(name) if name in lists else given[name] for name in given}
            try:
                query = model.model_validate(values)
            except ValidationError as error:
                raise RequestValidationError(error.errors()) from None
            response: Response = self.endpoint(request.app.state.server, query)
            return response

        async def quickly(request: Request) -> Response:
            return await asyncio.get_running_loop().run_in_executor(LOOK_UPS, respond, request)

        async def patiently(request: Request) -> Response:
            return await run_in_threadpool(respond, request)

        async def cached(request: Request) -> Response:
            state: ServerState = request.app.state.server
            state.refresh_names()
            cache = state.caches[state.source(masters=self.of_masters)]
            return await cache.answer(request, quickly if self.is_quick and not cache.is_remote else patiently)

        return cached


class CachedMastersRoute(CachedRoute):
    of_masters = True


class CachedPlayerRoute(CachedRoute):
    is_quick = False
