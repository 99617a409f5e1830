"""A web server on loopback that misbehaves on request."""

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit


def checksums(files):
    """What `sha256sum` prints for files with these names and bytes."""
    return "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items())


class Request(NamedTuple):
    path: str
    query: dict
    headers: dict
    sent: int


class Answer(NamedTuple):
    status: int
    headers: dict
    body: bytes = b""


class Site(ThreadingHTTPServer):
    """Serves a folder, and `routes` from a query to a body.

    Each of `faults` is spent on one request for a path that holds `faulty`. It is a status, an `Answer` to give,
    `("drop", bytes to send)`, or `("close", bytes to send)`, after which the server refuses connections.
    `("stall", bytes to send)` then waits for the client to hang up.
    """

    def __init__(self, folder, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.folder, self.url = folder, f"http://127.0.0.1:{self.server_port}"
        self.routes, self.faults, self.faulty, self.log, self.takes_ranges = {}, [], "", [], True

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def put(self, path, content):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def sent(self, part=""):
        return sum(request.sent for request in self.log if part in request.path)

    def handle_error(self, *_):
        """A client may hang up when it has read enough."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site, url = self.server, urlsplit(self.path)
        path, query = unquote(url.path), dict(parse_qsl(url.query))
        fault = site.faults.pop(0) if site.faults and site.faulty in path else None
        if isinstance(fault, int):
            fault = Answer(fault, {"Retry-After": int(fault == 429)})
        status, headers, body = fault if isinstance(fault, Answer) else self.answer(path, query)
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        if fault and fault[0] in ("drop", "close", "stall"):
            body, self.close_connection = body[: fault[1]], True
            if fault[0] == "close":
                site.__exit__()
        site.log.append(Request(path, query, dict(self.headers), len(body)))
        self.end_headers()
        self.wfile.write(body)
        if fault and fault[0] == "stall":
            self.rfile.read(1)

    def answer(self, path, query):
        site, file = self.server, self.server.folder / path.lstrip("/")
        if path in site.routes:
            return 200, {}, site.routes[path](query).encode()
        if not file.is_file():
            return 404, {}, b""
        body = file.read_bytes()
        headers = {"ETag": f'"{hashlib.md5(body).hexdigest()}"'}
        if self.headers["If-None-Match"] == headers["ETag"]:
            return 304, headers, b""
        if not (site.takes_ranges and (wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or ""))):
            return 200, headers, body
        start, last = int(wanted[1]), min(int(wanted[2] or len(body)), len(body) - 1)
        if start >= len(body):
            return 416, {"Content-Range": f"bytes */{len(body)}"}, b""
        return 206, headers | {"Content-Range": f"bytes {start}-{last}/{len(body)}"}, body[start : last + 1]

    def log_message(self, *_):
        pass
