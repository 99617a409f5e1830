"""One player's games from Lichess or Chess.com, fetched with one request at a time, as both sites ask."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec
import requests

from etl.download.collection import ALL_TIME, Collection, Game, collecting, games_in
from etl.download.file import Downloaded
from etl.files import web
from etl.model.errors import InputError, MissingError, NetworkError
from etl.model.notice import Remedy
from etl.model.progress import Progress
from etl.model.words import count
from etl.sources.chesscom import game_pgn

SITES = {"lichess": "https://lichess.org", "chesscom": "https://api.chess.com"}
LICHESS_QUERY = {"sort": "dateAsc", "clocks": "true", "evals": "true", "opening": "true", "ongoing": "true"}
LICHESS_EPOCH = datetime.fromtimestamp(1356998401, UTC)
"""Lichess's API takes no earlier `since`."""
GAME_BYTES = 2048
"""This much is read at a time, since Lichess sends only 20 to 60 games a second."""
CONTACT = "TABIYA_CONTACT"
CRAWLER = re.compile(
    r"curl|wget|okhttp|axios|undici|aiohttp|python-\w+|headlesschrome|whatsapp|\w+bot\b", re.IGNORECASE
)
"""Lichess hides a player's games from a `User-Agent` with one of these, unless the request has a token."""
PRIVATE_WAY = re.compile(r"https .*|http (localhost|127(\.\d+){3}|::1)")
"""A token goes only to such a scheme and host, so that nobody on the network can read it."""


class Archives(msgspec.Struct):
    archives: list[str]


class Month(msgspec.Struct):
    games: list[dict[str, Any]]


def download_player(
    name: str, site: str, folder: Path, base: str | None, progress: Progress, token: str | None = None
) -> Iterator[Downloaded]:
    """Adds the player's new games to their file. A `token` of Lichess's makes that site send them faster."""
    if not re.fullmatch(r"[\w-]{1,50}", name := name.strip().lower(), re.ASCII):
        raise InputError(f"{name!r} is not a user name. Those have only letters, digits, - and _.")
    base = base or SITES[site]
    auth = web.BearerAuth(_check_token(token, base, progress) if site == "lichess" else None)
    with collecting(folder / f"{site}-{name}.pgn", progress) as collection:
        progress.stage(f"Games of {name}", None)
        try:
            if site == "lichess":
                _from_lichess(f"{base}/api/games/user/{name}", auth, collection)
            else:
                _from_chesscom(f"{base}/pub/player/{name}/games", collection, progress)
        except MissingError as error:
            if site == "lichess" and not auth.token and (client := CRAWLER.search(os.environ.get(CONTACT, ""))):
                raise InputError(
                    f"${CONTACT} contains {client[0]!r}, so Lichess takes the request for a crawler's and answers 404. "
                    "Change the contact, or use a token."
                ) from None
            raise InputError(f"{site} has no player {name}, or no longer has: {error}", Remedy.TRY_OTHER_SITE) from None
        except (web.UnauthorizedError, web.ForbiddenError) as error:
            if auth.token:
                raise NetworkError(error.notice, "The token may have expired.", Remedy.CHECK_TOKEN) from None
            if site == "chesscom" and not _contact():
                raise NetworkError(error.notice, "Chess.com wants a contact.", Remedy.GIVE_CONTACT) from None
            raise
    if not collection.path.exists() and site == "chesscom" and collection.pending:
        raise NetworkError(f"{site} lists games of {name}, but gives none. Try again later.")
    if not collection.path.exists():
        raise InputError(f"{name} has no finished games on {site}.")
    yield Downloaded(collection.path, collection.added_bytes, collection.added)


def _contact() -> dict[str, str]:
    """Gives the header by which a site can reach the user before it blocks them."""
    contact = re.sub(r"[^ -~]", "", os.environ.get(CONTACT, "")).strip()
    return {"User-Agent": f"{web.USER_AGENT} (contact: {contact})"} if contact else {}


def _check_token(token: str | None, base: str, progress: Progress) -> str | None:
    """Return the token if it may be sent to `base`."""
    if not (token := (token or "").strip()):
        return None
    if not web.TOKEN.fullmatch(token):
        raise InputError("The token has a space or a strange character in it.", Remedy.CHECK_TOKEN)
    address = urlsplit(base)
    if not PRIVATE_WAY.fullmatch(f"{address.scheme} {address.hostname}"):
        progress.warn(f"The token is not sent, since {base} does not use HTTPS.")
        return None
    return token


