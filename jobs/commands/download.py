"""`tabiya download`."""

from pathlib import Path

import click

from jobs.commands import options
from jobs.commands.help import Section, command

FOLDER = Path("data/downloads")


@command(
    examples={
        "Fetch Lichess's smallest month of games (18 MB)": "tabiya download 2013-01",
        "Fetch your own games from Chess.com": "tabiya download player MyName --site chesscom",
        "Fetch the names of all openings": "tabiya download openings",
    }
)
@click.argument("what", metavar="MONTH... | evals | openings | player NAME", nargs=-1, required=True)
@click.option(
    "--site",
    type=click.Choice(["lichess", "chesscom"], case_sensitive=False),
    default="lichess",
    show_default=True,
    help="Fetch the player's games from this site.",
)
@click.option(
    "--token",
    metavar="TOKEN",
    envvar="LICHESS_TOKEN",
    help="Send this personal token to Lichess, which then gives a player's games faster.  [default: $LICHESS_TOKEN]",
)
@Section.OUTPUT.option(
    "--to",
    "folder",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help=f"Save the files in this folder.  [default: {FOLDER}; for openings, the dataset's]",
)
@options.base_url
@options.common
def download(
    what: tuple[str, ...],
    site: str,
    token: str | None,
    folder: Path | None,
    base: str | None,
    root: Path,
    as_json: bool,
) -> None:
    """Fetch games, engine evals or the names of openings.

    \b
    MONTH        Lichess's rated games of a month: about 30 GB nowadays.
                 Write 2025-01, a year, or a range like 2024-07..2024-12.
    evals        Lichess's file of engine evals, for `tabiya evals import`.
    openings     The names of all openings, which every command then uses.
    player NAME  One player's games, for `tabiya review`.

    The same command again fetches only what is missing.
    """
    from etl.dataset.location import OPENINGS
    from etl.download import database, player
    from jobs.terminal.bar import bar
    from jobs.terminal.views.outcome import show_downloads

    if site != "lichess" and what[0].lower() != "player":
        raise click.UsageError("--site applies only to `download player`.")
    with bar() as progress:
        match what[0].lower(), *what[1:]:
            case ["evals"]:
                files = database.download_evals(folder or FOLDER, base, progress)
            case ["openings"]:
                files = database.download_openings(folder or root / OPENINGS, base, progress)
            case ["player", name]:
                files = player.download_player(name, site, folder or FOLDER, base, progress, token)
            case ["evals" | "openings" | "player", *_]:
                raise click.UsageError("Give months, or `evals`, or `openings`, or `player` and one name.")
            case _:
                files = database.download_months(database.months_of(what), folder or FOLDER, base, progress)
        show_downloads(files, as_json)
