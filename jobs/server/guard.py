"""Keeps other sites out. Any page in the user's browser can send requests to this machine."""

import re
from collections.abc import Iterable

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

READING = ("GET", "HEAD", "OPTIONS")
HOST = re.compile(r"(?:(?P<address>\d{1,3}(?:\.\d{1,3}){3}|\[[0-9a-f:.]+\])|(?P<name>[^:]+))(?::\d+)?")
ON_EVERY_RESPONSE = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-cache")]


class Guard:
    def __init__(self, app: ASGIApp, names: Iterable[str]) -> None:
        self._app, self._names = app, {"localhost", *(name.lower().partition(":")[0] for name in names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *ON_EVERY_RESPONSE]
            await send(message)

        refusal = self._refusal(scope["method"], Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, with_headers)

    def _refusal(self, method: str, headers: Headers) -> JSONResponse | None:
        host = headers.get("host", "").lower()
        found = HOST.fullmatch(host)
        # A site can point its own name at this machine, and so pass for it. It cannot do that with an address.
        if not found or not (found["address"] or found["name"] in self._names):
            return JSONResponse(
                {"error": f"This server is not {host[:100]!r}. It must be started with that name allowed."}, 400
            )
        if method not in READING and not _is_our_own(headers, host):
            return JSONResponse({"error": "Other sites may not start or stop work here."}, 403)
        return None


def _is_our_own(headers: Headers, host: str) -> bool:
    """Browsers say where a request comes from. A program that says nothing is the user's own."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] == "same-origin"
    return "origin" not in headers or headers["origin"].lower().partition("://")[2] == host
