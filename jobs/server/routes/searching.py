"""These routes find whole games, and the plans that follow a position or a pawn structure."""

from typing import Annotated, Any

import chess
from fastapi import APIRouter, Query
from pydantic import Field

from jobs.server.remedies import for_page
from jobs.server.routes.queries import Color, FilterQuery, Position, Text, accounts
from jobs.server.state import State
from scoring.plans import Plans, find_plans

LISTED, MOST_LISTED = 20, 500
BOARD = "The first field of a FEN."

router = APIRouter(prefix="/api", tags=["Page"])


class PlansQuery(FilterQuery, Position):
    masters: bool = False
    pawns: Text = Field(default="", description=f"Exactly these pawns. {BOARD}")

    def position(self) -> chess.Board | None:
        return self.board() if self.fen or self.play else None


class SearchQuery(PlansQuery):
    pieces: Text = Field(default="", description=f"These pieces on these squares. {BOARD}")
    material: Text = Field(default="", description="White's men and then Black's.", examples=["KRPKR"])
    either_color: bool = False
    player: Text = ""
    color: Color | None = None
    opponent: Text = ""
    result: Text = Field(default="", examples=["1-0"])
    eco: Text = Field(default="", examples=["B90-B99"])
    limit: int = Field(default=LISTED, ge=0, le=MOST_LISTED)
    latest: bool = False


@router.get("/search", summary="What `tabiya search` finds")
def search(state: State, query: Annotated[SearchQuery, Query()]) -> dict[str, Any]:
    found = state.source(masters=query.masters).search(
        query.position(),
        query.filter(),
        pieces=query.pieces or None,
        pawns=query.pawns or None,
        material=query.material or None,
        either_color=query.either_color,
        player=accounts(query.player) or None,
        color=None if query.color is None else query.color == "white",
        opponent=accounts(query.opponent) or None,
        result=query.result or None,
        eco=query.eco or None,
        limit=query.limit,
        latest=query.latest,
    )
    return found.to_json() | {"caveats": list(map(for_page, found.caveats))}


@router.get("/plans", summary="What `tabiya plans` finds")
def plans(state: State, query: Annotated[PlansQuery, Query()]) -> dict[str, Any]:
    explorer = state.source(masters=query.masters)
    return _worded(find_plans(explorer, query.position(), query.filter(), pawns=query.pawns or None))


def _worded(found: Plans) -> dict[str, Any]:
    """Adds each plan and its figures as the terminal writes them."""
    document = found.to_json()
    for side in chess.COLORS:
        for route, fields in zip(found.of(side), document[chess.COLOR_NAMES[side]], strict=True):
            share, scores = found.figures(route)
            fields |= {"text": route.text, "share_text": share, "score_text": scores}
    for model, fields in zip(found.model_games, document["model_games"], strict=True):
        fields["shows"] = model.shows and model.shows.text
    return document | {"caveats": list(map(for_page, found.caveats))}
