"""`tabiya dossier`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from etl.model.filter import Filter
from jobs.commands import options
from jobs.commands.help import command
from scoring.settings import Engines

if TYPE_CHECKING:
    from scoring.library import Library


@command(
    examples={
        "Prepare to play White against somebody in your dataset": (
            "tabiya dossier --opponent Rival --side white -o rival.html"
        ),
        "Take their games from a file": "tabiya dossier --opponent Rival --opponent-pgn rival.pgn --side black",
        "See where they meet your repertoire": "tabiya dossier --opponent Rival --side white --repertoire White",
    }
)
@click.option(
    "--opponent",
    metavar="NAME",
    multiple=True,
    required=True,
    help="Prepare against this player. Repeat it for one person's several accounts.",
)
@options.opponent_pgn
@options.side
@click.option(
    "--repertoire", metavar="NAME", help="Show where they meet this repertoire, which is in your library or a PGN."
)
@options.filter
@options.outputs(".html (one page to read or print), .pgn or .json")
@options.engine
@options.openings
@options.library
@options.common
def dossier(
    opponent: tuple[str, ...],
    opponent_pgn: Path | None,
    side: bool,
    repertoire: str | None,
    keep: Filter,
    outputs: tuple[Path, ...],
    engines: Engines,
    openings: tuple[Path, ...],
    library: Library,
    root: Path,
    as_json: bool,
) -> None:
    """Prepare for a game against one opponent.

    It shows where they score under their level or repeat an error, what they have played lately, and the few lines to
    look at before the game. Each claim comes with its games.
    """
    from explorer_local import Explorer
    from jobs.terminal.bar import bar
    from jobs.terminal.views.dossier import show_dossier
    from scoring.dossier import make_dossier, save_dossier
    from scoring.dossier.export import EXTENSIONS
    from scoring.output.files import check_output

    inputs = [Path(given) for given in (opponent_pgn, repertoire) if given]
    for path in outputs:
        check_output(path, EXTENSIONS, inputs, root)
    with bar() as progress:
        made = make_dossier(
            Explorer(root, openings),
            opponent,
            side,
            keep,
            opponent_pgn=opponent_pgn,
            repertoire=repertoire,
            library=library,
            engines=engines,
            progress=progress,
        )
    for path in outputs:
        save_dossier(made, path)
    show_dossier(made, outputs, as_json)
