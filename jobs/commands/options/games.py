"""The options that say which games a command takes, and from which position."""

import re
from typing import TYPE_CHECKING

import click

from etl.model.bins import RATING_BINS, SPEEDS, rating_spans
from etl.model.filter import Filter, is_widened
from etl.model.rules import CLOCK_UNITS
from jobs.commands.help import Decorator, Section
from jobs.commands.options.grouping import parsed
from jobs.commands.options.values import COLORS, FILE, Share

if TYPE_CHECKING:
    import chess


def _board(fen: str | None, moves: str | None) -> chess.Board:
    from explorer_local.notation.position import parse_position

    return parse_position(fen, moves)


def _board_if_given(fen: str | None, moves: str | None) -> chess.Board | None:
    return None if fen is None and moves is None else _board(fen, moves)


def _filter(speeds: tuple[str, ...], ratings: tuple[str, ...], since: str | None, until: str | None) -> Filter:
    keep = Filter(",".join(speeds) if speeds else None, ",".join(ratings) if ratings else None, since, until)
    if keep.ratings and is_widened(",".join(ratings)):
        from jobs.terminal.console import warn

        warn(f"Games are binned by rating, so these ratings stand for {rating_spans(keep.ratings)}.")
    return keep


def _base_url(url: str | None) -> str | None:
    if url and not re.match(r"https?://[^/\s?#]+[^\s?#]*$", url, re.IGNORECASE):
        raise click.BadParameter(f"{url!r} is not an address like https://example.org/mirror.", param_hint="--base-url")
    return url and url.rstrip("/")


_POSITION = {
    "moves": Section.POSITION.option(
        "--moves", metavar="MOVES", help='Start after these moves, written like "1. e4 e5" or like "e2e4 e7e5".'
    ),
    "fen": Section.POSITION.option(
        "--fen", metavar="FEN", help="Start from this position. Any --moves are played from it."
    ),
}
position = parsed("board", _board, **_POSITION)
position_if_given = parsed("board", _board_if_given, **_POSITION)
"""The board is None without either option, so that a repertoire's file can say where it starts."""

filter = parsed(
    "keep",
    _filter,
    speeds=Section.FILTER.option(
        "--speeds",
        metavar="LIST",
        multiple=True,
        help=f"Take only games of these speeds, like blitz,rapid. The speeds are {', '.join(SPEEDS)}.",
    ),
    ratings=Section.FILTER.option(
        "--ratings",
        metavar="LIST",
        multiple=True,
        help="Take only games whose mean rating is in these bins, like 1600,1800 or 2000+. "
        f"The bins start at {', '.join(map(str, RATING_BINS))}.",
    ),
    since=Section.FILTER.option("--since", metavar="YYYY-MM", help="Take only games of this month or later."),
    until=Section.FILTER.option("--until", metavar="YYYY-MM", help="Take only games of this month or earlier."),
)
side = parsed(
    "side",
    lambda side: side == "white",
    side=click.option("--side", type=COLORS, required=True, help="Say which colour you play."),
)
color = parsed(
    "color",
    lambda color: None if color is None else color == "white",
    color=click.option("--color", type=COLORS, help="Take only the games in which the player had this colour."),
)
clock_unit = click.option(
    "--clock-unit",
    type=click.Choice(list(CLOCK_UNITS), case_sensitive=False),
    help="Read a time control like 90+30 in this unit, where nothing in the game tells.  "
    "[default: such a game has no speed]",
)
opponent_pgn = click.option(
    "--opponent-pgn",
    metavar="PGN",
    type=FILE,
    help="Take the opponent's games from this file, and not from the dataset.",
)
base_url = parsed(
    "base",
    _base_url,
    url=click.option("--base-url", "url", metavar="URL", help="Fetch from this mirror in place of the usual site."),
)


def player(*, required: bool) -> Decorator:
    text = "Take only this player's games. Repeat it for one person's several accounts."
    return click.option("--player", "names", metavar="NAME", multiple=True, required=required, help=text)


def holdout(default: float | None, text: str) -> Decorator:
    return click.option("--holdout", type=Share(may_be_all=False), default=default, help=text)
