"""Puts the routes together, and turns every error into a response."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from etl.model.errors import InputError, NoDatasetError, TabiyaError
from jobs.server.empty_parameters import WithoutEmptyParameters
from jobs.server.guard import Guard
from jobs.server.remedies import error_for_page
from jobs.server.routes import building, drilling, exploring, library, lichess, page, reviewing, searching
from jobs.server.routes.shapes import Error
from jobs.server.state import ServerState
from jobs.terminal.text import printable

MAX_BODY_BYTES = 256 << 10
ERROR = {"application/json": {"schema": Error.model_json_schema()}}


def create_app(state: ServerState, names: Sequence[str] = (), origins: Sequence[str] = ()) -> FastAPI:
    """Makes the app. It answers to localhost, any address and `names`, and pages of `origins` may read from it."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        state.jobs.close()

    app = FastAPI(
        title="Tabiya",
        summary="Lichess's opening explorer API, and what Tabiya's page asks for.",
        version=version("tabiya"),
        docs_url=None,  # Both viewers load their scripts from a CDN.
        redoc_url=None,
        lifespan=lifespan,
        max_body_size=MAX_BODY_BYTES,
        responses={
            "4XX": {
                "content": ERROR | {"text/plain": {}},
                "description": "The request cannot be answered. One that is too large to read gets plain text.",
            },
            503: {"content": ERROR, "description": "The dataset or the library cannot be read."},
        },
        exception_handlers=dict.fromkeys((RequestValidationError, HTTPException, TabiyaError, OSError), _explain),
    )
    app.state.server = state
    # This route is the first, and so the quickest: the benchmark measures the others against it.
    app.add_api_route("/health", _health, status_code=204, summary="Nothing: the server is up")
    own = page, exploring, searching, building, reviewing, library, drilling
    for router in *lichess.ROUTERS, *(routes.router for routes in own):
        app.include_router(router)
    page.mount_files(app)
    app.add_middleware(WithoutEmptyParameters)
    if origins:
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_headers=["*"], allow_private_network=True)
    app.add_middleware(Guard, names=names)
    return app


async def _health() -> Response:
    return Response(status_code=204)


async def _explain(_: Request, error: Exception) -> JSONResponse:
    headers = None
    if isinstance(error, RequestValidationError):
        status, text = 400, " ".join(f"{_field(fault['loc'])}: {fault['msg']}." for fault in error.errors())
    elif isinstance(error, HTTPException):
        status, text, headers = error.status_code, error.detail, error.headers
    else:
        is_callers_fault = isinstance(error, InputError) and not isinstance(error, NoDatasetError)
        status, text = 400 if is_callers_fault else 503, error_for_page(error)
    return JSONResponse({"error": printable(text)}, status, headers)


def _field(location: Sequence[str | int]) -> str:
    return [part for part in location if isinstance(part, str)][-1]
