"""`tabiya explore`."""

from pathlib import Path
from typing import TYPE_CHECKING

from etl.model.filter import Filter
from jobs.commands import options
from jobs.commands.help import command

if TYPE_CHECKING:
    import chess


@command(
    examples={
        "See what club players do in the Sicilian": 'tabiya explore --moves "1. e4 c5" --ratings 1600,1800',
        "See how you have answered 1. e4": 'tabiya explore --moves "1. e4" --player MyName --color black',
    }
)
@options.position
@options.filter
@options.player(required=False)
@options.color
@options.openings
@options.common
def explore(
    board: chess.Board,
    keep: Filter,
    names: tuple[str, ...],
    color: bool | None,
    openings: tuple[Path, ...],
    root: Path,
    as_json: bool,
) -> None:
    """Show what was played from a position, and how it went.

    You see the board, the opening's name, each move with its results, and some example games. For one player's games,
    give both --player and --color.
    """
    from explorer_local import Explorer
    from jobs.terminal.console import warn
    from jobs.terminal.views.answer import print_answer, show_answer
    from scoring.engine.table import get_family_searches

    explorer = Explorer(root, openings)
    answer = explorer.explore(board, keep, player=names, color=color)
    for notice in explorer.check_players(names) if names and len(explorer.player_tree(names, bool(color))) else ():
        warn(notice)
    evals = get_family_searches(explorer.dataset, board, [played.move for played in answer.counts.moves])
    if as_json:
        print_answer(answer, evals)
    else:
        show_answer(answer, evals, keep, names, color)
