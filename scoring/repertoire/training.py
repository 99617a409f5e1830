"""Which games built a repertoire, as one PGN tag, so that a back-test can tell whether it meets them again."""

import re
from dataclasses import dataclass, replace
from typing import Self

import chess

from etl.model.errors import InputError
from etl.model.filter import Filter
from etl.model.manifest import Manifest
from etl.model.position_key import position_key
from explorer_local import Explorer
from explorer_local.tables.counts import Rows
from explorer_local.tables.positions import position_rows

SEPARATOR = "; "
"""A repertoire that keeps moves of an earlier one has its games too."""
NAMED_SOURCES, NAME_DIGITS = 12, 6
"""The tag names few sources, and briefly, since some programs cut a tag at 255 characters."""


def rows_at(explorer: Explorer, board: chess.Board, keep: Filter) -> Rows:
    dataset = explorer.dataset
    return dataset.read(lambda manifest: position_rows(dataset, manifest, position_key(board))).passing(keep)


def source_names(manifest: Manifest) -> list[str]:
    return list(dict.fromkeys(source.start_hash[:NAME_DIGITS] for source in manifest.sources))


@dataclass(frozen=True)
class Training:
    """The games that chose a repertoire's moves."""

    filter: Filter
    """The build's filter, narrowed to the months that the dataset had, since it may be given more."""
    holdout: float
    sources: tuple[str, ...]

    @classmethod
    def of(cls, explorer: Explorer, board: chess.Board, keep: Filter, holdout: float) -> Self:
        months = sorted({row.month or "" for row in rows_at(explorer, board, keep)})
        if months and all(months):
            keep = replace(keep, since=months[0], until=months[-1])
        return cls(keep, holdout, tuple(source_names(explorer.dataset.manifest)[:NAMED_SOURCES]))

    @classmethod
    def parse(cls, tag: str) -> tuple[Self, ...]:
        """Gives nothing unless the tag is as Tabiya writes it."""
        found = []
        for part in tag.split(SEPARATOR):
            given = dict(re.findall(r"--(\w+) (\S+)", part))
            try:
                sources, holdout = given["sources"].split(","), float(given["holdout"])
                found.append(cls(Filter.from_options(part), holdout, tuple(sources)))
            except KeyError, ValueError, InputError:
                return ()
        return tuple(each for each in found if 0 <= each.holdout < 1)

    def __str__(self) -> str:
        return f"{self.filter.options} --holdout {self.holdout} --sources {','.join(self.sources)}".strip()
