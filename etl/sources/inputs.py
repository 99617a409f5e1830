"""The files, folders, pipes and URLs that a user names, as a list of inputs."""

import hashlib
import io
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from etl._native import Parser
from etl.files.paths import is_local, is_web, open_ahead, open_exact, path_of
from etl.files.provenance import record_source
from etl.model.any_path import AnyPath
from etl.model.errors import InputError, NoGamesError
from etl.model.limits import MAX_ARCHIVE_DEPTH, MAX_INNER_ARCHIVE_BYTES
from etl.model.manifest import Manifest
from etl.model.progress import SILENT, Progress
from etl.model.rules import Rules
from etl.model.words import count
from etl.sources.archives import checked_archive, is_zip
from etl.sources.decompress import MAGIC_BYTES, is_plain, naming_source, peeked, text_of
from etl.sources.foreign import foreign_kind
from etl.sources.formats import PARQUET, pgn_of
from etl.sources.input import STANDARD_INPUT, Input, no_games

__all__ = ["DUMP_NAME", "SAMPLE", "Input", "discover", "is_sample", "is_source_of", "one_file", "probe_url"]

SAMPLE = Path(__file__).with_name("synthetic-sample.pgn.zst")
COMPRESSED = r"(\.(zst|bz2|gz|xz))?$"
PGN_OR_ZIP = re.compile(rf"\.pgn{COMPRESSED}|\.zip$", re.IGNORECASE)
WANTED = re.compile(rf"\.(pgn|ndjson|jsonl|json|parquet){COMPRESSED}|\.zip$", re.IGNORECASE)
"""Only files with these endings are taken from a folder or an archive."""
ENDINGS = ".pgn, .ndjson, .jsonl, .json, .parquet or .zip"
PLAINLY_GAMES = re.compile(rb'^(?:\xef\xbb\xbf)?(?:\[Event "|\\.*\[Event "|\{"id":.*"players":\{"white")', re.MULTILINE)
FINGERPRINT_BLOCKS, FINGERPRINT_BLOCK_BYTES = 64, 1 << 20
NAMED_FILES = 10
DUMP_NAME = re.compile(r"rated_(\d{4}-\d\d)\.pgn\.zst$", re.IGNORECASE)
"""Matches one of Lichess's monthly dumps, which never change."""
PROBE_BYTES = 100


def discover(names: Iterable[str | os.PathLike[str] | Input], progress: Progress = SILENT) -> list[Input]:
    """The inputs in the order given. A folder gives its files at any depth, in the order of their names.

    In a folder or an archive, a file without games is passed over with a warning, as long as another has some.
    """
    inputs: list[Input] = []
    for name in names:
        if isinstance(name, Input):
            inputs.append(name)
            continue
        if isinstance(name, str) and is_web(name):
            inputs.append(probe_url(name))
            continue
        path = path_of(name)
        try:
            if path == STANDARD_INPUT:
                inputs.append(Input("standard input", path))
            elif path.is_dir() or path.is_file():
                inputs += _Search().inputs(path, progress)
            else:
                path.stat()
                inputs.append(Input(_name(path), path))
        except OSError as error:
            raise InputError(
                f"Cannot read {error.filename or path}: {error.strerror or 'there is no such file'}."
            ) from None
    return inputs


def probe_url(url: str) -> Input:
    """Return the input for `url`. It has a size and a fingerprint if the server identifies the file's version."""
    from etl.files import web

    path = Path(unquote(url.partition("?")[0]))
    item = Input(_name(path), path, url=url)
    if not WANTED.search(path.name):  # An API would generate its whole answer twice.
        return item
    with io.BufferedReader(stream := web.Stream(url, stop=PROBE_BYTES)) as response:
        start = response.read(PROBE_BYTES)
    is_dump = DUMP_NAME.search(path.name)
    if is_dump:
        web.check_not_a_page(url, start)
    if not stream.size or not (is_dump or stream.version):
        return item
    identity = (path.name, stream.size) if is_dump else (url, stream.size, stream.version)
    fingerprint = hashlib.sha256(repr(identity).encode()).hexdigest()
    return replace(item, size=stream.size, fingerprint=fingerprint, is_plain=is_plain(start))


