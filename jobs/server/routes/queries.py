"""Reads the parameters that routes share. They give the same `Board` and `Filter` as the command line."""

from functools import lru_cache
from typing import Annotated, ClassVar, Literal

import chess
from pydantic import BaseModel, Field

from etl.model.bins import RATING_BINS, SPEEDS
from etl.model.errors import InputError
from etl.model.filter import Filter
from explorer_local.notation.position import check_variant, parse_position

MAX_TEXT = 8000

Text = Annotated[str, Field(max_length=MAX_TEXT)]
Color = Literal["white", "black"]

_filter = lru_cache(maxsize=256)(Filter)


def listed(values: list[str]) -> str | None:
    """Joins a list that has commas or repeats its parameter. An empty list gives `None`."""
    return ",".join(values).strip(", ") or None


def accounts(player: str) -> list[str]:
    """Splits names at semicolons, since commas would cut `Carlsen, M.` in two."""
    return [name.strip() for name in player.split(";") if name.strip()]


class Named(BaseModel):
    name: Text = Field(description="Of a repertoire or a homework in the library.")


class PlayerNames(BaseModel):
    player: Text = Field(description="In any letter case. Semicolons part one person's several accounts.")

    def names(self) -> list[str]:
        if not (names := accounts(self.player)):
            raise InputError("player: Give a name.")
        return names


class Position(BaseModel):
    variant: str = Field(default="standard", description="Only standard chess is counted.")
    fen: Text = Field(default="", description="The position to start from. Underscores may stand for spaces.")
    play: Text = Field(default="", description="Moves from there, in UCI, with commas.", examples=["e2e4,e7e5"])

    def board(self) -> chess.Board:
        check_variant(self.variant)
        words = self.play.replace(",", " ").split()
        board = parse_position(self.fen or None, " ".join(words))
        if len(board.move_stack) != len(words):  # The reader of PGN passes over comments, numbers and results.
            raise InputError(f"play: {self.play[:60]!r} holds something that is not a move.")
        return board


class FilterQuery(BaseModel):
    speeds: list[Text] = Field(
        default=[], description=f"Of {', '.join(SPEEDS)}, with commas.", examples=[["blitz,rapid"]]
    )
    ratings: list[Text] = Field(
        default=[], description=f"Bins, of {', '.join(map(str, RATING_BINS))}, with commas.", examples=[["1600,1800"]]
    )
    since: Text = Field(default="", description="The first month, as YYYY-MM.", examples=["2013-01"])
    until: Text = Field(default="", description="The last month, as YYYY-MM.", examples=["2030-12"])

    allows_reversed_months: ClassVar[bool] = False

    def filter(self) -> Filter:
        conditions = listed(self.speeds), listed(self.ratings), self.since or None, self.until or None
        return _filter(*conditions, allow_reversed=self.allows_reversed_months)
