"""These are Lichess's own routes, with its parameters and defaults."""

import re
from collections.abc import Callable
from typing import Annotated, Any

import chess
import msgspec
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import Field

from etl.model.bins import month_number, month_of_number
from etl.model.errors import InputError
from etl.model.filter import Filter
from etl.model.position_key import position_key
from explorer_local.answer import MODES, results_json
from explorer_local.notation.line import taking_the_rook
from explorer_local.tables.counts import NO_GAMES, Rows
from explorer_local.tables.examples import Limits
from explorer_local.tables.trends import by_month
from explorer_local.tables.whole_games import game_pgn, row_with_id
from jobs.server.cached_route import CachedMastersRoute, CachedPlayerRoute, CachedRoute
from jobs.server.routes import shapes
from jobs.server.routes.queries import Color, FilterQuery, PlayerNames, Position, Text, listed
from jobs.server.state import State
from scoring.engine.table import best_of, stored_searches

MOVES, TOP_GAMES, RECENT_GAMES, MAX_RECENT_GAMES, TOP_MASTERS_GAMES = 12, 4, 4, 8, 15
ID_DIGITS = 8
FIRST_MONTH = "1952-01"
"""Lichess knows no earlier month."""
PGN = "application/x-chess-pgn"

cached = APIRouter(tags=["Lichess"], route_class=CachedRoute)
cached_player = APIRouter(tags=["Lichess"], route_class=CachedPlayerRoute)
cached_masters = APIRouter(tags=["Lichess"], route_class=CachedMastersRoute)
router = APIRouter(tags=["Lichess"])
ROUTERS = cached, cached_player, cached_masters, router

Endpoint = Callable[..., Response]


def _get(on: APIRouter, path: str, *older_paths: str, **description: Any) -> Callable[[Endpoint], Endpoint]:
    """Adds a route. Like Lichess's, it also answers HEAD and under its older paths, which OpenAPI does not list."""

    def add(endpoint: Endpoint) -> Endpoint:
        on.add_api_route(path, endpoint, **description)
        for each in path, *older_paths:
            on.add_api_route(each, endpoint, methods=["GET", "HEAD"], include_in_schema=False)
        return endpoint

    return add