class _Search:
    """Finds the inputs in one file or folder."""

    def __init__(self) -> None:
        self._found: list[Input] = []
        self._passed_over: list[str] = []
        self._inner_bytes = 0

    def inputs(self, path: AnyPath, progress: Progress) -> list[Input]:
        if path.is_dir():
            self._folder(path)
        else:
            self._file(path, is_named=True)
        causes = self._passed_over[:NAMED_FILES]
        if more := len(self._passed_over) - len(causes):
            causes.append(f"There {'is' if more == 1 else 'are'} {more:,} more.")
        if not self._found:
            fault = "with games that can be read" if causes else f"that ends in {ENDINGS}"
            raise InputError(f"{path} holds no file {fault}.", *causes)
        if causes:
            progress.warn(f"Passed over {count(len(self._passed_over), 'file')} in {path}.", *causes)
        return self._found

    @contextmanager
    def _passing_over(self) -> Iterator[None]:
        try:
            yield
        except NoGamesError as error:
            self._passed_over.append(str(error))

    def _folder(self, folder: AnyPath) -> None:
        entries: list[AnyPath] = list(folder.rglob("*"))
        for path in sorted(entries, key=lambda entry: tuple(entry.parts)):
            if _is_hidden(path.parts[len(folder.parts) :]):
                continue
            if is_local(path) and path.is_dir() and not os.access(path, os.R_OK | os.X_OK):
                self._passed_over.append(f"The directory {path} cannot be read.")
            elif path.is_file():
                with self._passing_over():
                    if WANTED.search(path.name):
                        self._file(path, is_named=False)
                    else:
                        _check_not_games(_name(path), partial(open_ahead, path))

    def _file(self, path: AnyPath, *, is_named: bool) -> None:
        name, status = _name(path), path.stat()
        with open_exact(path) as file:
            start = file.read(MAGIC_BYTES)
            digest = _fingerprint(file, status.st_size)
        if is_local(path):
            record_source(path)
        item = Input(name, path.absolute(), (), status.st_size, digest, is_plain(start), status.st_mtime)
        if is_zip(start):
            self._inner_bytes = 0
            with open_ahead(path) as file:
                self._archive(item, file)
            return
        item = replace(item, is_parquet=start.startswith(PARQUET))
        if not is_named:
            _check_has_games(item, item.text())
        self._found.append(item)

    def _archive(self, outer: Input, file: IO[bytes]) -> None:
        with naming_source(outer.name), checked_archive(file, outer.name) as archive:
            members = {
                place: member
                for place, member in enumerate(archive.infolist())
                if not member.is_dir() and not _is_hidden(Path(member.filename).parts)
            }
            wanted = [place for place, member in members.items() if WANTED.search(member.filename)]
            if any(members[place].flag_bits & 1 for place in wanted):
                raise InputError(f"{outer.name} is protected by a password. Unpack it first.")
            # Datasets hold fingerprints in which the PGN files and archives are numbered first.
            wanted.sort(key=lambda place: not PGN_OR_ZIP.search(members[place].filename))
            numbers = {place: number for number, place in enumerate(wanted)}
            for place, member in members.items():
                name = f"{outer.name}/{member.filename}"
                with self._passing_over():
                    if place in numbers:
                        fingerprint = f"{outer.fingerprint}/{numbers[place]}"
                        item = Input(name, outer.path, (*outer.member, place), member.file_size, fingerprint)
                        self._member(item, archive, member)
                    elif not member.flag_bits & 1:
                        _check_not_games(name, partial(archive.open, member))

    def _member(self, item: Input, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
        with naming_source(item.name), archive.open(member) as stream:
            start = stream.read(MAGIC_BYTES)
            stream.seek(0)
            if not is_zip(start):
                _check_has_games(item, pgn_of(stream, item.name))
                self._found.append(replace(item, is_plain=is_plain(start)))
                return
            self._inner_bytes += member.file_size
            if len(item.member) >= MAX_ARCHIVE_DEPTH:
                raise InputError(f"{item.name} is past the limit of {MAX_ARCHIVE_DEPTH} nested archives. Unpack it.")
            if self._inner_bytes > MAX_INNER_ARCHIVE_BYTES:
                raise InputError(
                    f"With {item.name}, the archives inside an archive are past the limit of "
                    f"{MAX_INNER_ARCHIVE_BYTES >> 20} MB. Unpack the outer one."
                )
            self._archive(item, io.BytesIO(stream.read(member.file_size)))


def _check_has_games(item: Input, blocks: Iterable[bytes]) -> None:
    """Reads as far as the first game."""
    if item.size == 0:
        raise NoGamesError(f"{item.name} is empty.")
    parser, is_cut_off = Parser(Rules.of(max_ply=1), 1, at_seam=False), False
    try:
        with naming_source(item.name):
            try:
                for block in blocks:
                    parser.feed(block)
                    if parser.report()["recognised"]:
                        return
            except EOFError:
                is_cut_off = True
            parser.finish(is_cut_off)
    except InputError as error:
        # A PGN file was meant to hold games. JSON and Parquet may be any program's, and need not stop a folder.
        if PGN_OR_ZIP.search(item.name):
            raise
        raise NoGamesError(error.notice) from None
    if not parser.report()["recognised"]:
        raise no_games(item.name, is_cut_off=is_cut_off)


def _check_not_games(name: str, opened: Callable[[], IO[bytes]]) -> None:
    """Raises an error for a file that is not taken, if it plainly holds games. One that cannot be read does not."""
    start = b""
    with suppress(InputError, OSError), naming_source(name), opened() as stream:
        start, _ = peeked(text_of(stream))
    kind = foreign_kind(name, start)
    if kind and (kind.is_for_games or PLAINLY_GAMES.search(start)):
        raise kind.error(name)
    if PLAINLY_GAMES.search(start):
        raise NoGamesError(f"{name} seems to hold games, but does not end in {ENDINGS}. Name it by itself.")


def _is_hidden(parts: Iterable[str]) -> bool:
    return any(part.startswith(".") for part in parts)


def _name(path: AnyPath) -> str:
    return os.fsencode(path.name).decode(errors="replace")


def _fingerprint(file: IO[bytes], size: int) -> str:
    """A hash of the size and the bytes. Of a file over 64 MB it takes 64 MB, spread from the start to the end."""
    digest = hashlib.sha256(b"%d\n" % size)
    span = max(size, FINGERPRINT_BLOCKS * FINGERPRINT_BLOCK_BYTES) - FINGERPRINT_BLOCK_BYTES
    for block in range(min(FINGERPRINT_BLOCKS, size // FINGERPRINT_BLOCK_BYTES + 1)):
        file.seek(span * block // (FINGERPRINT_BLOCKS - 1))
        digest.update(file.read(FINGERPRINT_BLOCK_BYTES))
    return digest.hexdigest()


def is_source_of(manifest: Manifest, path: Path) -> bool:
    """Whether the file at `path` has the content of one of the manifest's sources."""
    with open_exact(path) as file:
        fingerprint = _fingerprint(file, path.stat().st_size)
    return any(source.fingerprint == fingerprint for source in manifest.sources)


def is_sample(manifest: Manifest) -> bool:
    return manifest.synthetic and all(source.name == SAMPLE.name for source in manifest.sources)


def one_file(name: str) -> Input:
    """The input for a file that is not one of games, and so is no folder and no archive."""
    if Path(name).is_dir():
        raise InputError(f"{name} holds several files. Name one.")
    if Path(name).is_file() and zipfile.is_zipfile(name):
        raise InputError(f"{name} is a .zip archive. Unpack it first.")
    return discover([name])[0]
