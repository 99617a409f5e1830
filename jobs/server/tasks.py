"""Holds the tasks that a job's process runs."""

from collections.abc import Callable
from pathlib import Path

import chess

from etl.model.filter import Filter
from etl.model.progress import Progress
from explorer_local import Explorer
from jobs.server.edits import EditShown
from scoring.library import Edited, Library, save_repertoire
from scoring.moves.complexity import measure
from scoring.moves.study import studying
from scoring.repertoire import Engines, Method, Repertoire

JUDGED_MOVES = 12
"""An analysis searches this many of the most played moves, and the page shows their complexity."""


def analysis(
    open_explorer: Callable[[], Explorer], boards: list[chess.Board], keep: Filter, engines: Engines, progress: Progress
) -> None:
    """Stores every search that the page's evals and complexities for these positions rest on."""
    with studying(open_explorer(), engines, keep, progress) as study:
        progress.stage("Judging moves", len(boards))
        study.evaluator.evals(boards)  # These come first, as the page can show them at once.
        for each in boards:
            measure(study, [each], Method())
            progress.advance()


def repertoire(
    open_explorer: Callable[[], Explorer],
    build: Callable[..., Repertoire],
    folder: Path,
    name: str | None,
    progress: Progress,
) -> Repertoire:
    """Saves it in the library unless the name is None. An empty name stands for its title."""
    explorer, library = open_explorer(), Library(folder)
    built = build(explorer, progress=progress)
    if name is not None:
        save_repertoire(library, library.free_name(name or built.title), built, explorer)
    return built


def library_work(
    open_explorer: Callable[[], Explorer], work: Callable[..., Edited], folder: Path, name: str, progress: Progress
) -> EditShown:
    """Runs `grow` or `rebuild`."""
    return EditShown.of(work(Library(folder), name, explorer=open_explorer(), progress=progress))
