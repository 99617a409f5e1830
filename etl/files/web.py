"""HTTP requests that wait out an outage or a busy server, and carry on where a dropped connection left off."""

import io
import logging
import os
import re
import time
from collections.abc import Buffer, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.auth import AuthBase

from etl.model.errors import InputError, MissingError, NetworkError
from etl.model.limits import read_bounded

USER_AGENT = f"tabiya/{version('tabiya')}"
CONNECT_SECONDS, READ_SECONDS = 10, 30
BACK_OFF_SECONDS = 0.5
"""The pauses between attempts start from this, and double."""
MAX_BACK_OFF_STEPS = 30
RETRIES = 13
"""Their pauses add up to two minutes."""
FIRST_RETRIES = 4
"""A server that has never answered gets only so many, since its address may be mistyped. They take seven seconds."""
DROP_STEPS = (0, 2, 8, 32, 128)
"""The pauses between answers that break off with nothing new, in steps of the back-off."""
MAX_PAUSE_SECONDS = 3600
BUSY = (408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524)
"""Those from 520 on are how Cloudflare reports an outage behind it."""
LICHESS, LICHESS_PAUSE_SECONDS = ("https://lichess.org/", "https://database.lichess.org/"), 60
BLOCK_BYTES = 1 << 20
HUGGING_FACE = "https://huggingface.co"
TOKEN = re.compile(r"[!-~]+")
"""A token with any other character is rejected here, because the error of requests would quote it."""
WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<[!?a-z]", re.IGNORECASE)
DROPPED = (urllib3.exceptions.HTTPError, requests.ConnectionError, requests.exceptions.ChunkedEncodingError)

_servers_that_answered: set[str] = set()


class UnauthorizedError(NetworkError):
    """A server answered 401, as Lichess does to a token that it does not know."""


class ForbiddenError(NetworkError):
    """A server answered 403, as S3 does for a file that it does not have."""


class GoneError(MissingError):
    """A server answered 410, which says that it will never have the file."""


@dataclass(frozen=True)
class BearerAuth(AuthBase):
    """Sends `token`, or without one no credentials. Either way, ~/.netrc is not consulted."""

    token: str | None = field(repr=False)

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self.token:
            request.headers["Authorization"] = f"Bearer {self.token}"
        return request


class _Session(requests.Session):
    def rebuild_auth(self, prepared_request: requests.PreparedRequest, response: requests.Response) -> None:
        """Keep credentials across a redirect within their host. requests would also add an entry of ~/.netrc."""
        if self.should_strip_auth(response.request.url, prepared_request.url):  # type: ignore[no-untyped-call]
            prepared_request.headers.pop("Authorization", None)


def _get_hugging_face_auth(url: str) -> BearerAuth | None:
    """Return `$HF_TOKEN` if `url` is on Hugging Face, or on the mirror in `$HF_ENDPOINT`."""
    token, endpoint = os.environ.get("HF_TOKEN", "").strip(), os.environ.get("HF_ENDPOINT") or HUGGING_FACE
    if not token or urlsplit(url.lower())[:2] not in (
        urlsplit(origin.lower())[:2] for origin in (HUGGING_FACE, endpoint)
    ):
        return None
    if not TOKEN.fullmatch(token):
        raise InputError("$HF_TOKEN contains a space or a character that is not ASCII.")
    return BearerAuth(token)


class _Retry(urllib3.Retry):
    """Says why it waits, and waits at least as long as the server asks."""

    unstated_pause = 0

    def sleep(self, response: urllib3.BaseHTTPResponse | None = None) -> None:
        if response is None:
            _wait("The server does not answer.", self.get_backoff_time())
            return
        asked = self.get_retry_after(response) or 0
        if asked > MAX_PAUSE_SECONDS:
            raise NetworkError(
                f"The server is busy, and asks for a pause of {asked / 60:,.0f} minutes. Try again then."
            )
        _wait(f"The server answered {response.status}.", max(asked, self.get_backoff_time()))

    def get_retry_after(self, response: urllib3.BaseHTTPResponse) -> float | None:
        with suppress(urllib3.exceptions.InvalidHeader):
            if seconds := super().get_retry_after(response):
                return seconds
        if response.status != requests.codes.too_many_requests:
            return None
        return _seconds_to_reset(response.headers.get("RateLimit", "")) or self.unstated_pause


class _LichessRetry(_Retry):
    """Lichess asks for a minute's pause after a 429, in its manual and not in a header."""

    unstated_pause = LICHESS_PAUSE_SECONDS


def _seconds_to_reset(header: str) -> int:
    """Reads `"resolvers";r=0;t=40`, which has the requests that remain of a quota and the seconds until its reset."""
    quotas = [dict(re.findall(r";\s*([rt])=(\d{1,9})", quota)) for quota in header.split(",")]
    return max((int(quota.get("t", 0)) for quota in quotas if not int(quota.get("r", 0))), default=0)


@cache
def _session(connection_retries: int, back_off: float) -> requests.Session:
    session = _Session()
    session.headers["User-Agent"] = USER_AGENT
    for prefix, kind in ({"http://": _Retry, "https://": _Retry} | dict.fromkeys(LICHESS, _LichessRetry)).items():
        retry = kind(
            RETRIES,
            connect=connection_retries,
            read=connection_retries,
            other=connection_retries,
            backoff_factor=back_off,
            backoff_max=back_off * MAX_BACK_OFF_STEPS,
            status_forcelist=BUSY,
            raise_on_status=False,
        )
        session.mount(prefix, HTTPAdapter(max_retries=retry))
    return session


