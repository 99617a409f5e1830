"""These routes serve the page's own files, and what it needs to know of the server."""

from pathlib import Path
from typing import Annotated, get_args

import chess
import chess.svg
from fastapi import APIRouter, FastAPI, Response
from fastapi import Path as InPath
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from etl.model.bins import RATING_BINS, SPEEDS
from jobs.server.engine_jobs import Status
from jobs.server.routes.building import MAX_LINES
from jobs.server.state import State
from scoring.output.synthetic import SYNTHETIC_GAMES
from scoring.settings import DEFAULT_STRATEGY, Plan, Strategy

FILES = Path(__file__).parents[1] / "web"
POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
"""The page loads nothing from elsewhere, runs no inline script, and may not be framed by another site."""

router = APIRouter(tags=["Page"])


class About(BaseModel):
    games: int
    months: tuple[str, str] | None = Field(description="The first and the last.")
    synthetic: bool
    synthetic_label: str | None = Field(description="The sentence that says so, if the games are synthetic.")
    masters: bool
    reviews: str = Field(description="Changes whenever the stored reviews do. Empty without any.")
    speeds: list[str]
    ratings: list[int]
    strategies: list[str]
    strategy: str
    lines: int
    max_lines: int
    nodes: int | None = Field(description="The most for a search. Null under --no-engine.")
    running: Status | None


@router.get("/api/about", summary="The dataset, the choices that forms offer, and the job that is running")
def about(state: State) -> About:
    manifest, running = state.explorer.dataset.manifest, state.jobs.running
    return About(
        games=manifest.counted_games,
        months=manifest.months,
        synthetic=manifest.synthetic,
        synthetic_label=SYNTHETIC_GAMES if manifest.synthetic else None,
        masters=state.masters is not None,
        reviews="".join(file.sha256[:8] for file in manifest.reviews),
        speeds=list(SPEEDS),
        ratings=list(RATING_BINS),
        strategies=list(get_args(Strategy)),
        strategy=DEFAULT_STRATEGY,
        lines=Plan.lines,
        max_lines=MAX_LINES,
        nodes=state.engines.nodes if state.engines.enabled else None,
        running=running.status if running else None,
    )


@router.get("/", include_in_schema=False)
async def index() -> Response:
    return FileResponse(FILES / "index.html", headers={"Content-Security-Policy": POLICY})


@router.get("/pieces/{name}.svg", include_in_schema=False)
async def piece(name: Annotated[str, InPath(pattern="^[wb][PNBRQK]$")]) -> Response:
    drawn = chess.Piece.from_symbol(name[1] if name[0] == "w" else name[1].lower())
    return Response(chess.svg.piece(drawn), media_type="image/svg+xml")


def mount_files(app: FastAPI) -> None:
    for folder in "js", "css":
        app.mount(f"/{folder}", StaticFiles(directory=FILES / folder))