class Json(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return msgspec.json.encode(content)


class JsonLine(Json):
    media_type = "application/x-ndjson"

    def render(self, content: Any) -> bytes:
        return super().render(content) + b"\n"


def _games(default: int, most: int) -> Any:
    return Field(default, ge=0, description=f"How many to give. More than {most} gives {most}.")


class GamesQuery(FilterQuery, Position):
    allows_reversed_months = True


class LichessQuery(GamesQuery):
    moves: int = Field(default=MOVES, ge=0, description="How many to give.")
    topGames: int = _games(TOP_GAMES, TOP_GAMES)
    recentGames: int = _games(RECENT_GAMES, MAX_RECENT_GAMES)
    history: bool = Field(default=False, description="Whether to give the results of each month.")


class PlayerQuery(GamesQuery, PlayerNames):
    color: Color
    modes: list[Text] = Field(default=[], description="Of rated and casual, with commas.", examples=[["rated"]])
    moves: int | None = Field(default=None, ge=0, description="How many to give; else all.")
    recentGames: int = _games(MAX_RECENT_GAMES, MAX_RECENT_GAMES)

    def rated(self) -> bool | None:
        modes = {mode.strip().lower() for mode in (listed(self.modes) or "rated,casual").split(",")}
        if unknown := modes - set(MODES.values()):
            raise InputError(f"Unknown mode {min(unknown)!r}. The modes are rated and casual.")
        return None if len(modes) > 1 else "rated" in modes


class MastersQuery(Position):
    since: int | None = Field(default=None, ge=0, le=9999, description="The first year.")
    until: int | None = Field(default=None, ge=0, le=9999, description="The last year.")
    moves: int = Field(default=MOVES, ge=0, description="How many to give.")
    topGames: int = _games(TOP_MASTERS_GAMES, TOP_MASTERS_GAMES)

    def filter(self) -> Filter:
        since, until = (None if year is None else f"{year:04}" for year in (self.since, self.until))
        return Filter(since=since, until=until, allow_reversed=True)


@_get(cached, "/lichess", response_model=shapes.LichessAnswer, summary="The moves played from a position")
def lichess(state: State, query: Annotated[LichessQuery, Query()]) -> Response:
    keep = query.filter()
    limits = Limits(query.moves, min(query.topGames, TOP_GAMES), min(query.recentGames, MAX_RECENT_GAMES))
    answer = state.explorer.explore(query.board(), keep, limits=limits)
    document = answer.to_json()
    if query.history:
        document["history"] = _history(answer.rows, keep)
    return Json(document)


@_get(cached, "/lichess/history", response_model=shapes.LichessAnswer, summary="Only the totals, and each month's")
def lichess_history(state: State, query: Annotated[GamesQuery, Query()]) -> Response:
    return lichess(state, LichessQuery(**query.model_dump(), moves=0, topGames=0, recentGames=0, history=True))


def _history(rows: Rows, keep: Filter) -> list[dict[str, Any]]:
    """Gives the same months for all speeds and ratings, so that a client can compare them. They start at `since`."""
    if not (months := list(by_month(rows, Filter(since=keep.since, until=keep.until, allow_reversed=True)))):
        return []
    first = min(months[0], max(keep.since, FIRST_MONTH)) if keep.since else months[0]
    counts = by_month(rows, keep)
    span = map(month_of_number, range(month_number(first), month_number(months[-1]) + 1))
    return [{"month": month, **results_json(counts.get(month, NO_GAMES))} for month in span]


@_get(
    cached_player,
    "/player",
    "/personal",
    response_class=JsonLine,
    responses={200: {"model": shapes.PlayerAnswer}},
    summary="The same in one player's games, as one line of NDJSON",
)
def player(state: State, query: Annotated[PlayerQuery, Query()]) -> Response:
    answer = state.explorer.explore(
        query.board(),
        query.filter(),
        player=query.names(),
        color=query.color == "white",
        rated=query.rated(),
        limits=Limits(query.moves, TOP_GAMES, min(query.recentGames, MAX_RECENT_GAMES)),
    )
    return JsonLine(answer.to_json() | {"queuePosition": 0})


@_get(
    cached_masters,
    "/masters",
    "/master",
    response_model=shapes.MastersAnswer,
    summary="The same in the dataset of --masters",
)
def masters(state: State, query: Annotated[MastersQuery, Query()]) -> Response:
    limits = Limits(query.moves, min(query.topGames, TOP_MASTERS_GAMES), 0)
    answer = state.source(masters=True).explore(query.board(), query.filter(), limits=limits)
    document = answer.to_json()
    for example, game in answer.games_in(document):
        del game["speed"], game["mode"]
        game["id"] = game["id"] or f"{answer.examples.numbers[example]:0{ID_DIGITS}}"
    del document["recentGames"]
    return Json(document)


@_get(
    router,
    "/masters/pgn/{id:path}",  # The ids of Chess.com's daily games have a slash.
    "/master/pgn/{id:path}",
    response_class=PlainTextResponse,
    responses={200: {"content": {PGN: {"schema": {"type": "string"}}}}},
    summary="A game that /masters has named, as plain text if the request accepts that by name",
)
def masters_game(state: State, id: str, request: Request) -> Response:
    dataset = state.source(masters=True).dataset
    row = row_with_id(dataset, id)
    if row is None and re.fullmatch(r"[0-9]{1,18}", id):
        row = int(id)
    if row is None or not (pgn := game_pgn(dataset, row)):
        raise HTTPException(404, "No master game has that id.")
    return PlainTextResponse(pgn, media_type=None if "text/" in request.headers.get("accept", "") else PGN)


@_get(router, "/api/cloud-eval", response_model=shapes.CloudEval, summary="A position's stored search")
def cloud_eval(
    state: State,
    fen: Annotated[Text, Query(min_length=1)],
    multiPv: Annotated[int, Query(ge=1)] = 1,
    variant: str = "standard",
) -> Response:
    board = Position(variant=variant, fen=fen).board()
    key = position_key(board)
    searches = [search for search in stored_searches(state.explorer.dataset, [key])[key] if search.best.moves]
    width = min(multiPv, max((search.width for search in searches), default=0))
    search = best_of(search for search in searches if search.width >= width)
    if not search:
        raise HTTPException(404, "No search of this position is stored.")
    lines = [
        {"moves": " ".join(taking_the_rook(board, map(chess.Move.from_uci, line.moves)))}
        | ({"mate": line.eval.mate} if line.eval.mate else {"cp": line.eval.cp})
        for line in search.lines[:multiPv]
    ]
    return Json({"fen": board.fen(), "knodes": (search.nodes or 0) // 1000, "depth": search.depth or 0, "pvs": lines})