def _from_lichess(url: str, auth: web.BearerAuth, collection: Collection) -> None:
    """Games come in the order of their start, so the next download goes back to the oldest that is still in play."""
    headers = {"Accept": "application/x-chess-pgn", **_contact()}
    since = collection.latest and min([collection.latest, *collection.pending])
    drops, is_waiting = web.Drops(url), False
    while True:
        query = LICHESS_QUERY | ({"since": f"{max(since, LICHESS_EPOCH).timestamp() * 1000:.0f}"} if since else {})
        with drops.retrying(), web.get(url, headers, query, auth) as response:
            for game in _exported(url, response):
                collection.add(game)
                if game.start and _is_in_play(game) and not is_waiting:
                    collection.set_pending([game.start])
                    is_waiting = True
                if game.start and (not since or game.start > since):
                    since, drops.count = game.start, 0
            break
    if not is_waiting:
        collection.set_pending([])


def _exported(url: str, response: requests.Response) -> Iterator[Game]:
    """Yields an export's whole games. One that ends within a game counts as a broken connection."""
    blocks = response.iter_content(GAME_BYTES)
    start, game = next((block for block in blocks if block.strip()), b""), None
    for game in games_in(url, chain([start], blocks)):
        if game.result:
            yield game
    if game and not game.result:
        raise requests.ConnectionError
    if start and not game:
        raise NetworkError(f"{url} is not an answer of Lichess's API: it holds no PGN.")


def _is_in_play(game: Game) -> bool:
    """An aborted game has no result either, and never will. Its `Termination` is `Abandoned`."""
    return game.result == "*" and game.termination in ("", "unterminated")


def _from_chesscom(url: str, collection: Collection, progress: Progress) -> None:
    """A month is pending until all its games are saved. The server's second failure in a row ends the work."""
    months = _months_to_fetch(_answer(f"{url}/archives", Archives).archives, collection)
    months = [month for month in months if f"{month:%Y-%m}" not in collection.gone_months]
    collection.set_pending(months)
    failures, has_just_failed = [], False
    for month in months:
        try:
            entries = _answer(address := f"{url}/{month:%Y/%m}", Month).games
        except web.GoneError:
            progress.warn(f"Chess.com no longer has the games of {month:%Y-%m}. They are not requested again.")
            collection.add_gone_month(f"{month:%Y-%m}")
            entries = []
        except MissingError as error:
            progress.warn(f"The games of {month:%Y-%m} are left for the next download: {error}")
            continue
        except NetworkError as error:
            failures.append(error)
            if has_just_failed:
                break
            has_just_failed = True
            continue
        for pgn in filter(None, map(game_pgn, entries)):
            for game in games_in(address, [pgn.encode()]):
                collection.add(game)
        collection.set_pending(set(collection.pending) - {month})
        has_just_failed = False
    if failures:
        saved, left = count(collection.added, "new game"), count(len(collection.pending), "month")
        raise NetworkError(failures[0].notice, f"Saved {saved}, and left {left} for the next download.")


def _months_to_fetch(archives: list[str], collection: Collection) -> list[datetime]:
    """A game is filed under the month in which it ended, which is none before that in which the latest began."""
    listed = re.findall(r"/([12]\d{3})/(0[1-9]|1[0-2])/?$", "\n".join(archives), re.MULTILINE)
    months = {datetime(int(year), int(month), 1, tzinfo=UTC) for year, month in listed}
    if not collection.latest or ALL_TIME in collection.pending:
        return sorted(months)
    first = (collection.latest - timedelta(days=1)).date().replace(day=1)
    return sorted({*collection.pending, *(month for month in months if month.date() >= first)})


def _answer[T](url: str, shape: type[T]) -> T:
    drops = web.Drops(url)
    while True:
        with drops.retrying(), web.get(url, _contact(), auth=web.BearerAuth(None)) as response:
            try:
                return msgspec.json.decode(response.content, type=shape)
            except msgspec.DecodeError as error:
                raise NetworkError(f"{url} is not an answer of Chess.com's API: {error}.") from None
