"""Changing a dataset: files are staged in its work folder, and take effect when the manifest is replaced."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from etl.dataset.card import CARD, card
from etl.dataset.location import OPENINGS
from etl.files import locks
from etl.files.paths import is_local, list_parquet_files, make_folder, move, remove_folder, sync
from etl.model import manifest
from etl.model.any_path import AnyPath, path_exists
from etl.model.errors import InputError
from etl.model.manifest import MANIFEST, TABLES, WORK, Manifest, current
from etl.model.notice import Remedy
from etl.model.progress import SILENT, Progress

MOVES = "moves.json"
"""While a commit moves files out of the work folder, this file there says where each came from."""
INNER_PATH = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*")


@dataclass(frozen=True)
class Change:
    """A change to games and positions that is ready to be committed."""

    manifest: Manifest
    staged: Mapping[str, AnyPath]
    """Where each new file waits, by its path in the dataset."""


def with_games_of(now: Manifest, built: Manifest) -> Manifest:
    """The manifest with another's games and positions. Evals and reviews stay, since they hold without any games."""
    return replace(built, evals=now.evals, reviews=now.reviews)


def without_sample(now: Manifest, progress: Progress = SILENT) -> Manifest:
    """What is left of a dataset when real games replace the synthetic sample."""
    kept = " Your evals and reviews stay." if now.evals or now.reviews else ""
    progress.warn(f"These games take the place of the synthetic sample.{kept}")
    return with_games_of(now, Manifest(commit=now.commit))


def make_dataset(root: AnyPath) -> None:
    """Makes an empty dataset if there is none. That changes no games, so a first build may be running."""
    if not path_exists(root / MANIFEST):
        _check_is_dataset_or_empty(root)
        commit_change(root, lambda now: now, {})


@contextmanager
def building(root: AnyPath, command: str) -> Iterator[Manifest]:
    """Holds the right to change games and positions. Bad input to a first build leaves no folder behind."""
    _check_is_dataset_or_empty(root)
    created = [folder for folder in (root / WORK, root, *root.parents) if is_local(root) and not folder.exists()]
    with locks.building(make_folder(root / WORK), command):
        try:
            with locks.committing(root / WORK):
                _undo_moves(root)
            yield current(root)
        except InputError:
            if created and not path_exists(root / MANIFEST):
                remove_folder(root / WORK)
                with suppress(OSError):
                    for folder in created[1:]:
                        folder.rmdir()
            raise


def _check_is_dataset_or_empty(root: AnyPath) -> None:
    """Refuses a folder of a user's own files, since a commit writes README.md and deletes unlisted tables."""
    if path_exists(root / MANIFEST):
        manifest.load(root)
    elif root.is_file():
        raise InputError(f"{root} is a file. A dataset is a folder.")
    elif not path_exists(root / WORK / locks.BUILD_LOCK) and {path.name for path in root.glob("[!.]*")} - {OPENINGS}:
        raise InputError(f"{root} holds other files and no dataset.", Remedy.NAME_NEW_FOLDER)


def commit_change(root: AnyPath, change: Callable[[Manifest], Manifest], staged: Mapping[str, AnyPath]) -> Manifest:
    """Moves staged files to their paths in the dataset, replaces the manifest, and removes what it does not list."""
    with locks.committing(make_folder(root / WORK)):
        _undo_moves(root)
        after = change(current(root))
        texts = {MANIFEST: after.encode(), CARD: card(after).encode()}
        texts = {name: text for name, text in texts.items() if not _has_content(root / name, text)}
        for name, text in texts.items():
            (root / WORK / name).write_bytes(text)
            sync(root / WORK / name)
        for source in staged.values():
            sync(source)
        origins = {path: source.as_posix().rpartition(f"{WORK}/")[2] for path, source in staged.items()}
        (root / WORK / MOVES).write_bytes(msgspec.json.encode(origins))
        for path, source in staged.items():
            move(source, root / path)
        for name in texts:
            move(root / WORK / name, root / name)
        (root / WORK / MOVES).unlink()
        _remove_unlisted(root, after)
    return after


def _undo_moves(root: AnyPath) -> None:
    """Takes back the files that a killed commit had moved, so that its build resumes with all of them in place."""
    if not path_exists(note := root / WORK / MOVES):
        return
    listed = {file.path for file in current(root).files}
    with suppress(msgspec.DecodeError):  # The kill came before the first move.
        for path, origin in msgspec.json.decode(note.read_bytes(), type=dict[str, str]).items():
            is_inside = INNER_PATH.fullmatch(path) and INNER_PATH.fullmatch(origin)
            if is_inside and path not in listed and path_exists(root / path):
                move(root / path, root / WORK / origin)
    note.unlink()


def _has_content(path: AnyPath, text: bytes) -> bool:
    return path_exists(path) and path.read_bytes() == text


def _remove_unlisted(root: AnyPath, live: Manifest) -> None:
    listed = {root / file.path for file in live.files}
    for table in TABLES:
        for path in list_parquet_files(root / table):
            if path not in listed:
                path.unlink()
        if is_local(root):
            for folder in sorted((root / table).glob("*/**/"), reverse=True):
                if not any(folder.iterdir()):
                    folder.rmdir()
