"""These routes start engine work, follow it, and fetch a repertoire."""

from dataclasses import replace
from functools import partial
from typing import Any

import chess
from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, Field

from etl.model.words import count
from explorer_local.tables.examples import Limits
from jobs.server import tasks
from jobs.server.edits import EditShown
from jobs.server.engine_jobs import Status
from jobs.server.routes.exploring import ExploreQuery
from jobs.server.routes.files import FILE_RESPONSES, Format, attachment
from jobs.server.routes.graph import Graph, graph_of
from jobs.server.routes.queries import Color, FilterQuery, Named, Position, Text, accounts
from jobs.server.state import ServerState, State
from scoring.library import grow, rebuild
from scoring.library.changes import Room
from scoring.library.growing import depth_from
from scoring.repertoire import Engines, Plan, Repertoire, build_repertoire, save
from scoring.settings import DEFAULT_STRATEGY, PgnStyle, Strategy

MAX_LINES, MAX_POSITIONS = 200, 1000

router = APIRouter(prefix="/api/jobs", tags=["Engine work"])


class EngineRequest(BaseModel):
    nodes: int | None = Field(
        default=None, ge=1, description="For each search. The server's --nodes is the default and the most."
    )

    def engines(self, state: ServerState) -> Engines:
        return replace(state.engines, nodes=min(self.nodes or state.engines.nodes, state.engines.nodes))


class AnalysisRequest(EngineRequest, ExploreQuery):
    pass


class RepertoireRequest(EngineRequest, FilterQuery, Position):
    side: Color
    lines: int = Field(default=Plan.lines, ge=1, le=MAX_LINES)
    cover: int | None = Field(
        default=None,
        ge=1,
        le=MAX_POSITIONS,
        description="In place of lines, answer all that is met once in so many games.",
    )
    learn: int | None = Field(default=None, ge=1, le=MAX_POSITIONS, description="In place of lines, so many positions.")
    no_gambits: bool = False
    strategy: Strategy = DEFAULT_STRATEGY
    opponent: Text = Field(default="", description="A player in the dataset to prepare for.")
    from_games: Text = Field(default="", description="A player whose own moves are kept where they are sound.")
    name: Text | None = Field(default=None, description="Saves it in the library. If empty, under its title.")


class RebuildRequest(EngineRequest, Named):
    pass


class GrowthRequest(EngineRequest, Named, Position):
    lines: int = Field(default=1, ge=1, description="With `moves`, what an edit took away.")
    moves: int = Field(default=1, ge=1)
    edit: int | None = Field(default=None, ge=1, le=2**53, description="The edit with which it is undone.")


class BuiltGraph(Graph):
    order: RepertoireRequest = Field(description="The request that builds it again.")
    traits: list[str] = Field(description="Phrases that tell it from other repertoires with its title.")


@router.post("/analysis", status_code=202, summary="Search a position, its main moves and their common replies")
def start_analysis(state: State, request: AnalysisRequest) -> Status:
    answer = request.answer(state, Limits(tasks.JUDGED_MOVES, 0, 0))
    task = partial(tasks.analysis, state.open_explorer, answer.family, request.filter(), request.engines(state))
    return state.jobs.start("analysis", task, request).status


@router.post("/repertoire", status_code=202, summary="Build a repertoire")
def start_repertoire(state: State, request: RepertoireRequest) -> Status:
    board = request.board()
    depth = depth_from(board, Plan.depth)
    plan = Plan(**request.model_dump(include={"lines", "cover", "learn", "no_gambits", "strategy"}), depth=depth)
    if name := request.name and request.name.strip():
        state.library.check_free(name)
    build = partial(
        build_repertoire,
        side=request.side == "white",
        board=board,
        filter=request.filter(),
        plan=plan,
        engines=request.engines(state),
        opponent=accounts(request.opponent),
        from_games=accounts(request.from_games),
    )
    task = partial(tasks.repertoire, state.open_explorer, build, state.library.folder, name)
    return state.jobs.start("repertoire", task, request).status


@router.post("/growth", status_code=202, summary="Build lines below one position of a library's repertoire")
def start_growth(state: State, request: GrowthRequest) -> Status:
    state.library.read(request.name).key_of(board := request.board())
    work = partial(
        grow, room=Room(board, request.lines, request.moves), engines=request.engines(state), amends=request.edit
    )
    task = partial(tasks.library_work, state.open_explorer, work, state.library.folder, request.name)
    return state.jobs.start("growth", task, request).status


@router.post("/rebuild", status_code=202, summary="Build a library's repertoire again")
def start_rebuild(state: State, request: RebuildRequest) -> Status:
    name, work = state.library.read(request.name).name, partial(rebuild, engines=request.engines(state))
    task = partial(tasks.library_work, state.open_explorer, work, state.library.folder, name)
    return state.jobs.start("rebuild", task, request).status


@router.get("/{id}", summary="How far a job is")
def status(state: State, id: str) -> Status:
    return state.jobs.job(id).status


@router.delete("/{id}", summary="Cancel a job. What it has searched is kept")
def cancel(state: State, id: str) -> Status:
    job = state.jobs.job(id)
    job.cancel()
    return job.status


@router.get("/{id}/graph", response_model=BuiltGraph, summary="A finished repertoire's positions and moves")
def graph(state: State, id: str) -> dict[str, Any]:
    repertoire, order = _repertoire(state, id), state.jobs.job(id).order
    assert isinstance(order, RepertoireRequest)
    return graph_of(repertoire) | {"order": order, "traits": _traits(repertoire, order, order.engines(state))}


def _traits(repertoire: Repertoire, order: RepertoireRequest, engines: Engines) -> list[str]:
    start = repertoire.root.board.root().fen()
    budgets = [f"replies met once in {count(order.cover, 'game')}"] if order.cover else []
    budgets += [f"up to {count(order.learn, 'position')}"] if order.learn else []
    return [
        order.filter().description,
        order.strategy,
        *(budgets or [f"up to {count(order.lines, 'line')}"]),
        *(["no gambits"] if order.no_gambits else []),
        count(engines.nodes, "node") if engines.enabled else "no engine",
        *([count(repertoire.basis.games, "game")] if repertoire.basis else []),
        *([] if start == chess.STARTING_FEN else [f"from {start}"]),
    ]


@router.get("/{id}/file", response_class=Response, responses=FILE_RESPONSES, summary="A finished repertoire as a file")
def file(state: State, id: str, format: Format = "pgn", style: PgnStyle = "tree") -> Response:
    return attachment(format, partial(save, _repertoire(state, id), pgn_style=style))


@router.get("/{id}/changes", summary="What a finished growth or rebuild changed")
def changes(state: State, id: str) -> EditShown:
    if not isinstance(result := state.jobs.job(id).result, EditShown):
        raise HTTPException(404, "That job has changed no repertoire.")
    return result


def _repertoire(state: ServerState, id: str) -> Repertoire:
    if not isinstance(result := state.jobs.job(id).result, Repertoire):
        raise HTTPException(404, "That job has built no repertoire.")
    return result
