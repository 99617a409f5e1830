"""One player's opening tree, from their games."""

from collections.abc import Collection

import chess
import pyarrow as pa

from etl._native import PositionRows
from etl.model.filter import ALL_GAMES
from etl.model.rules import Rules
from explorer_local.tables.counts import Counts, Rows
from explorer_local.tables.games import COLUMNS, Game
from explorer_local.tables.ratings import recent_rating


class PlayerTree:
    """Gives rows like those of the positions table, but one for each game. A row's `game` counts from the oldest."""

    def __init__(self, games: pa.Table) -> None:
        oldest_first = games.sort_by([("date", "ascending", "at_start"), ("time", "ascending", "at_start")])
        [self.games] = oldest_first.combine_chunks().to_batches() or [pa.RecordBatch.from_pylist([], games.schema)]
        self._rows = PositionRows.of_games(self.games, Rules.for_filter(ALL_GAMES))
        self._rated = self.games["rated"].to_pylist()

    def __len__(self) -> int:
        return len(self.games)

    def rows(self, key: int, rated: bool | None = None) -> Rows:
        here = self._rows.at(key)
        return Rows(here if rated is None else here.of_some_games([each is rated for each in self._rated]))

    def latest_counts(self, key: int, games: int) -> Counts:
        """Counts the last so many games that went on from a position."""
        return Rows(self._rows.at(key).last(games)).counts

    def latest_rating(self, color: chess.Color) -> int | None:
        """Returns the rating of the player, who had that colour, in their latest games."""
        return recent_rating(self.games[f"{chess.COLOR_NAMES[color]}_rating"].drop_null().to_pylist())

    def number(self, row: int) -> int | None:
        """Returns a game's number in the dataset. One that was only reviewed has none."""
        number: int | None = self.games["game"][row].as_py()
        return number

    def games_at(self, rows: Collection[int]) -> dict[int, Game]:
        games = self.games.select(COLUMNS).take(pa.array(list(rows), pa.int64())).to_pylist()
        return {row: Game(**game) for row, game in zip(rows, games, strict=True)}
