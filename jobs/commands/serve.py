"""`tabiya serve`."""

from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from etl.model.errors import InputError
from jobs.commands import options
from jobs.commands.help import Section, command
from scoring.settings import Engines

if TYPE_CHECKING:
    from scoring.library import Library

DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def _origin(text: str) -> str:
    """Turns any address on a site into the origin that a browser sends for it."""
    try:
        url = urlsplit(text.strip().lower())
    except ValueError:
        url = urlsplit("")
    if url.scheme and url.netloc:
        return f"{url.scheme}://{url.netloc.removesuffix(DEFAULT_PORTS.get(url.scheme, ''))}"
    if text != "*":
        raise InputError(f"{text!r} is not an origin. Write it like https://example.org or http://localhost:3000.")
    return text


@command(
    examples={
        "Open the page in your browser": "tabiya serve --open",
        "Let a tool of your own read the API": "tabiya serve --port 9100 --allow-origin http://localhost:3000",
    }
)
@click.option("--open", "opens", is_flag=True, help="Open the page in the browser.")
@click.option(
    "--masters", metavar="DIR", type=options.Location(), help="Offer this second dataset as the masters' games."
)
@Section.NETWORK.option(
    "--host",
    metavar="ADDRESS",
    default="127.0.0.1",
    show_default=True,
    help="Listen on this address. With 0.0.0.0, everyone on your network can use the page.",
)
@Section.NETWORK.option(
    "--port",
    type=options.WholeNumber(0, 65535),
    default=9002,
    show_default=True,
    help="Listen on this port. 0 takes any free one.",
)
@Section.NETWORK.option(
    "--allow-origin",
    "origins",
    metavar="ORIGIN",
    multiple=True,
    help="Let this site's pages read from the server, or every site's with *. You may repeat it.",
)
@Section.NETWORK.option(
    "--allow-host", "names", metavar="NAME", multiple=True, help="Also answer under this host name. You may repeat it."
)
@options.engine
@options.openings
@options.library
@options.common
def serve(
    host: str,
    port: int,
    masters: Path | None,
    origins: tuple[str, ...],
    names: tuple[str, ...],
    opens: bool,
    engines: Engines,
    openings: tuple[Path, ...],
    library: Library,
    root: Path,
    as_json: bool,
) -> None:
    """Explore, build and drill on a board in your browser.

    The server also answers Lichess's explorer API, for other chess tools. Ctrl-C stops it.
    """
    from jobs.server.app import create_app
    from jobs.server.listening import listen, run, url_of
    from jobs.server.state import ServerState
    from jobs.terminal import console

    app = create_app(
        ServerState(root, masters, openings, engines, library), [host, *names], list(map(_origin, origins))
    )
    with listen(host, port) as listener:
        url = url_of(listener)
        if as_json:
            console.print_json({"url": url})
        else:
            console.say(f"The page is at {url}/ and Lichess's API at {url}/lichess. Ctrl-C stops it.")
        if opens:
            click.launch(url)
        run(app, listener)
