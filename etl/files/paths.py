"""Files on this machine or in a store such as S3, and the few things that are done differently there."""

import io
import mmap
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeIs

from etl.model.any_path import AnyPath, path_exists
from etl.model.errors import InputError, TabiyaError
from etl.model.words import format_size

if TYPE_CHECKING:
    from upath import UPath

READ_AHEAD_BYTES = 8 << 20


def is_url(name: object) -> bool:
    return isinstance(name, str) and bool(re.match(r"[a-z][a-z0-9+]+://", name, re.IGNORECASE))


def is_web(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def is_local(path: AnyPath) -> TypeIs[Path]:
    return isinstance(path, Path)


def path_of(name: str | os.PathLike[str]) -> AnyPath:
    """The path that a local name stands for, or any fsspec URL but the web's."""
    if not is_url(name):
        return Path(name)
    from upath import UPath

    try:
        # Listings are not cached, since other processes write what this one lists.
        path = UPath(str(name), use_listings_cache=False)
        return Path(path.path) if "local" in path.fs.protocol else path
    except (ValueError, ImportError) as error:
        hint = 'S3 needs the extra `s3`: pip install ".[s3]" in a clone.' if str(name).startswith("s3") else error
        raise InputError(f"Cannot use {name}. {hint}") from None


def open_exact(path: AnyPath) -> IO[bytes]:
    """Opens a file for small reads here and there, none of which reads ahead."""
    return path.open("rb", buffering=0) if is_local(path) else path.open("rb", cache_type="none")


def open_ahead(path: AnyPath) -> IO[bytes]:
    """Opens a file for a long read in small steps."""
    return path.open("rb") if is_local(path) else path.open("rb", block_size=READ_AHEAD_BYTES)


def open_stream(url: str, start: int = 0) -> IO[bytes]:
    """Opens any URL or local file at an offset."""
    if is_web(url):
        from etl.files.web import Stream

        return io.BufferedReader(Stream(url, start))
    file = open_ahead(path_of(url))
    file.seek(start)
    return file


def read_range(path: AnyPath, start: int, stop: int) -> bytes:
    if not is_local(path):
        return read_ranges(path.parent, [(path.name, start, stop)])[0]
    with path.open("rb", buffering=0) as file:
        return os.pread(file.fileno(), stop - start, start)


def read_ranges(folder: UPath, ranges: Sequence[tuple[str, int, int]]) -> list[bytes]:
    """Reads the named files of a store's folder, each from one offset to another. It asks for many at once."""
    if not ranges:
        return []
    names, starts, stops = zip(*ranges, strict=True)
    parts = folder.fs.cat_ranges([(folder / name).path for name in names], list(starts), list(stops))
    if error := next((part for part in parts if isinstance(part, Exception)), None):
        raise error
    return list(parts)


@contextmanager
def mapped(path: AnyPath) -> Iterator[mmap.mmap | bytes]:
    """The bytes of a whole file. Processes on one machine share the memory of a local one."""
    if not is_local(path):
        yield path.read_bytes()
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as memory:
        yield memory


def sync(path: AnyPath) -> None:
    """Writes a file through to the disk. A store has done so already."""
    if is_local(path):
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def make_folder(path: AnyPath) -> AnyPath:
    """Makes a local folder if it is not there, and returns the path. A store needs no folders."""
    if is_local(path):
        path.mkdir(parents=True, exist_ok=True)
    return path


def move(source: AnyPath, target: AnyPath) -> None:
    """Moves a file within one disk or store, where it appears whole or not at all, or from a disk to a store."""
    make_folder(target.parent)
    if is_local(target):
        assert is_local(source)
        shutil.move(source, target)
    elif is_local(source):
        target.fs.makedirs(target.parent.path, exist_ok=True)
        target.fs.put_file(str(source), target.path)
        source.unlink()
    else:
        source.fs.cp_file(source.path, target.path)
        source.fs.rm_file(source.path)


def remove_folder(folder: AnyPath) -> None:
    if is_local(folder):
        shutil.rmtree(folder)
    elif folder.exists():
        folder.fs.rm(folder.path, recursive=True)


def remove_files(folder: AnyPath, names: Sequence[str]) -> None:
    if is_local(folder):
        for name in names:
            (folder / name).unlink()
    elif names:
        folder.fs.rm([(folder / name).path for name in names])


def size_of(path: Path) -> int:
    """A file's size, or 0 if it is not there."""
    return path.stat().st_size if path_exists(path) else 0


def sizes(folder: AnyPath, suffix: str) -> dict[str, int]:
    """The size of each file in the folder that has this suffix, by name. A store gives them all in one listing."""
    if is_local(folder):
        return {path.name: path.stat().st_size for path in folder.glob(f"[!.]*{suffix}")}
    found = folder.fs.find(folder.path, detail=True)
    return {path.rpartition("/")[2]: entry["size"] for path, entry in found.items() if path.endswith(suffix)}


def list_parquet_files(directory: AnyPath) -> list[AnyPath]:
    """List the Parquet files at any depth, without the `._NAME` companions that macOS writes on exFAT."""
    return list(directory.rglob("[!.]*.parquet"))


def check_free(folder: Path, needed: int, what: str) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise TabiyaError(f"{what} needs {format_size(needed)}, and {folder} has room for {format_size(free)}.")
