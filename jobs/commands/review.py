"""`tabiya review`, `insights` and `puzzles`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from etl.model.filter import Filter
from etl.model.rules import ClockUnit
from jobs.commands import options
from jobs.commands.help import Section, command
from scoring.output.files import check_output, json_bytes, write_whole
from scoring.settings import Engines

if TYPE_CHECKING:
    from scoring.library import Library
    from scoring.review import Model

REPERTOIRE = (
    "Show where a game left this repertoire for {}, which is a file or a name in your library.  "
    "[default: with --player, those of the library]"
)


@command(
    examples={
        "Review your games, and save them with comments": "tabiya review games.pgn --player MyName -o annotated.pgn",
        "Use the evals that a Lichess export already has": (
            "tabiya review games.pgn --player MyName --no-engine --model lichess"
        ),
        "Review a player's games that are in the dataset": "tabiya review --player MyName --since 2025-01",
    }
)
@click.argument("sources", metavar="[PGN]...", nargs=-1)
@options.player(required=False)
@options.outputs(".pgn (the games with comments) or .json")
@options.model
@Section.BOOK.option(
    "--book",
    metavar="FILE.bin",
    type=options.FILE,
    help="Take the book moves from this Polyglot book.  [default: the dataset's positions]",
)
@Section.BOOK.option(
    "--book-ratings", metavar="LIST", help="Make the dataset's book from the games in these rating bins only."
)
@Section.BOOK.option(
    "--book-games",
    type=options.POSITIVE,
    help="Count a position as book if at least this many of the dataset's games reached it.  "
    "[default: 10, or one game in 100,000 if that is more]",
)
@Section.BOOK.option("--white-repertoire", metavar="PGN", type=options.FILE, help=REPERTOIRE.format("White"))
@Section.BOOK.option("--black-repertoire", metavar="PGN", type=options.FILE, help=REPERTOIRE.format("Black"))
@Section.BOOK.option("--no-library", is_flag=True, help="Do not compare the games with your library.")
@options.clock_unit
@options.filter
@options.engine
@options.openings
@options.library
@options.common
def review(
    sources: tuple[str, ...],
    names: tuple[str, ...],
    outputs: tuple[Path, ...],
    model: Model,
    book: Path | None,
    book_ratings: str | None,
    book_games: int | None,
    white_repertoire: Path | None,
    black_repertoire: Path | None,
    no_library: bool,
    clock_unit: ClockUnit | None,
    keep: Filter,
    engines: Engines,
    openings: tuple[Path, ...],
    library: Library,
    root: Path,
    as_json: bool,
) -> None:
    """Judge each move of your games.

    PGN is a file of games, or a folder of them. JSON from Lichess or Chess.com will do too, as for `tabiya index`.
    Without a file, the games that the dataset has of --player are reviewed. The reviews are stored for
    `tabiya insights` and `tabiya puzzles`. A move of your library's that you forgot in a game falls due in the drill.
    With --no-engine, the evals in the games' own comments are used.
    """
    from etl.files.paths import is_local
    from etl.sources.inputs import discover
    from jobs.terminal.bar import bar
    from jobs.terminal.console import print_json
    from jobs.terminal.views.review import show_reviews
    from scoring.review.against_library import files_and_kept, learn_from
    from scoring.review.export.annotation import annotated
    from scoring.review.run import Request, review_games

    if not (sources or names):
        raise click.UsageError("Give a file of games, or --player NAME to review that player's games in the dataset.")
    if book and (book_ratings or book_games):
        raise click.UsageError("--book-ratings and --book-games shape the dataset's book, which --book replaces.")
    repertoires = {side: path for side, path in (("white", white_repertoire), ("black", black_repertoire)) if path}
    with bar() as progress:
        repertoires, kept = (repertoires, []) if no_library else files_and_kept(library, repertoires, names, progress)
        inputs = discover(sources, progress) if sources else []
    given = [*(item.path for item in inputs if is_local(item.path)), *repertoires.values()]
    for path in outputs:
        check_output(path, (".pgn", ".json"), given, root)
    request = Request(
        names=names,
        keep=keep,
        clock_unit=clock_unit,
        book=book,
        book_filter=Filter(ratings=book_ratings),
        book_games=book_games,
        repertoires=repertoires,
        openings=openings,
        engines=engines,
    )
    with bar() as progress:
        done = review_games(root, inputs, request, progress)
        done, lessons = learn_from(library, done, names, kept, progress)

    def document() -> dict[str, object]:
        return done.to_json(model) | {"library": [lesson.to_json() for lesson in lessons]}

    for path in outputs:
        is_pgn = path.suffix.lower() == ".pgn"
        write_whole(path, annotated(done.games, model).encode() if is_pgn else json_bytes(document()))
    if as_json:
        print_json(document())
    else:
        show_reviews(done, names, model, lessons, outputs)


@command(
    examples={
        "Write a report with charts": "tabiya insights --player MyName -o report.html",
        "Look at your blitz games with Black": "tabiya insights --player MyName --color black --speeds blitz",
    }
)
@options.player(required=True)
@options.outputs(".html (a report with charts) or .json")
@options.color
@options.model
@click.option(
    "--peer-rating",
    type=options.WholeNumber(0, 9999),
    help="Compare yourself with players of this Lichess rating.  [default: your own at the time of each game]",
)
@options.filter
@options.library
@options.common
def insights(
    names: tuple[str, ...],
    outputs: tuple[Path, ...],
    color: bool | None,
    model: Model,
    peer_rating: int | None,
    keep: Filter,
    library: Library,
    root: Path,
    as_json: bool,
) -> None:
    """Show where you win and lose points in your reviewed games.

    You see your results and accuracy by opening, phase and clock, and the positions in which you score below your own
    level. Run `tabiya review` first.
    """
    from explorer_local import Explorer
    from jobs.terminal.console import print_json
    from jobs.terminal.views.insights import show_insights
    from scoring.review import player_insights

    for path in outputs:
        check_output(path, (".html", ".json"), dataset=root)
    found = player_insights(
        Explorer(root), names, keep, color=color, model=model, peer_rating=peer_rating, library=library
    )
    for path in outputs:
        if path.suffix.lower() == ".html":
            from scoring.review.export.report import report

            write_whole(path, report(found).encode())
        else:
            write_whole(path, json_bytes(found))
    if as_json:
        print_json(found)
    else:
        show_insights(found, outputs)


@command(
    examples={
        "Make an Anki deck of your blunders": "tabiya puzzles --player MyName -o blunders.apkg",
        "Set your 20 costliest endgame errors as homework": (
            "tabiya puzzles --player MyName --phase endgame --best 20 --save Endgames"
        ),
    }
)
@options.player(required=True)
@options.outputs(".pgn, .apkg (an Anki deck), .csv or .json")
@options.color
@click.option("--mistakes", is_flag=True, help="Make puzzles of your mistakes too, and not only of your blunders.")
@click.option(
    "--phase",
    type=click.Choice(["opening", "middlegame", "endgame"], case_sensitive=False),
    help="Take only the errors in this phase of the game.",
)
@click.option(
    "--opening", metavar="NAME", help="Take only the games of this opening: a part of its name, or an ECO code like B2."
)
@click.option("--best", type=options.POSITIVE, help="Take only this many: those that cost you the most.")
@click.option("--save", "name", metavar="NAME", help="Keep them in your library as homework, for `tabiya drill`.")
@options.filter
@options.library
@options.common
def puzzles(
    names: tuple[str, ...],
    outputs: tuple[Path, ...],
    color: bool | None,
    mistakes: bool,
    phase: str | None,
    opening: str | None,
    best: int | None,
    name: str | None,
    keep: Filter,
    library: Library,
    root: Path,
    as_json: bool,
) -> None:
    """Make puzzles of the blunders in your reviewed games.

    Run `tabiya review` first.
    """
    from explorer_local import Explorer
    from jobs.terminal.views.puzzles import show_puzzles
    from scoring.review.export.puzzles import EXTENSIONS, encode
    from scoring.review.homework import save_homework
    from scoring.review.insights.puzzles import Wanted, find_puzzles
    from scoring.review.insights.selection import Selection

    for path in outputs:
        check_output(path, EXTENSIONS, dataset=root)
    found = find_puzzles(
        Selection.of(Explorer(root).dataset, names, keep, color), Wanted(mistakes, phase, opening, best)
    )
    for path in outputs:
        write_whole(path, encode(found, path.suffix.lower()))
    if name is not None:
        name = save_homework(library, name, found).name
    show_puzzles(found, outputs, name, as_json)
