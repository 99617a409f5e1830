"""`tabiya drill`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from jobs.commands import options
from jobs.commands.help import command
from scoring.settings import Engines

if TYPE_CHECKING:
    from scoring.library import Library


@command(
    examples={
        "Do today's cards": "tabiya drill Black",
        "Take 20 new cards a day from now on": "tabiya drill Black --new 20",
        "Only see what is due": "tabiya drill Black --json",
    }
)
@click.argument("name")
@click.option(
    "--new",
    "daily",
    type=options.WholeNumber(0),
    help="Take this many new cards a day, from now on.  [default: as before, at first 10]",
)
@click.option("--practice", is_flag=True, help="Play whole lines at random, whether or not anything is due.")
@options.engine
@options.library
@options.common
def drill(
    name: str, daily: int | None, practice: bool, engines: Engines, library: Library, root: Path, as_json: bool
) -> None:
    """Learn a repertoire, or solve your homework.

    It asks for the moves that are due, and then for new ones, those that you meet most first. Type a move, ? to see
    it, or q to stop. Each answer is stored at once. The engine only judges other solutions to a puzzle.
    """
    from functools import partial

    from jobs.commands.study import explorer_if_any
    from jobs.terminal.drill import Session
    from jobs.terminal.views.library import show_standing
    from scoring.library import Drill
    from scoring.library.memory import Memory
    from scoring.moves.soundness import is_sound

    saved = library.read(name)
    if daily is not None:
        Memory(library, name).set_daily(daily)
    if not as_json:
        explorer = explorer_if_any(root) if saved.is_homework else None
        judge = partial(is_sound, explorer.dataset, engines=engines) if explorer else None
        Session(library, name, judge).run(practice=practice)
    show_standing(saved, Drill(library, name).standing(), as_json)
