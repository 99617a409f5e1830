"""`tabiya library` and its commands."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from etl.model.filter import ALL_GAMES, Filter
from jobs.commands import options
from jobs.commands.help import Group, command
from jobs.commands.options.grouping import together
from scoring.settings import Engines, PgnStyle

if TYPE_CHECKING:
    import chess

    from explorer_local import Explorer
    from scoring.library import Edited, Library

NAME = click.argument("name")
COMMON = together(options.library, options.common)
EDITING = together(
    NAME,
    click.argument("move"),
    options.position_if_given,
    click.option(
        "--lines",
        type=options.WholeNumber(0),
        help="Build this many lines below the edit, or none with 0.  [default: as many as it took away, or 1]",
    ),
    options.engine,
    options.openings,
    COMMON,
)


@command("list", examples={"See your repertoires, and what is due": "tabiya library list"})
@COMMON
def list_(library: Library, root: Path, as_json: bool) -> None:
    """List your repertoires and homework."""
    from jobs.terminal.views.library import show_listing
    from scoring.library import listing

    show_listing(listing(library), library, as_json)


@command(
    examples={
        "See its lines": "tabiya library show Black",
        "See the candidates in one position": 'tabiya library show Black --moves "1. e4 e5 2. Nf3"',
    }
)
@NAME
@options.position_if_given
@COMMON
def show(name: str, board: chess.Board | None, library: Library, root: Path, as_json: bool) -> None:
    """Show a repertoire, or one of its positions.

    With a position, you see your move and the other candidates, each with its games, score and eval.
    """
    from jobs.commands.study import explorer_if_any
    from jobs.terminal.views.library import show_overview, show_saved
    from scoring.library import Drill
    from scoring.library.position import lacking_replies, overview

    if board:
        saved = library.read(name)
        show_overview(saved, overview(saved, board, explorer_if_any(root)), as_json)
    else:
        drill = Drill(library, name)
        show_saved(drill.saved, drill.standing(), lacking_replies(library, drill.saved), as_json)


@command("import", examples={"Keep a course": 'tabiya library import course.pgn "My Sicilian" --side black'})
@click.argument("file", type=options.FILE)
@NAME
@options.side
@options.filter
@options.openings
@COMMON
def import_(
    file: Path,
    name: str,
    side: bool,
    keep: Filter,
    openings: tuple[Path, ...],
    library: Library,
    root: Path,
    as_json: bool,
) -> None:
    """Add a repertoire from a PGN file.

    Every line, comment and alternative is kept. The filter says whose replies it is measured against.
    """
    from jobs.commands.study import explorer_if_any
    from jobs.terminal.bar import bar
    from jobs.terminal.views.library import show_imported
    from scoring.library import import_course

    with bar() as progress:
        saved = import_course(library, file, name, side, explorer_if_any(root, openings), keep, progress=progress)
    show_imported(saved, as_json)


@command(examples={"Write it as PGN, and as an Anki deck": "tabiya library export Black -o black.pgn -o black.apkg"})
@NAME
@options.outputs(options.REPERTOIRE_FORMATS, required=True)
@options.pgn_style
@COMMON
def export(
    name: str, outputs: tuple[Path, ...], pgn_style: PgnStyle, library: Library, root: Path, as_json: bool
) -> None:
    """Write a repertoire to a file.

    A PGN in the style tree has everything. An imported course keeps its own chapters in it.
    """
    from jobs.commands.study import explorer_if_any
    from jobs.terminal.bar import bar
    from jobs.terminal.views.library import show_done
    from scoring.library import export_repertoire
    from scoring.output.files import check_output
    from scoring.repertoire.export import EXTENSIONS

    for path in outputs:
        check_output(path, EXTENSIONS, dataset=root)
    with bar() as progress:
        for path in outputs:
            export_repertoire(library, name, path, pgn_style, explorer=explorer_if_any(root), progress=progress)
    files = list(map(str, outputs))
    show_done(f"Wrote {', '.join(files)}.", {"name": library.read(name).name, "files": files}, as_json)


@command(
    "set",
    examples={
        "Play the Petrov": 'tabiya library set Black Nf6 --moves "1. e4 e5 2. Nf3"',
        "Prepare for the Vienna Game": 'tabiya library set Black Nc3 --moves "1. e4 e5"',
    },
)
@EDITING
def set_(**given: Any) -> None:
    """Choose your move, or add a reply of the opponent's.

    The lines below the move are then built. Without a position, the move is played at the repertoire's start.
    """
    from scoring.library import set_move

    _edit(set_move, **given)


@command(examples={"Never play the Two Knights": 'tabiya library ban Black Nf6 --moves "e4 e5 Nf3 Nc6 Bc4"'})
@click.option("--lift", is_flag=True, help="Allow the move again.")
@EDITING
def ban(lift: bool, **given: Any) -> None:
    """Rule out a move of yours, or drop a reply.

    If it was your move, the next best takes its place, with lines of its own.
    """
    from scoring.library import ban_move

    _edit(lambda library, name, board, move, _: ban_move(library, name, board, move, lift=lift), **given)


def _edit(
    edit: Callable[[Library, str, chess.Board, chess.Move, Explorer | None], Edited],
    name: str,
    move: str,
    board: chess.Board | None,
    lines: int | None,
    engines: Engines,
    openings: tuple[Path, ...],
    library: Library,
    root: Path,
    as_json: bool,
) -> None:
    from explorer_local.notation.position import one_move
    from jobs.commands.study import explorer_if_any
    from jobs.terminal.bar import bar
    from jobs.terminal.views.library import show_edited
    from scoring.library.growing import grown_below

    board, explorer = board or library.read(name).start, explorer_if_any(root, openings)
    edited = edit(library, name, board, one_move(board, move), explorer)
    if lines != 0:
        with bar() as progress:
            edited = grown_below(library, edited, explorer, lines, engines, progress)
    show_edited(edited, as_json)


@command(examples={"Note the plan": 'tabiya library note Black "Then ...d5" --moves "e4 e5 Bc4 Nf6 d3 c6"'})
@NAME
@click.argument("text")
@options.position_if_given
@COMMON
def note(name: str, text: str, board: chess.Board | None, library: Library, root: Path, as_json: bool) -> None:
    """Write a note on a position.

    It replaces the note that is there, and an empty text removes it. The drill shows it after a miss.
    """
    from jobs.terminal.views.library import show_edited
    from scoring.library import write_note

    show_edited(write_note(library, name, board or library.read(name).start, text), as_json)


@command(
    examples={
        "Bring it up to date after you have indexed more games": "tabiya library rebuild Black",
        "Aim it at stronger opponents": "tabiya library rebuild Black --ratings 1800,2000",
    }
)
@NAME
@click.option("--lines", type=options.POSITIVE, help="Build this many lines from now on.  [default: as before]")
@options.filter
@options.engine
@options.openings
@COMMON
def rebuild(
    name: str,
    lines: int | None,
    keep: Filter,
    engines: Engines,
    openings: tuple[Path, ...],
    library: Library,
    root: Path,
    as_json: bool,
) -> None:
    """Build a repertoire again, and list what changed.

    Your choices, bans and notes stay, and so do the moves that lead to them. A filter replaces the one that it had.
    An imported course keeps all its moves, and is only measured again.
    """
    from explorer_local import Explorer
    from jobs.terminal.bar import bar
    from jobs.terminal.views.library import show_edited
    from scoring.library import rebuild

    explorer, wanted = Explorer(root, openings), None if keep == ALL_GAMES else keep
    with bar() as progress:
        edited = rebuild(library, name, explorer, wanted, lines=lines, engines=engines, progress=progress)
    show_edited(edited, as_json)


@command(examples={"Take back the last edit": "tabiya library undo Black"})
@NAME
@COMMON
def undo(name: str, library: Library, root: Path, as_json: bool) -> None:
    """Take back the last edit, rebuild or deletion."""
    from jobs.terminal.views.library import show_edited
    from scoring.library import Edited

    show_edited(Edited.of(library.undo(name)), as_json, is_undone=True)


@command(examples={"Delete one": "tabiya library delete Black"})
@NAME
@COMMON
def delete(name: str, library: Library, root: Path, as_json: bool) -> None:
    """Delete a repertoire or a homework."""
    from jobs.terminal.suggestions import typed
    from jobs.terminal.views.library import show_done

    name = library.read(name).name
    library.delete(name)
    show_done(f"Deleted {name}. `{typed('library', 'undo', name)}` brings it back.", {"name": name}, as_json)


@command(
    examples={
        "See whose library it is": "tabiya library owner",
        "Name your two accounts": "tabiya library owner MyName MyOtherName",
    }
)
@click.argument("names", metavar="[NAME]...", nargs=-1)
@options.library
@options.common
def owner(names: tuple[str, ...], library: Library, root: Path, as_json: bool) -> None:
    """Show or set the player whose library this is.

    Only that player's reviewed games make cards due. Until it is set, the owner is the player whose games built a
    repertoire, or else the first whom you review.
    """
    from jobs.terminal.views.library import show_done
    from scoring.library.owner import get_owner, set_owner

    if names:
        set_owner(library, names)
    owner_names = get_owner(library)
    text = f"The library belongs to {' / '.join(owner_names)}." if owner_names else "The library has no owner yet."
    show_done(text, {"owner": owner_names}, as_json)


library = Group(
    "library",
    help="""Keep, edit and export your repertoires.

    The library holds your repertoires, your notes and what you have learnt. The page of `tabiya serve` has the same
    one. `tabiya repertoire --save NAME` adds to it. A coach gives each pupil a folder with --library.
    """,
    sections={
        "Look": [list_, show, owner],
        "Edit": [set_, ban, note, rebuild, undo],
        "Add and remove": [import_, export, delete],
    },
    examples={"See your repertoires, and what is due": "tabiya library list"},
)
