"""A dataset as one .zip or .tar file. An archive is never unpacked: the files that its manifest lists are read."""

import gzip
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Any

from etl.model.errors import InputError
from etl.model.manifest import MANIFEST

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz")
UNREADABLE = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError)

Members = Mapping[str, Callable[[], IO[bytes]]]


def is_archive(name: str) -> bool:
    return name.partition("?")[0].lower().endswith(SUFFIXES)


def pack(files: Mapping[str, Path], archive: Path) -> None:
    """Writes the files into an archive. A zip only stores them, since Parquet is compressed already."""
    name = archive.name.lower()
    if name.endswith(".zip"):
        with zipfile.ZipFile(archive, "w") as packed:
            for path, source in files.items():
                packed.write(source, path)
        return
    with tarfile.open(archive, "w") if name.endswith(".tar") else tarfile.open(archive, "w:gz", compresslevel=1) as tar:
        for path, source in files.items():
            tar.add(source, path, filter=_without_owner)


def _without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


@contextmanager
def members(archive: Path, name: str) -> Iterator[Members]:
    """Gives a way to open each of the dataset's files, by its path. The dataset may be in a folder of the archive."""
    entries: list[tuple[str, bool, Any]]
    try:
        with ExitStack() as stack:
            if zipfile.is_zipfile(archive) and not tarfile.is_tarfile(archive):
                packed = stack.enter_context(zipfile.ZipFile(archive))
                if any(entry.flag_bits & 1 for entry in packed.infolist()):
                    raise InputError(f"{name} is protected by a password. Unpack it first.")
                entries = [
                    (entry.filename, stat.S_ISLNK(entry.external_attr >> 16), partial(packed.open, entry))
                    for entry in packed.infolist()
                ]
            elif tarfile.is_tarfile(archive):
                tar = stack.enter_context(tarfile.open(archive))
                entries = [(e.name, not e.isfile(), partial(tar.extractfile, e)) for e in tar if not e.isdir()]
            else:
                raise InputError(f"{name} is not a whole archive ({', '.join(SUFFIXES)}), nor a dataset's folder.")
            yield _dataset_members(entries, name)
    except (*UNREADABLE, NotImplementedError) as error:
        raise InputError(f"{name} cannot be unpacked: {error}. Get it again.") from None


def _dataset_members(entries: list[tuple[str, bool, Any]], name: str) -> Members:
    for path, is_link, _ in entries:
        if is_link or PureWindowsPath(path).anchor or ".." in PureWindowsPath(path).parts:
            raise InputError(f"{name} is refused: its entry {path!r} is a link, or leads out of its folder.")
    found = {PurePosixPath(path): opener for path, _, opener in entries}
    roots = [path.parent for path in found if path.name == MANIFEST and ".work" not in path.parts]
    if len(roots) != 1:
        raise InputError(f"{name} holds {len(roots) or 'no'} files named {MANIFEST}. It must hold one dataset.")
    return {str(path.relative_to(roots[0])): opener for path, opener in found.items() if path.is_relative_to(roots[0])}
