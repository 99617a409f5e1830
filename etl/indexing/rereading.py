"""Which sources are readings of one file, though it has grown or was saved again in another way.

Games without ids are compared only between such readings, which share a `start_hash`.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from msgspec.structs import replace

from etl._native import Batch
from etl.dataset.games_file import FileOfGames
from etl.model.manifest import Source
from etl.model.schema import GAMES

COMPARED = ("site", "white", "black", "date", "time", "result", "moves")
ALWAYS_WITH_IDS = ("lichess", "chesscom")

Row = tuple[object, ...]
Mark = tuple[str, *tuple[Row, ...]]


@dataclass(frozen=True)
class Rereading:
    """The rows from one reading of a file that was read more than once. The stored rows count as reading 0."""

    rows: range
    file: int
    number: int


def reread(stored: Sequence[Source], new: Sequence[tuple[Source, int]]) -> tuple[Rereading, ...]:
    """The rows of the files that have several readings. Each new source comes with the number of its reading."""
    readings = [*((source, 0) for source in stored), *new]
    numbers = defaultdict(set)
    for source, number in readings:
        numbers[source.start_hash].add(number)
    return tuple(
        Rereading(source.rows, int(source.start_hash, 16), number)
        for source, number in readings
        if len(numbers[source.start_hash]) > 1
    )


def recognised(
    stored: Sequence[Source], stored_files: Sequence[FileOfGames], new: Sequence[Source], files: Sequence[FileOfGames]
) -> list[Source]:
    """The new sources, each with the `start_hash` of an earlier one that has its bytes, its first game or its last two.

    Of the stored games, only `stored_files` are looked at.
    """
    if len(stored) + len(new) < 2:
        return list(new)
    marks = _Marks([*stored_files, *files])
    new_marks = [list(marks.of(source)) for source in new]
    hashes: dict[Mark | str | None, str] = {}
    for source in stored:
        for mark in source.fingerprint, *(marks.of(source) if any(new_marks) else ()):
            hashes.setdefault(mark, source.start_hash)
    known, sources = {source.start_hash for source in stored}, []
    for source, own in zip(new, new_marks, strict=True):
        keys = [key for key in (source.fingerprint, *own) if key]
        start_hash = source.start_hash
        if start_hash not in known:
            start_hash = next((hashes[key] for key in keys if key in hashes), start_hash)
        known.add(start_hash)
        hashes |= {key: start_hash for key in keys if key not in hashes}
        sources.append(replace(source, start_hash=start_hash))
    return sources


class _Marks:
    """Reads the games at the ends of sources. A file that grows at one end keeps those at the other."""

    def __init__(self, files: Sequence[FileOfGames]) -> None:
        self._files = files
        self._group = lru_cache(maxsize=2)(self._read_group)

    def of(self, source: Source) -> Iterator[Mark]:
        rows = source.rows
        if not rows:
            return
        first, *last = (self._row(number) for number in (rows[0], *rows[-2:]))
        # A run of equal games says nothing of the file that it is in.
        if first and (len(rows) == 1 or first != last[-1]):
            yield "first", first
        if len(rows) > 1 and last[0] and last[1] and last[0] != last[1]:
            yield "last", last[0], last[1]

    def _row(self, number: int) -> Row | None:
        """What is compared of a game, unless it has an id to go by or is in none of the files."""
        index = bisect_right(self._files, number, key=lambda file: file.first_row) - 1
        if index < 0 or number not in self._files[index].rows:
            return None
        group, offset = divmod(number - self._files[index].first_row, GAMES.group_rows)
        [(site, *content)] = self._group(index, group).slice(offset, 1).tuples()
        return None if site in ALWAYS_WITH_IDS else tuple(content)

    def _read_group(self, index: int, group: int) -> Batch:
        return self._files[index].reader().file.group(group, COMPARED)
