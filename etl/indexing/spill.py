"""Scratch files whose records are grouped in buckets by the top bits of their keys.

A spill is `buckets + 1` little-endian 64-bit offsets from its own start, then the buckets' bytes.
"""

import os
import struct
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

from etl.files.paths import is_local, read_ranges, remove_files, sizes
from etl.model.any_path import AnyPath
from etl.model.budget import Budget
from etl.model.errors import DamageError

if TYPE_CHECKING:
    from upath import UPath

SUFFIX = ".spill"
GAMES_PER_BUCKET = 8192
MIN_BITS, MAX_BITS = 6, 20
OFFSET_BYTES = 8

Part = tuple[bytes, tuple[int, ...]]
"""Some buckets of one spill, and the offsets in the spill at which each starts and the last ends."""


class Gatherer(Protocol):
    """One of the kernel's objects that gather records, and hand them over as a spill."""

    def bytes(self) -> int: ...
    def take(self, bits: int) -> memoryview: ...


@dataclass(frozen=True)
class Spills:
    """One stage's spills. They can be read once they have been `listed`."""

    folder: AnyPath
    bits: int
    files: tuple[tuple[str, int], ...] | None = None
    """The name and the size of each spill."""
    total: int = 0
    """The bytes that were spilled. A reader that finds fewer must not count without the rest."""

    @classmethod
    def for_games(cls, folder: AnyPath, games: int) -> Self:
        return cls(folder, max(MIN_BITS, min((games // GAMES_PER_BUCKET).bit_length(), MAX_BITS)))

    @property
    def buckets(self) -> int:
        return 1 << self.bits

    def write(self, stem: AnyPath, gatherer: Gatherer, additions: Iterable[None], most_bytes: int) -> int:
        """Runs through the additions to a gatherer, spilling it whenever it is full. Returns the bytes spilled."""
        numbers = count()
        spilled = sum(self.add(stem, numbers, gatherer, most_bytes) for _ in additions)
        return spilled + self.add(stem, numbers, gatherer)

    def add(self, stem: AnyPath, numbers: Iterator[int], gatherer: Gatherer, least_bytes: int = 1) -> int:
        """Spills what a gatherer holds, if that is enough."""
        if gatherer.bytes() < least_bytes:
            return 0
        with (self.folder / f"{stem.stem}-{next(numbers)}{SUFFIX}").open("wb") as file:
            return file.write(gatherer.take(self.bits))

    def covering(self, first_key: int, last_key: int) -> range:
        """The buckets that hold these keys."""
        return range(first_key >> 64 - self.bits, (last_key >> 64 - self.bits) + 1)

    def listed(self, total: int | None = None) -> Self:
        """Lists the folder once for all the tasks that read it. `total` is what the writers say that they spilled.

        Only a reader checks the total, since a resumed run may have read and removed the spills already.
        """
        files = tuple(sizes(self.folder, SUFFIX).items())
        return replace(self, files=files, total=sum(size for _, size in files) if total is None else total)

    def ranges(self, most_bytes: int, budget: Budget) -> list[range]:
        """All buckets, in runs of up to about `most_bytes`. Keys are hashes, so the buckets are about equal."""
        runs = budget.tapered(range(self.buckets), lambda _: self.total // self.buckets, most_bytes)
        return [range(run[0], run[-1] + 1) for run in runs]

    def keys(self, buckets: range) -> tuple[int, int]:
        """The first and the last key of some buckets."""
        return buckets.start << 64 - self.bits, (buckets.stop << 64 - self.bits) - 1

    def read(self, buckets: range) -> list[bytes]:
        """These buckets of each spill."""
        return [data for data, _ in self._read(buckets)]

    def read_each(self, buckets: range) -> list[list[bytes]]:
        """For each of these buckets, its part of each spill."""
        parts: list[list[bytes]] = [[] for _ in buckets]
        for data, offsets in self._read(buckets):
            for bucket, (start, end) in zip(parts, pairwise(offsets), strict=True):
                bucket.append(data[start - offsets[0] : end - offsets[0]])
        return parts

    def _read(self, buckets: range) -> list[Part]:
        assert self.files is not None
        folder, files = self.folder, dict(self.files)
        if sum(files.values()) == self.total:
            with suppress(FileNotFoundError):
                parts = _read_here(folder, files, buckets) if is_local(folder) else _read_store(folder, files, buckets)
                if all(len(data) == offsets[-1] - offsets[0] for data, offsets in parts):
                    return [(data, offsets) for data, offsets in parts if data]
        raise DamageError(f"Scratch files in {self.folder} are missing or damaged. Run the command again.")

    def remove(self, but: Collection[str] = ()) -> None:
        """Removes the spills of all tasks but those named."""
        remove_files(self.folder, [name for name in sizes(self.folder, SUFFIX) if name.rpartition("-")[0] not in but])


def _read_here(folder: Path, files: Mapping[str, int], buckets: range) -> list[Part]:
    parts = []
    for name, size in files.items():
        with (folder / name).open("rb", buffering=0) as file:
            head = os.pread(file.fileno(), OFFSET_BYTES * (len(buckets) + 1), OFFSET_BYTES * buckets.start)
            offsets = _offsets(head, buckets, folder, size)
            parts.append((os.pread(file.fileno(), offsets[-1] - offsets[0], offsets[0]), offsets))
    return parts


def _read_store(folder: UPath, files: Mapping[str, int], buckets: range) -> list[Part]:
    """Asks the store twice: for the offsets in all spills, and then for the bytes."""
    start, stop = OFFSET_BYTES * buckets.start, OFFSET_BYTES * (buckets.stop + 1)
    heads = read_ranges(folder, [(name, start, stop) for name in files])
    found = {name: _offsets(head, buckets, folder, files[name]) for name, head in zip(files, heads, strict=True)}
    wanted = {name: offsets for name, offsets in found.items() if offsets[0] < offsets[-1]}
    data = read_ranges(folder, [(name, offsets[0], offsets[-1]) for name, offsets in wanted.items()])
    return list(zip(data, wanted.values(), strict=True))


def _offsets(head: bytes, buckets: range, folder: AnyPath, size: int) -> tuple[int, ...]:
    layout = struct.Struct(f"<{len(buckets) + 1}Q")
    offsets = layout.unpack(head.ljust(layout.size, b"\0"))
    if not 0 < offsets[0] <= offsets[-1] <= size:
        raise DamageError(f"A scratch file in {folder} is damaged. Run the command again.")
    return offsets
