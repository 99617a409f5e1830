"""The options for where a command reads and what it writes."""

from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from jobs.commands.help import Decorator, Section
from jobs.commands.options.grouping import parsed, together
from jobs.commands.options.values import FILE, Location
from scoring.settings import PgnStyle

if TYPE_CHECKING:
    from scoring.library import Library

common = together(
    Section.GENERAL.option(
        "--dataset",
        "root",
        metavar="DIR",
        type=Location(),
        envvar="TABIYA_DATASET",
        default="data/dataset",
        help="Use the dataset in this folder, or at this URL.  [default: $TABIYA_DATASET, else data/dataset]",
    ),
    Section.OUTPUT.option("--json", "as_json", is_flag=True, help="Print the result as JSON, for programs."),
)


def _library(folder: Path | None) -> Library:
    from scoring.library.store import Library

    return Library(folder)


library = parsed(
    "library",
    _library,
    folder=Section.GENERAL.option(
        "--library",
        "folder",
        metavar="DIR",
        type=FILE,
        help="Use the library of repertoires in this folder.  [default: $TABIYA_LIBRARY, else your data folder]",
    ),
)
openings = Section.GENERAL.option(
    "--openings",
    metavar="PATH",
    multiple=True,
    type=FILE,
    envvar="TABIYA_OPENINGS",
    help="Take the names of openings from this TSV file, or from a folder of them. You may repeat it.",
)


pgn_style = Section.OUTPUT.option(
    "--pgn-style",
    type=click.Choice(get_args(PgnStyle), case_sensitive=False),
    default="tree",
    show_default=True,
    help="Write the PGN as one game with variations (tree), as a game for each line (lines, for Chessable), "
    "or as chapters (study, for Lichess).",
)
REPERTOIRE_FORMATS = ".pgn, .html (a report), .apkg (an Anki deck), .bin (a Polyglot book) or .json"


def outputs(formats: str, *, required: bool = False) -> Decorator:
    text = f"Save to this file, whose ending picks the format: {formats}. You may repeat it."
    return Section.OUTPUT.option(
        "-o", "--output", "outputs", metavar="FILE", type=FILE, multiple=True, required=required, help=text
    )
