"""Checks and writes the files that a user asks for."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from etl.model.errors import InputError
from etl.model.manifest import MANIFEST, TABLES, current

FORMULA_START = r"^([=+\-@\t\r])"
"""A spreadsheet reads a cell that starts so as a formula, unless a `'` is put before it."""


def check_output(
    path: Path, extensions: Collection[str], inputs: Collection[Path] = (), dataset: Path | None = None
) -> None:
    """Raise `InputError` if `path` cannot be written, is a source of games or lies among the tables of `dataset`."""
    if path.suffix.lower() not in extensions:
        raise InputError(f"{path} must end in one of {', '.join(extensions)}: the extension picks the format.")
    if path.suffix.lower() == ".apkg" and not find_spec("genanki"):
        raise InputError('Anki decks need the extra `anki`. In a clone: pip install ".[anki]"')
    dataset_files = [dataset / MANIFEST] if dataset else []
    if path.resolve() in map(Path.resolve, (*inputs, *dataset_files)):
        raise InputError(f"{path} is an input too, and would be lost. Choose another name for the output.")
    if dataset and any(path.resolve().is_relative_to(dataset.resolve() / table) for table in TABLES):
        raise InputError(f"{path} is among the dataset's own files. Choose a place outside its tables.")
    if path.is_file() and _is_source(path, dataset):
        raise InputError(f"{path} was read as a source, and would be lost. Choose another name, or delete it first.")
    existing = next(place for place in (path, *path.absolute().parents) if place.exists())
    is_in_the_way = existing.is_dir() if existing == path else not existing.is_dir()
    if is_in_the_way or not os.access(existing, os.W_OK):
        raise InputError(f"{path} cannot be written: {existing} is in the way, or is read-only.")


def _is_source(path: Path, dataset: Path | None) -> bool:
    from etl.files.provenance import is_recorded_source  # These imports would slow down `--help`.
    from etl.sources.inputs import is_source_of

    return is_recorded_source(path) or (dataset is not None and is_source_of(current(dataset), path))


def json_bytes(document: object) -> bytes:
    """Gives the content of a JSON file, indented for people to read."""
    return json.dumps(document, indent=1).encode() + b"\n"


def write_whole(path: Path, content: bytes) -> None:
    with writing_whole(path) as file:
        file.write(content)


@contextmanager
def writing_whole(path: Path) -> Iterator[IO[bytes]]:
    """Opens a file to write, and keeps any earlier one until the new one is whole."""
    from etl.files.provenance import record_output
    from etl.files.temporary import write_atomically

    with write_atomically(path) as file:
        yield file
    record_output(path)
