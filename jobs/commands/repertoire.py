"""`tabiya repertoire`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from etl.model.filter import Filter
from jobs.commands import options
from jobs.commands.help import Section, command
from scoring.settings import Engines, Method, PgnStyle, Plan

if TYPE_CHECKING:
    import chess

    from scoring.library import Library


@command(
    examples={
        "Build an answer to 1. e4 for club level": (
            'tabiya repertoire --side black --moves "1. e4" --ratings 1600 -o e4.pgn'
        ),
        "Build 40 lines for White, to import into Chessable": (
            "tabiya repertoire --side white --lines 40 --pgn-style lines -o white.pgn"
        ),
        "Answer every reply to 1. d4 that you meet once in 100 games, without gambits": (
            'tabiya repertoire --side black --moves "1. d4" --cover 100 --no-gambits'
        ),
        "Start from what you already play, and keep it to drill": (
            "tabiya repertoire --side white --from-games MyName --save White"
        ),
        "Add ten lines to a repertoire of your own": (
            "tabiya repertoire --side black --fill-gaps my.pgn --lines 10 -o more.pgn"
        ),
    }
)
@options.config
@options.side
@options.position_if_given
@options.filter
@options.outputs(options.REPERTOIRE_FORMATS)
@options.pgn_style
@click.option("--save", "name", metavar="NAME", help="Keep it in your library under this name, to edit and to drill.")
@click.option(
    "--from-games",
    metavar="NAME",
    multiple=True,
    help="Keep the moves that this player already plays, where they are sound. Repeat it for several accounts.",
)
@click.option(
    "--games-pgn",
    metavar="PGN",
    type=options.FILE,
    help="Take that player's games from this file, and not from the indexed and reviewed ones.",
)
@options.settings(
    Section.LINES,
    "plan",
    Plan,
    strategy="Choose how your moves are picked. optimal seeks the best score for the whole repertoire, and blend "
    "weighs eval, results and complexity for each move. The others take the best eval, the most games or the best "
    "results.  [default: optimal, or blend with --weighting published]",
    **options.PLAN,
)
@click.option(
    "--pin", metavar="PGN", type=options.FILE, help="Play your moves from this file, and choose only the rest."
)
@click.option(
    "--fill-gaps",
    metavar="PGN",
    type=options.FILE,
    help="Keep this repertoire, and add lines where they gain most. --lines says how many.",
)
@options.holdout(0.0, "Build without this share of the games, to keep them for `tabiya backtest`.")
@click.option(
    "--opponent",
    metavar="NAME",
    multiple=True,
    help="Prepare against this player. Repeat it for one person's several accounts.",
)
@options.opponent_pgn
@options.method
@options.engine
@options.openings
@options.library
@options.common
def repertoire(
    side: bool,
    board: chess.Board | None,
    keep: Filter,
    outputs: tuple[Path, ...],
    pgn_style: PgnStyle,
    name: str | None,
    from_games: tuple[str, ...],
    games_pgn: Path | None,
    plan: Plan,
    pin: Path | None,
    fill_gaps: Path | None,
    holdout: float,
    opponent: tuple[str, ...],
    opponent_pgn: Path | None,
    method: Method,
    engines: Engines,
    openings: tuple[Path, ...],
    library: Library,
    root: Path,
    as_json: bool,
) -> None:
    """Build a repertoire that scores against the people you play.

    It picks your moves, and prepares an answer to the replies that you are likeliest to meet. Use --ratings and
    --speeds to say who your opponents are, and --save or -o to keep it. The first build takes about a minute.
    """
    from explorer_local import Explorer
    from jobs.terminal.bar import bar
    from jobs.terminal.views.repertoire import show_repertoire
    from scoring.library.adding import check_savable, save_repertoire
    from scoring.output.files import check_output
    from scoring.repertoire import build_repertoire, save
    from scoring.repertoire.export import EXTENSIONS

    options.check_budget(plan)
    inputs = [given for given in (pin, fill_gaps, opponent_pgn, games_pgn) if given]
    for path in outputs:
        check_output(path, EXTENSIONS, inputs, root)
    if name is not None:
        check_savable(holdout)
        library.check_free(name)
    with bar() as progress:
        built = build_repertoire(
            explorer := Explorer(root, openings),
            side,
            board,
            keep,
            plan=plan,
            method=method,
            engines=engines,
            pins=pin,
            fill_gaps=fill_gaps,
            holdout=holdout,
            opponent=opponent,
            opponent_pgn=opponent_pgn,
            from_games=from_games,
            games_pgn=games_pgn,
            progress=progress,
        )
        for path in outputs:
            save(built, path, pgn_style, progress=progress)
        if name is not None:
            name = save_repertoire(library, name, built, explorer).name
    show_repertoire(built, outputs, name, as_json)
