"""These routes serve the drill: the next line, and the answers to its cards."""

import re
from typing import Annotated, Any

import chess
from fastapi import APIRouter, Query
from pydantic import Field

from jobs.server.routes.queries import Named, Text
from jobs.server.state import State
from scoring.library import Drill
from scoring.library.drill import DrillLine
from scoring.library.memory import CardId, Memory

CARD = r"(\d{1,20})-([a-h1-8nbrq]{4,5})"

router = APIRouter(prefix="/api/drill", tags=["Library"])


class Next(Named):
    practice: bool = Field(default=False, description="Whether to give a random line, whatever is due.")
    surprises: bool = Field(default=False, description="Whether that may end with a reply that has no answer.")
    postponed: Text = Field(default="", description="Cards that come last, with commas.")


class Answer(Named):
    card: str = Field(pattern=f"^{CARD}$")
    right: bool


class Daily(Named):
    cards: int = Field(ge=0, le=2**53)


@router.get("", summary="How the cards stand, and the line to play next")
def next_line(state: State, query: Annotated[Next, Query()]) -> dict[str, Any]:
    drill = Drill(state.library, query.name)
    line = (
        drill.practice_line(surprises=query.surprises) if query.practice else drill.next_line(_cards(query.postponed))
    )
    return {"standing": drill.standing()._asdict(), "line": line and _line(line)}


@router.post("/answer", summary="Store the first try at a card, and say how the cards then stand")
def answer(state: State, request: Answer) -> dict[str, Any]:
    [card] = _cards(request.card)
    Drill(state.library, request.name).answer(card, is_right=request.right)
    return Drill(state.library, request.name).standing()._asdict()


@router.post("/daily", summary="Set the new cards a day")
def daily(state: State, request: Daily) -> None:
    Memory(state.library, state.library.read(request.name).name).set_daily(request.cards)


def _cards(text: str) -> set[CardId]:
    return {(int(key), uci) for key, uci in re.findall(CARD, text)}


def _line(line: DrillLine) -> dict[str, Any]:
    board, moves = line.start.board(), []
    for each in line.moves:
        moves.append(
            {
                "uci": each.move.uci(),
                "move": board.variation_san([each.move]),
                "card": each.card and "-".join(map(str, each.card)),
                "is_new": each.is_new,
                "explanation": each.explanation,
                "note": each.note,
                "went_wrong": each.went_wrong and each.went_wrong.uci(),
            }
        )
        board.push(each.move)
    start = {"fen": line.start.fen, "play": line.start.play}
    return {"start": start, "side": chess.COLOR_NAMES[line.side], "moves": moves, "leaves_book": line.leaves_book}
