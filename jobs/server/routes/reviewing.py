"""Serves the stored reviews. Each answer is that of the command of the same name."""

from collections.abc import Hashable
from dataclasses import asdict, replace
from threading import Lock
from typing import Annotated, Any

import chess
from cachetools import LRUCache, cached
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from etl.model.errors import InputError
from explorer_local import Explorer
from jobs.server.remedies import for_page
from jobs.server.routes.queries import Color, FilterQuery, Named, PlayerNames, Position, Text
from jobs.server.state import ServerState, State
from scoring import review
from scoring.moves.soundness import is_sound
from scoring.review.against_library import repertoires_in
from scoring.review.export.blunders import PUZZLES_NOTE, blunder_note
from scoring.review.homework import save_homework
from scoring.review.insights.puzzles import Puzzles, Wanted, find_puzzles
from scoring.review.insights.selection import Selection

CACHED_INSIGHTS = 8
ASKING_THE_ENGINE = Lock()
"""A solution takes two or three searches, which are too short for a job. They run one at a time."""

router = APIRouter(prefix="/api/reviews", tags=["Reviews"])


class ReviewedPlayer(BaseModel):
    name: str
    games: int


class PlayersGames(FilterQuery, PlayerNames):
    color: Color | None = None

    def side(self) -> chess.Color | None:
        return None if self.color is None else self.color == "white"


class GamesQuery(PlayersGames):
    model: review.Model = "chessmetrics"


class InsightsQuery(GamesQuery):
    peer_rating: int | None = Field(default=None, ge=0, le=9999)


class PuzzlesQuery(PlayersGames):
    mistakes: bool = Field(default=False, description="Whether to take Mistakes too, not only Blunders.")
    phase: Text = Field(default="", description="opening, middlegame or endgame.")
    opening: Text = Field(default="", description="A part of its name, or the start of its ECO code.")
    best: int | None = Field(default=None, ge=1, description="Only so many, the costliest.")

    def found(self, explorer: Explorer) -> Puzzles:
        wanted = Wanted(self.mistakes, self.phase, self.opening, self.best)
        return find_puzzles(Selection.of(explorer.dataset, self.names(), self.filter(), self.side()), wanted)


class HomeworkRequest(PuzzlesQuery, Named):
    pass


@router.get(
    "/players", response_model=list[ReviewedPlayer], summary="Everyone in the reviewed games, the most games first"
)
def players(state: State) -> list[review.ReviewedPlayer]:
    return review.reviewed_players(state.explorer)


@router.get("/insights", summary="As `tabiya insights --json`, with its report's `findings`, `sections` and `charts`")
def insights(state: State, query: Annotated[InsightsQuery, Query()]) -> dict[str, Any]:
    return _insights(state, query)


def _basis_of_insights(state: ServerState, query: InsightsQuery) -> Hashable:
    manifest = state.explorer.dataset.manifest
    tables = manifest.reviews, manifest.games, manifest.positions, manifest.evals
    return (
        state,
        state.explorer.openings,
        query.model_dump_json(),
        tables,
        tuple(repertoires_in(state.library, query.names())),
    )


@cached(LRUCache(CACHED_INSIGHTS), _basis_of_insights, Lock())
def _insights(state: ServerState, query: InsightsQuery) -> dict[str, Any]:
    from scoring.review.export.charts import charts  # These need polars, which would slow the server's start.
    from scoring.review.export.findings import findings
    from scoring.review.export.leaks import leaks
    from scoring.review.export.scores import own_score
    from scoring.review.export.tables import sections, time_left

    found = review.player_insights(
        state.explorer,
        query.names(),
        query.filter(),
        color=query.side(),
        model=query.model,
        peer_rating=query.peer_rating,
        library=state.library,
    )
    return {
        **found,
        "clock": [{**row, "name": time_left(row["seconds"])} for row in found["clock"]],
        "score_text": own_score(found),
        "findings": findings(found),
        "leaks": [asdict(leak) for leak in leaks(found["peers"])],
        "sections": {name: asdict(each) | {"note": for_page(each.note)} for name, each in sections(found).items()},
        "charts": {name: asdict(chart) for name, chart in charts(found).items()},
    }


@router.get(
    "/games",
    response_model=list[dict[str, Any]],
    summary="A player's games as in `tabiya review --json`, less their moves, the newest first",
)
def games(state: State, query: Annotated[GamesQuery, Query()]) -> list[review.ListedGame]:
    return review.player_games(state.explorer, query.names(), query.filter(), color=query.side(), model=query.model)


@router.get("/game", summary="One of them, with its moves and a `note` on what a blunder is")
def game(state: State, game: Text, model: review.Model = "chessmetrics") -> dict[str, Any]:
    return {**review.reviewed_game(state.explorer, game, model=model), "note": blunder_note(model)}


@router.get("/puzzles", summary="As `tabiya puzzles --json`, with a `note` on what a blunder is")
def puzzles(state: State, query: Annotated[PuzzlesQuery, Query()]) -> dict[str, Any]:
    return {**query.found(state.explorer).to_json(), "note": PUZZLES_NOTE}


@router.post("/homework", summary="Keep those puzzles in the library, and give the name that they have there")
def homework(state: State, request: HomeworkRequest) -> str:
    return save_homework(state.library, request.name, request.found(state.explorer)).name


@router.get("/sound", summary="Whether the last move of `play` will do as a solution. Null if no stored eval says")
def sound(state: State, query: Annotated[Position, Query()]) -> bool | None:
    return is_sound(state.explorer.dataset, *_last_move(query))


@router.post("/sound", summary="The same, for which the engine is asked if need be")
def searched_sound(state: State, query: Position) -> bool | None:
    with ASKING_THE_ENGINE:
        return is_sound(state.explorer.dataset, *_last_move(query), replace(state.engines, workers=1))


def _last_move(query: Position) -> tuple[chess.Board, chess.Move]:
    if not (board := query.board()).move_stack:
        raise InputError("play: Give a move.")
    return board, board.pop()