def get(
    url: str, headers: Mapping[str, str] = {}, query: Mapping[str, str] = {}, auth: BearerAuth | None = None
) -> requests.Response:
    """Sends a request, and raises an error if it keeps failing. The response's body is yet to be read."""
    try:
        server = urlsplit(url).netloc
        session = _session(RETRIES if server in _servers_that_answered else FIRST_RETRIES, BACK_OFF_SECONDS)
        response = session.get(
            url,
            params=query,
            headers=headers,
            auth=auth or _get_hugging_face_auth(url),
            stream=True,
            timeout=(CONNECT_SECONDS, READ_SECONDS),
        )
    except (requests.RequestException, ValueError) as error:
        raise NetworkError(f"Cannot reach {url}: {_first_cause(error)}. Check the address and the network.") from None
    _servers_that_answered.add(server)
    if not response.ok and response.status_code != requests.codes.range_not_satisfiable:
        response.close()
        kinds = {401: UnauthorizedError, 403: ForbiddenError, 404: MissingError, 410: GoneError}
        kind = kinds.get(response.status_code, NetworkError)
        raise kind(f"{url} answered {response.status_code} {response.reason}.")
    return response


def _first_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return getattr(error, "strerror", None) or str(error)


def _wait(trouble: str, seconds: float) -> None:
    if seconds:
        logging.getLogger(__name__).warning("%s Waiting %.0f s to try again.", trouble, seconds)
        time.sleep(seconds)


class Drops:
    """Counts the connections that broke in a row, and waits longer after each."""

    def __init__(self, url: str) -> None:
        self._url, self.count = url, 0

    @contextmanager
    def retrying(self) -> Iterator[None]:
        """Swallows a broken connection, so that the caller's loop tries again, unless too many have broken."""
        try:
            yield
        except DROPPED:
            self.count += 1
            if self.count > len(DROP_STEPS):
                raise NetworkError(f"The connection to {self._url} keeps breaking. Try again later.") from None
            _wait(f"The connection to {self._url} broke.", BACK_OFF_SECONDS * DROP_STEPS[self.count - 1])


class Stream(io.RawIOBase):
    """A file's bytes from `start`, up to `stop` if that is given. With `size`, a file of another size is an error."""

    def __init__(self, url: str, start: int = 0, stop: int | None = None, *, size: int | None = None) -> None:
        self.url, self.position = url, start
        self.version: str | None = None
        self.size = size
        self.takes_ranges = True
        self._stop, self._drops = stop, Drops(url)
        self._response: requests.Response | None = None
        self._connect()

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self.position

    def readinto(self, buffer: Buffer) -> int:
        view = memoryview(buffer)[: None if self._stop is None else self._stop - self.position]
        while view and (self.size is None or self.position < self.size):
            with self._drops.retrying():
                data = self._next_bytes(len(view))
                view[: len(data)] = data
                self.position, self._drops.count = self.position + len(data), 0
                return len(data)
            self._connect()
        return 0

    def close(self) -> None:
        if self._response is not None:
            self._response.close()
        super().close()

    def _next_bytes(self, most: int) -> bytes:
        assert self._response is not None
        while self._to_skip and (skipped := self._response.raw.read1(min(self._to_skip, BLOCK_BYTES))):
            self._to_skip -= len(skipped)
        data = bytes(self._response.raw.read1(most))
        if not data and self.size is not None:  # An answer that states no length can end early without an error.
            raise requests.ConnectionError
        return data

    def _connect(self) -> None:
        headers = {"Accept-Encoding": "identity"}
        if self.position or self._stop:
            headers["Range"] = f"bytes={self.position}-{self._stop - 1 if self._stop else ''}"
        if self._response is not None:
            self._response.close()
        response = self._response = get(self.url, headers)
        self.takes_ranges = response.status_code != requests.codes.ok
        self._to_skip: int = 0 if self.takes_ranges else self.position
        now = response.headers.get("ETag") or response.headers.get("Last-Modified")
        stated = response.headers.get("Content-Range" if self.takes_ranges else "Content-Length", "").rpartition("/")[2]
        size = int(stated) if stated.isdecimal() else None
        if size is None and not response.ok:
            size = self.position  # The range was refused, so it starts at the end.
        if _differ(self.version, now) or _differ(self.size, size):
            raise NetworkError(f"{self.url} changed while it was being read. Run the command again.")
        self.version, self.size = now or self.version, self.size if size is None else size


def _differ(before: object, now: object) -> bool:
    return None not in (before, now) and before != now


def read(url: str, limit: int) -> bytes:
    """Reads the whole of a small file."""
    with io.BufferedReader(Stream(url)) as stream:
        data = read_bounded(stream, limit + 1)
    if len(data) > limit:
        raise NetworkError(f"{url} is past the limit of {limit >> 20} MB.")
    return data


def check_not_a_page(url: str, start: bytes) -> None:
    """Refuses what a hotel's network or a server under repair sends in place of any file."""
    if not start or WEB_PAGE.match(start):
        raise NetworkError(f"{url} answered with {'a web page' if start else 'nothing'} in place of the file.")
