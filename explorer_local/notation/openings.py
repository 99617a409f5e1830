"""Opening names, matched by position."""

import csv
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import chess

from etl._native import keys_after, keys_along
from etl.model.errors import InputError
from etl.model.notice import Remedy
from etl.model.position_key import position_key
from explorer_local.notation.position import key_after

BUILT_IN = Path(__file__).with_name("openings.tsv")
COLUMNS = ("eco", "name", "pgn")


@dataclass(frozen=True)
class Opening:
    eco: str
    name: str


class Openings:
    def __init__(self, paths: Iterable[str | os.PathLike[str]] = ()) -> None:
        """Reads Lichess's TSV files or folders of them, or else a short built-in list."""
        self._by_key = {key: opening for path in list(paths) or [BUILT_IN] for key, opening in _read(Path(path))}
        if not self._by_key:
            raise InputError("The files of opening names have a header and no names.", Remedy.CHECK_OPENINGS)

    @property
    def fingerprint(self) -> str:
        """A hash of the names and their positions, whichever files they came from."""
        entries = sorted((key, opening.eco, opening.name) for key, opening in self._by_key.items())
        return hashlib.sha256(json.dumps(entries).encode()).hexdigest()

    def at(self, board: chess.Board) -> Opening | None:
        return self._by_key.get(position_key(board))

    def after(self, board: chess.Board, moves: Sequence[chess.Move]) -> dict[chess.Move, Opening | None]:
        """Names the position after each of some legal moves."""
        return dict(zip(moves, map(self._by_key.get, keys_after(board, moves)), strict=True))

    def on_the_way(self, board: chess.Board) -> Opening | None:
        """Returns the last named position among the board's and those before it."""
        if (opening := self.at(board)) or not board.move_stack:
            return opening
        return self.last_among(keys_along(board.root(), board.move_stack))

    def last_among(self, keys: Sequence[int]) -> Opening | None:
        return next(filter(None, map(self._by_key.get, reversed(keys))), None)


def files_in(folder: Path) -> list[Path]:
    """Lists a folder's files of names. Anything that is not a folder has none."""
    return sorted(folder.glob("[!.]*.[tT][sS][vV]"))


def _read(path: Path) -> Iterator[tuple[int, Opening]]:
    if path.is_dir():
        if not (files := files_in(path)):
            raise InputError(f"{path} holds no .tsv file of opening names.")
        yield from (entry for file in files for entry in _read(file))
        return
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [[" ".join(cell.split()) for cell in row] for row in csv.reader(file, csv.excel_tab)]
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, csv.Error) as error:
        raise InputError(f"Cannot read opening names from {path}: {getattr(error, 'strerror', error)}.") from None
    places: list[int] = []
    for number, row in enumerate(rows, 1):
        header = [cell.lower() for cell in row]
        if set(COLUMNS) <= set(header):
            places = [header.index(name) for name in COLUMNS]
        elif places and any(row):
            eco, name, moves = (row[place] if place < len(row) else "" for place in places)
            try:
                if not (name and moves):
                    raise InputError("The name or the moves are missing.")
                yield key_after(moves), Opening(eco, name)
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
    if not places:
        raise InputError(f"{path} has no header row with the columns {', '.join(COLUMNS)}, separated by tabs.")
