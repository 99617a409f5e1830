"""Counts the pawn breaks and the manoeuvres that follow a pattern, scores them, and finds games that show them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import chess

from etl._native import Routes, Search
from etl.dataset.dataset import Dataset
from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.manifest import Manifest
from etl.model.notice import Notice, Remedy
from etl.model.progress import SILENT, Progress
from explorer_local import Explorer, Match
from explorer_local.notation.arguments import check_arguments
from explorer_local.search.found import matches_at
from explorer_local.search.pattern import Pattern
from explorer_local.search.query import Query
from explorer_local.search.scan import Part, parts_of, scanned
from explorer_local.tables.counts import Results
from scoring.estimate import Estimate, clamped
from scoring.output.figures import HANDFUL_GAMES, score_text

if TYPE_CHECKING:
    from etl import _native

Kind = Literal["break", "advance", "manoeuvre", "move"]

PLIES = 20
"""Each side's next ten moves count."""
LEAST_SHARE, LEAST_GAMES = 0.02, 2
SHOWN: dict[Kind, int] = {"break": 6, "advance": 5, "manoeuvre": 6, "move": 6}
SAME_GAMES = 0.8
"""A route is left out if a longer one that ends with it has this share of its games."""
MODEL_GAMES = 3
"""Each side gets up to this many."""
CASTLING = 7


@dataclass(frozen=True)
class Route:
    """One man's moves in a row, such as `b4` and `b5`, or `Nd2`, `Nf1` and `Ng3`."""

    moves: tuple[str, ...]
    kind: Kind
    games: int
    share: float
    score: Estimate
    """What its side scored in those games, once ratings are allowed for."""
    end: tuple[chess.Piece, chess.Square]
    """The man, and where he arrives."""
    model: tuple[int, int] | None
    """The number of the best game that its side won with it, and the ply at which that game came to the pattern."""

    @property
    def text(self) -> str:
        """Writes it as annotators do, like `Nd2–f1–g3`."""
        return "–".join([self.moves[0], *(move[-2:] for move in self.moves[1:])])

    def to_json(self) -> dict[str, Any]:
        score = {"score": clamped(self.score.value), "interval": self.score.score_interval}
        return {"moves": list(self.moves), "kind": self.kind, "games": self.games, "share": self.share, **score}


class ModelGame(NamedTuple):
    game: Match
    winner: chess.Color
    shows: Route | None

    def to_json(self) -> dict[str, Any]:
        shows = list(self.shows.moves) if self.shows else []
        return {**self.game.to_json(), "side": chess.COLOR_NAMES[self.winner], "moves": shows}


class Tallied(NamedTuple):
    """What follows one pattern. Each side has its routes, and all its games as a route of no moves."""

    routes: Mapping[chess.Color, list[Route]]
    overall: Mapping[chess.Color, Route]

    @property
    def games(self) -> int:
        return self.overall[chess.WHITE].games


@dataclass(frozen=True)
class Plans:
    games: int
    white: list[Route]
    """The most played comes first."""
    black: list[Route]
    score: Estimate | None
    """What White scored in all the games, once ratings are allowed for."""
    model_games: list[ModelGame]
    synthetic: bool
    caveats: list[Notice]

    def of(self, side: chess.Color) -> list[Route]:
        return self.white if side == chess.WHITE else self.black

    def figures(self, route: Route) -> tuple[str | None, str | None]:
        """Writes a route's share and its score, each only if there are enough games for a percentage."""
        share = f"{route.share:.0%}" if self.games >= HANDFUL_GAMES else None
        return share, score_text(route.score, 0) if route.games >= HANDFUL_GAMES else None

    def to_json(self) -> dict[str, Any]:
        return {
            "games": self.games,
            "white": [route.to_json() for route in self.white],
            "black": [route.to_json() for route in self.black],
            "model_games": [model.to_json() for model in self.model_games],
            "white_score": self.score and clamped(self.score.value),
            "white_interval": self.score and self.score.score_interval,
            "synthetic": self.synthetic,
        }


@check_arguments
def find_plans(
    explorer: Explorer,
    board: chess.Board | None = None,
    filter: Filter = ALL_GAMES,
    *,
    pawns: str | chess.BaseBoard | None = None,
    workers: int | None = None,
    progress: Progress = SILENT,
) -> Plans:
    """Counts what is played in the ten moves after a game first has the position, or exactly those pawns."""
    from explorer_local.tables.ratings import RatingModel  # numpy is slow to import.

    if not (pattern := Pattern.of(board, pawns=pawns)):
        raise InputError("Plans start from a position or from a pawn structure.", Remedy.GIVE_PATTERN)
    dataset, query = explorer.dataset, Query(pattern, keep=filter)

    def read(manifest: Manifest) -> Plans:
        parts, slope = parts_of(dataset, manifest, query), RatingModel.fitted(dataset, filter).slope
        found = tally(dataset, query.compiled(), parts, slope, workers, progress).get(0)
        caveats = [] if all(part.file.whole for part in parts) else [_only_openings(manifest)]
        if not found:
            return Plans(0, [], [], None, [], manifest.synthetic, caveats)
        white, black = (found.routes[side] for side in (chess.WHITE, chess.BLACK))
        models = [model for side in chess.COLORS for model in model_games(dataset, manifest, found, side, MODEL_GAMES)]
        return Plans(found.games, white, black, found.overall[chess.WHITE].score, models, manifest.synthetic, caveats)

    return dataset.read(read)


