"""What was played from a position, and how it went."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, cast

import chess

from etl._native import PositionRows
from etl.model.filter import ALL_GAMES, Filter
from etl.model.rules import Rules
from explorer_local.notation.arguments import check_argument

MoveSums = Sequence[tuple[int, int, int | None, int, int, int, int, int, int]]
"""Holds the parts of each move, and then its figures in the order of `MoveCounts.sums`. The most played comes first."""


class Row(NamedTuple):
    """Holds a row of the positions table without its key, and the number of its games that give both ratings."""

    uci: str
    speed: str | None
    rating: int | None
    month: str | None
    white: int
    draws: int
    black: int
    rating_sum: int
    expected_sum: int
    game: int
    rated_games: int

    @property
    def games(self) -> int:
        return self.white + self.draws + self.black


@dataclass(frozen=True)
class Rows:
    """Holds a position's rows in the kernel, which filters and adds them. Only iterating makes a `Row` of each."""

    held: PositionRows

    def __len__(self) -> int:
        return len(self.held)

    def __iter__(self) -> Iterator[Row]:
        return map(Row._make, self.held.tuples(Rules.for_filter(ALL_GAMES)))

    @property
    def counts(self) -> Counts:
        return Counts.of_sums(self.held.sums())

    def passing(self, keep: Filter) -> Rows:
        return self if keep is ALL_GAMES else Rows(self.held.passing(Rules.for_filter(keep)))

    def legal_in(self, board: chess.Board) -> Rows:
        """Drops rows of another position with the same 64-bit key, as far as its moves are not legal here."""
        return Rows(self.held.legal_in(board))


@dataclass(frozen=True)
class Results:
    white: int
    draws: int
    black: int

    @property
    def games(self) -> int:
        return self.white + self.draws + self.black

    def points(self, color: chess.Color) -> float:
        """Returns that side's wins plus half the draws."""
        if color is not chess.WHITE and color is not chess.BLACK:
            check_argument("color", color)
        return (self.white if color == chess.WHITE else self.black) + self.draws / 2

    @property
    def variance(self) -> float:
        """Estimates the variance of one game's points. It adds a win for each side, so that it is never 0."""
        games = self.games + 2
        return (self.white + 1 + self.draws / 4) / games - ((self.points(chess.WHITE) + 1) / games) ** 2


@dataclass(frozen=True)
class MoveCounts(Results):
    move: chess.Move
    rated_games: int
    """Counts the games that give both ratings. The two sums are over these games."""
    rating_sum: int
    expected_sum: int

    @property
    def average_rating(self) -> int | None:
        """Gives the mean rating of those who played the move."""
        return rounded_mean(self.rating_sum, self.rated_games)

    @property
    def sums(self) -> tuple[int, ...]:
        return self.white, self.draws, self.black, self.rated_games, self.rating_sum, self.expected_sum

    def surplus(self, color: chess.Color, slope: float) -> float:
        """Returns that side's points beyond half a point a game and beyond what its lead in rating predicts.

        `slope` is that of a `RatingModel`.
        """
        lead = self.expected_sum / 1000 - self.rated_games / 2
        white = self.points(chess.WHITE) - self.games / 2 - slope * lead
        return white if color == chess.WHITE else -white


@dataclass(frozen=True)
class Counts(Results):
    moves: tuple[MoveCounts, ...]
    """The most played move comes first."""

    @classmethod
    def of_sums(cls, sums: MoveSums) -> Self:
        moves, white, draws, black = [], 0, 0, 0
        for start, end, promotion, wins, drawn, losses, rated_games, rating_sum, expected_sum in sums:
            move = chess.Move(start, end, promotion)
            moves.append(MoveCounts(wins, drawn, losses, move, rated_games, rating_sum, expected_sum))
            white, draws, black = white + wins, draws + drawn, black + losses
        return cls(white, draws, black, tuple(moves))

    @classmethod
    def of_each[K](cls, sums: Mapping[K, MoveSums]) -> dict[K, Self]:
        return {key: cls.of_sums(some) for key, some in sums.items()}

    @classmethod
    def pooled(cls, parts: Iterable[Counts]) -> Self:
        sums: dict[chess.Move, Sequence[int]] = {}
        for played in (played for part in parts for played in part.moves):
            sums[played.move] = [a + b for a, b in zip(sums.get(played.move, [0] * 6), played.sums, strict=True)]
        return cls.of_moves(sums)

    def of_move(self, move: chess.Move) -> MoveCounts | None:
        return next((played for played in self.moves if played.move == move), None)

    def surplus(self, color: chess.Color, slope: float) -> float:
        return sum(played.surplus(color, slope) for played in self.moves)

    def without(self, part: Counts) -> Self:
        """Takes the games of `part` away. Counts stop at 0, since `part` may have rare positions that these lack."""
        left = {played.move: played.sums for played in self.moves}
        for played in part.moves:
            if played.move in left:
                left[played.move] = tuple(a - b for a, b in zip(left[played.move], played.sums, strict=True))
        return self.of_moves({move: [max(figure, 0) for figure in sums] for move, sums in left.items()})

    @classmethod
    def of_moves(cls, sums: Mapping[chess.Move, Sequence[int]]) -> Self:
        """Takes each move's figures in the order of `MoveCounts.sums`, and leaves out the moves without games."""
        moves = sorted((move for move in sums if any(sums[move][:3])), key=lambda m: (-sum(sums[m][:3]), m.uci()))
        flat = [(move.from_square, move.to_square, move.promotion, *sums[move]) for move in moves]
        return cls.of_sums(cast(MoveSums, flat))


NO_GAMES = Counts(0, 0, 0, ())


def rounded_mean(total: int, count: int) -> int | None:
    """Returns the mean as a whole number. Halves round up, as Lichess's do."""
    return (2 * total + count) // (2 * count) if count else None
