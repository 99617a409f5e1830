"""What an edit of the library changed, for the page."""

from typing import Self

import chess
from pydantic import BaseModel, Field

from explorer_local.notation.position import line_of
from scoring.library import Edited
from scoring.library.changes import Figures
from scoring.library.records import Place


class ShownPlace(BaseModel):
    fen: str
    play: list[str]
    line: str = Field(description="The moves in words.")

    @classmethod
    def of(cls, board: chess.Board) -> Self:
        place = Place.of(board)
        return cls(fen=place.fen, play=list(place.play), line=line_of(board))


class ShownChange(BaseModel):
    place: ShownPlace
    old: str | None
    new: str | None
    why: str


class ShownRoom(BaseModel):
    place: ShownPlace
    lines: int
    moves: int


class EditShown(BaseModel):
    name: str
    edit: int | None = Field(description="Null if nothing changed.")
    description: str | None
    before: dict[str, str] = Field(description="The figures before it.")
    changes: list[ShownChange]
    room: ShownRoom | None = Field(description="Where /api/jobs/growth may build lines.")

    @classmethod
    def of(cls, edited: Edited) -> Self:
        before, edit, room = edited.before, edited.edit, edited.room
        return cls(
            name=edited.after.name,
            edit=edit.id if edit else None,
            description=edit.description if edit else None,
            before={} if before.is_homework else Figures.of(before).texts(),
            changes=[
                ShownChange(place=ShownPlace.of(c.board), old=c.old, new=c.new, why=c.why) for c in edited.changes
            ],
            room=ShownRoom(place=ShownPlace.of(room.board), lines=room.lines, moves=room.moves) if room else None,
        )