def _only_openings(manifest: Manifest) -> Notice:
    return Notice(f"Some games are stored only up to ply {manifest.settings.max_ply}.", Remedy.MAKE_GAMES_WHOLE)


def tally(
    dataset: Dataset, search: Search, parts: Sequence[Part], slope: float, workers: int | None, progress: Progress
) -> dict[int, Tallied]:
    """Counts what follows each of a search's patterns that some game has. `slope` is that of a `RatingModel`."""
    routes = Routes(PLIES)

    def add(part: Part) -> None:
        routes.add(search, dataset.games_in(part.file), part.rows, part.file.first_row)

    progress.stage("Finding plans", sum(len(part.rows) for part in parts))
    for _ in scanned(add, parts, workers, progress):
        pass
    by_pattern = groupby(routes.common(LEAST_SHARE), key=lambda route: route["pattern"])
    return {pattern: _tallied(list(found), slope) for pattern, found in by_pattern}


def _tallied(found: Sequence[_native.Route], slope: float) -> Tallied:
    games = max(sum(route["tally"]["results"]) for route in found)
    least, scored = min(games, LEAST_GAMES), partial(_route, games=games, slope=slope)
    overall = {route["is_white"]: scored(route) for route in found if not route["squares"]}
    common = [route for route in found if route["squares"] and sum(route["tally"]["results"]) >= least]
    return Tallied(
        {side: _chosen(scored(r) for r in common if r["is_white"] == side) for side in chess.COLORS}, overall
    )


def _route(found: _native.Route, games: int, slope: float) -> Route:
    squares, counted, role = found["squares"], found["tally"], found["role"]
    results = Results(*counted["results"])  # The side's own wins stand where White's do.
    letter = "" if role in (0, chess.PAWN, CASTLING) else chess.piece_symbol(role).upper()
    moves = tuple(letter + chess.square_name(square) for square in squares)
    kind: Kind = "manoeuvre" if len(squares) > 1 else "move"
    if role == CASTLING:
        moves = ("O-O" if chess.square_file(squares[0]) > 4 else "O-O-O",)
    elif role == chess.PAWN:
        kind = "break" if 2 * counted["breaks"] >= results.games else "advance"
    surplus = results.points(chess.WHITE) - results.games / 2 - slope * counted["lead"] / 1000
    return Route(
        moves,
        kind,
        results.games,
        results.games / games,
        Estimate.of_games(results.games, surplus, results.variance),
        (chess.Piece(min(role, chess.KING) or chess.KING, found["is_white"]), squares[-1] if squares else chess.A1),
        counted["model"] and counted["model"][2:],
    )


def _chosen(routes: Iterable[Route]) -> list[Route]:
    """The most played routes of each kind."""
    ranked = sorted(routes, key=lambda route: (-route.games, route.moves))
    longer: dict[tuple[str, ...], int] = {}
    for route in ranked:
        longer.setdefault(route.moves[1:], route.games)
    own = [route for route in ranked if longer.get(route.moves, 0) < SAME_GAMES * route.games]
    shown = {id(route) for kind, most in SHOWN.items() for route in [r for r in own if r.kind == kind][:most]}
    return [route for route in own if id(route) in shown]


def main_routes(routes: Sequence[Route]) -> list[Route]:
    """The breaks and the manoeuvres in turn, which are what a coach would call plans."""
    kinds = ([route for route in routes if route.kind == kind] for kind in ("break", "manoeuvre"))
    return [route for pair in zip_longest(*kinds) for route in pair if route]


def model_games(dataset: Dataset, manifest: Manifest, found: Tallied, side: chess.Color, most: int) -> list[ModelGame]:
    """The best wins of a side with its main plans, or else its best win of all."""
    shows: dict[tuple[int, int], Route | None] = {}
    for route in main_routes(found.routes[side]):
        if route.model and len(shows) < most:
            shows.setdefault(route.model, route)
    if not shows and (best := found.overall[side].model):
        shows[best] = None
    games = matches_at(dataset, manifest, dict(shows.keys()))
    return [ModelGame(game, side, route) for game, route in zip(games, shows.values(), strict=True)]
