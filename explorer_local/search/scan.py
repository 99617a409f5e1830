"""Cuts the games that a search must look at into parts, and takes threads through them.

The kernel works without the interpreter's lock, and a part holds one row group in memory at a time.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import chess

from etl.dataset.dataset import Dataset
from etl.model.budget import cores
from etl.model.errors import InputError
from etl.model.manifest import GamesFile, Manifest
from etl.model.notice import Remedy
from etl.model.progress import Progress
from etl.model.schema import GAMES
from etl.tasks.threads import in_threads
from explorer_local.search.query import Query
from explorer_local.tables.players import rows_of

PART_GAMES = 8 * GAMES.group_rows


class Part(NamedTuple):
    file: GamesFile
    rows: Sequence[int]
    """Ascending places in the file."""


def parts_of(dataset: Dataset, manifest: Manifest, query: Query) -> list[Part]:
    if manifest.lacks_games:
        raise InputError("This dataset was exported without its games, so none can be found.", Remedy.EXPORT_WITH_GAMES)
    files = [file for file in manifest.games if file.may_have(query.keep)]
    found = ((file, _between(dataset, file, query)) for file in files)
    return [Part(file, rows[at : at + PART_GAMES]) for file, rows in found for at in range(0, len(rows), PART_GAMES)]


def _between(dataset: Dataset, file: GamesFile, query: Query) -> Sequence[int]:
    """The places of a file's games between the query's player and opponent, as far as it names them."""
    if not (query.players or query.opponents):
        return range(file.rows)
    found = set[int]()
    for color in chess.COLORS if query.color is None else [query.color]:
        sides = (query.players, color), (query.opponents, not color)
        found |= set.intersection(*(set(rows_of(dataset, file, names, side)) for names, side in sides if names))
    return sorted(found)


def scanned[T](
    work: Callable[[Part], T], parts: Sequence[Part], workers: int | None, progress: Progress
) -> Iterator[tuple[Part, T]]:
    """Yields each part with its result, in order."""
    for part, result in zip(parts, in_threads(work, parts, workers or cores()), strict=True):
        progress.advance(len(part.rows), len(part.rows))
        yield part, result
