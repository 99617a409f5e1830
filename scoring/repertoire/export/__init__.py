"""A repertoire as a file, in the format that its extension names."""

import os
from pathlib import Path

from etl.model.progress import SILENT, Progress
from scoring.output.files import check_output, write_whole
from scoring.repertoire.export.book import polyglot_book
from scoring.repertoire.export.document import json_document
from scoring.repertoire.repertoire import Repertoire
from scoring.settings import PgnStyle

EXTENSIONS = (".pgn", ".json", ".bin", ".apkg", ".html")


def save(
    repertoire: Repertoire, path: str | os.PathLike[str], pgn_style: PgnStyle = "tree", *, progress: Progress = SILENT
) -> None:
    """Writes a repertoire in the format of the path's extension. The same repertoire gives the same bytes."""
    check_output(path := Path(path), EXTENSIONS)
    write_whole(path, _encode(repertoire, path, pgn_style, progress))


def _encode(repertoire: Repertoire, path: Path, pgn_style: PgnStyle, progress: Progress) -> bytes:
    match extension := path.suffix.lower():
        case ".pgn":
            from scoring.repertoire.export.pgn import pgn

            return pgn(repertoire, pgn_style, progress).encode()
        case ".html":
            from scoring.repertoire.export.report import report

            return report(repertoire).encode()
        case ".apkg":
            from scoring.repertoire.export.anki import deck

            return deck(repertoire, path.name)
    return polyglot_book(repertoire) if extension == ".bin" else json_document(repertoire)
