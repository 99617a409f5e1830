"""Finds where a game leaves an opening book. Positions are looked up by hash, so move order does not matter."""

from functools import cache, partial
from pathlib import Path
from typing import Protocol

import chess
import chess.polyglot

from etl.model.errors import InputError
from etl.model.filter import Filter
from etl.model.words import count
from explorer_local import Explorer
from explorer_local.tables.positions import position_counts
from scoring.review.positions import Positions
from scoring.review.reading import digest

LEAST_GAMES, GAMES_PER_BOOK_GAME = 10, 100_000
"""By default a book position needs ten games, or one in 100,000 of all games if that is more."""
SAMPLED_KEYS = 1 << 20
"""A Polyglot book has no checksum, but its keys ascend. Up to this many, evenly spread, are checked."""


class Book(Protocol):
    name: str
    fingerprint: str
    """It changes whenever an answer may."""

    def keeps(self, game: Positions, ply: int) -> bool:
        """Says whether that ply reaches a position of the book, or is listed there."""


def exit_ply(book: Book, game: Positions) -> int | None:
    return next((ply for ply in range(1, len(game.ucis) + 1) if not book.keeps(game, ply)), None)


class PolyglotBook:
    def __init__(self, path: Path) -> None:
        try:
            self._reader = chess.polyglot.open_reader(path)
        except OSError as error:
            cause = error.strerror or "it is cut off, or is not a Polyglot book"
            raise InputError(f"The book {path} cannot be read: {cause}.") from None
        data, size = self._reader.mmap, chess.polyglot.ENTRY_STRUCT.size
        keys = [data[at : at + 8] for at in range(0, len(data), size * (len(self._reader) // SAMPLED_KEYS + 1))]
        if not keys or keys != sorted(keys) or not any(keys[-1]):
            cause = "its positions are out of order" if keys and any(keys[-1]) else "it has no positions"
            raise InputError(f"The book {path} is damaged, or is not a Polyglot book: {cause}.")
        self.name = path.name.encode(errors="replace").decode()
        self.fingerprint = digest(self.name, memoryview(data))

    def keeps(self, game: Positions, ply: int) -> bool:
        if self._reader.get(game.board(ply), minimum_weight=0):
            return True
        listed = self._reader.find_all(game.board(ply - 1), minimum_weight=0)
        return any(entry.move.uci() == game.ucis[ply - 1] for entry in listed)


class DatasetBook:
    """This book holds the positions and moves that enough of the filter's games have."""

    def __init__(self, explorer: Explorer, keep: Filter, min_games: int | None) -> None:
        manifest, games = explorer.dataset.manifest, explorer.lookup(chess.Board(), keep).games
        self._dataset, self._keep, self._moves_at = explorer.dataset, keep, cache(self._listed)
        self.min_games = min_games or max(LEAST_GAMES, games // GAMES_PER_BOOK_GAME)
        self.is_empty = games < self.min_games
        all_games = count(games, "synthetic game" if manifest.synthetic else "game")
        self.name = f"positions in {self.min_games:,} or more of {all_games}"
        self.fingerprint = digest(self.name, keep.options, manifest.positions)

    def keeps(self, game: Positions, ply: int) -> bool:
        before, after = map(self._moves_at, game.keys[ply - 1 : ply + 1])
        return after is not None or game.ucis[ply - 1] in (before or ())

    def _listed(self, key: int) -> set[str] | None:
        """Gives the book's moves in a position, or `None` if the position is not in the book."""
        [counts] = self._dataset.read(partial(position_counts, self._dataset, [key], self._keep))
        listed = {played.move.uci() for played in counts.moves if played.games >= self.min_games}
        return listed if counts.games >= self.min_games else None
