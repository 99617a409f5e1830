"""`tabiya search`, `plans` and `game`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from etl.model.filter import Filter
from jobs.commands import options
from jobs.commands.help import Section, command
from jobs.commands.options.values import WORKERS
from scoring.output.files import check_output, write_whole

if TYPE_CHECKING:
    import chess

CARLSBAD = "8/pp3ppp/2p5/3p4/3P4/4P3/PP3PPP/8"
LISTED = 20

_pawns = Section.POSITION.option(
    "--pawns",
    metavar="BOARD",
    help="Look for exactly these pawns, wherever the pieces stand. BOARD is the first field of a FEN.",
)
_workers = Section.RESOURCES.option(
    "--workers", type=WORKERS, help="Search in this many threads.  [default: one for each core]"
)


@command(
    examples={
        "Find the ending of rook and pawn against rook": "tabiya search --material KRPKR --either-color",
        "Save the games with the Carlsbad structure": f"tabiya search --pawns {CARLSBAD} -o found.pgn",
        "List your latest games with Black in the Sicilian": (
            'tabiya search --moves "1. e4 c5" --player MyName --color black --latest'
        ),
    }
)
@options.position_if_given
@Section.POSITION.option(
    "--pieces", metavar="BOARD", help="Look for these pieces on these squares, whatever else stands on the board."
)
@_pawns
@Section.POSITION.option("--material", metavar="MEN", help="Look for exactly this material, White's first, like KRPKR.")
@Section.POSITION.option("--either-color", is_flag=True, help="Also look for the same with the colours swapped.")
@options.player(required=False)
@options.color
@click.option("--opponent", metavar="NAME", multiple=True, help="Take only the games against this player.")
@click.option("--result", metavar="RESULT", help="Take only the games that ended 1-0, 0-1 or 1/2-1/2.")
@click.option("--eco", metavar="CODES", help="Take only the games with this ECO code, or in a range like B90-B99.")
@options.filter
@Section.OUTPUT.option(
    "--limit",
    type=options.WholeNumber(0),
    help=f"List this many games, and save no others.  [default: list {LISTED}, and save all]",
)
@Section.OUTPUT.option("--latest", is_flag=True, help="List the latest games, and not the highest rated.")
@options.outputs(".pgn, .parquet or .csv")
@_workers
@options.common
def search(
    board: chess.Board | None,
    pieces: str | None,
    pawns: str | None,
    material: str | None,
    either_color: bool,
    names: tuple[str, ...],
    color: bool | None,
    opponent: tuple[str, ...],
    result: str | None,
    eco: str | None,
    keep: Filter,
    limit: int | None,
    latest: bool,
    outputs: tuple[Path, ...],
    workers: int | None,
    root: Path,
    as_json: bool,
) -> None:
    """Find games by a position, a pattern, material or a player.

    A game matches if one of its positions meets all that you ask of the board, at any move. You see the results of all
    matches, and then the highest rated. `tabiya game` opens one by its number.
    """
    from explorer_local import Explorer
    from jobs.terminal.bar import bar
    from jobs.terminal.views.search import show_found

    for path in outputs:
        check_output(path, (".pgn", ".parquet", ".csv"), dataset=root)
    with bar() as progress:
        found = Explorer(root).search(
            board,
            keep,
            pieces=pieces,
            pawns=pawns,
            material=material,
            either_color=either_color,
            player=names or None,
            color=color,
            opponent=opponent or None,
            result=result,
            eco=eco,
            limit=LISTED if limit is None else limit,
            latest=latest,
            workers=workers,
            progress=progress,
        )
        for path in outputs:
            from scoring.output.games import save_games

            save_games(found, path, listed_only=limit is not None, progress=progress)
    show_found(found, latest, outputs, len(found.matches) if limit is not None else found.games, as_json)


@command(
    examples={
        "See the plans in the Carlsbad structure": f"tabiya plans --pawns {CARLSBAD}",
        "See what stronger players do in the Advance French": (
            'tabiya plans --moves "1. e4 e6 2. d4 d5 3. e5" --ratings 1800+'
        ),
    }
)
@options.position_if_given
@_pawns
@options.filter
@_workers
@options.openings
@options.common
def plans(
    board: chess.Board | None,
    pawns: str | None,
    keep: Filter,
    workers: int | None,
    openings: tuple[Path, ...],
    root: Path,
    as_json: bool,
) -> None:
    """Show the breaks and manoeuvres that follow a position.

    It may also be a pawn structure. For each side you see what it plays in the next ten moves, how often, and how
    that scores once ratings are allowed for. Model games show the main plans.
    """
    from explorer_local import Explorer
    from explorer_local.search.pattern import Pattern
    from jobs.terminal.bar import bar
    from jobs.terminal.views.search import show_plans
    from scoring.plans import find_plans

    explorer = Explorer(root, openings)
    with bar() as progress:
        found = find_plans(explorer, board, keep, pawns=pawns, workers=workers, progress=progress)
    opening = explorer.openings.on_the_way(board) if board else None
    show_plans(found, Pattern.of(board, pawns=pawns), opening, keep, as_json)


@command(
    examples={
        "Show a game that a search has listed": "tabiya game 1234",
        "Show it with the board after 40 plies, and save it": "tabiya game 1234 --ply 40 -o model.pgn",
    }
)
@click.argument("name", metavar="GAME")
@click.option("--ply", type=options.WholeNumber(0), help="Show the board after this many plies.  [default: the last]")
@options.outputs(".pgn")
@options.common
def game(name: str, ply: int | None, outputs: tuple[Path, ...], root: Path, as_json: bool) -> None:
    """Show a stored game with all its moves.

    GAME is its number, as `tabiya search` and `tabiya explore` list it, or its id or address on Lichess or Chess.com.
    """
    from etl.dataset.dataset import Dataset
    from explorer_local.tables.whole_games import number_of, stored_pgn
    from jobs.terminal.views.search import show_game

    for path in outputs:
        check_output(path, [".pgn"], dataset=root)
    dataset = Dataset(root)
    pgn = stored_pgn(dataset, number := number_of(dataset, name))
    for path in outputs:
        write_whole(path, pgn.encode())
    show_game(dataset, number, pgn, ply, outputs, as_json)
