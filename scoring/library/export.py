"""A stored repertoire as a file."""

import os
from pathlib import Path

from etl.model.errors import InputError
from etl.model.progress import SILENT, Progress
from explorer_local import Explorer
from scoring.library.loading import load
from scoring.library.store import Library
from scoring.library.whole_pgn import whole_pgn
from scoring.output.files import check_output, write_whole
from scoring.repertoire.builders.build import MAX_PLIES
from scoring.repertoire.export import EXTENSIONS, save
from scoring.repertoire.export.study import warn_of_study_limits
from scoring.repertoire.sequels import add_sequels
from scoring.settings import PgnStyle


def export_repertoire(
    library: Library,
    name: str,
    path: str | os.PathLike[str],
    pgn_style: PgnStyle = "tree",
    *,
    explorer: Explorer | None = None,
    progress: Progress = SILENT,
) -> None:
    """Writes the format of the path's extension. Only a PGN in the style `tree` has the alternatives too.

    With an explorer, each line ends with its plans and a model game.
    """
    saved, path = library.read(name), Path(path)
    check_output(path, EXTENSIONS)
    side = saved.side
    if path.suffix.lower() == ".pgn" and pgn_style == "tree":
        if explorer and not saved.header.course:
            add_sequels(saved.graph, explorer, progress)
        text = whole_pgn(saved, library.course(saved))
        write_whole(path, text.encode())
        warn_of_study_limits(text, pgn_style, progress)
        return
    graph = load(saved.header, side, saved.positions, all_replies=True)
    if not graph.paths:
        raise InputError(f"{saved.name} has no line yet.")
    if max(map(len, graph.paths)) > MAX_PLIES:
        raise InputError(f"A line runs past {MAX_PLIES} plies, which only a PGN of the whole tree can hold.")
    if path.suffix.lower() == ".json" and len(graph.starts) > 1:
        progress.warn(f"The tree in {path.name} has only the first of {len(graph.starts):,} starts.")
    if explorer:
        add_sequels(graph, explorer, progress)
    save(graph, path, pgn_style, progress=progress)
