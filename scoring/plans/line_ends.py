"""The plans at the ends of many lines, found in one pass over the latest games."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any

import chess

from etl._native import Search
from etl.dataset.dataset import Dataset
from etl.model.filter import Filter
from etl.model.manifest import Manifest
from etl.model.progress import SILENT, Progress
from etl.model.rules import Rules
from etl.model.words import count
from explorer_local.search.pattern import Pattern
from explorer_local.search.query import Query
from explorer_local.search.scan import parts_of
from scoring.output.figures import HANDFUL_GAMES
from scoring.plans.plans import ModelGame, Route, Tallied, main_routes, model_games, tally

LATEST_GAMES = 2_000_000
"""No more games than this are searched, so that a large dataset adds only seconds to a repertoire."""
LATER_PLIES = 10
"""A game may come to a line's end within the plies that count, or this many later than the longest line does."""
LEAST_SHARE, SHOWN = 0.08, 3


@dataclass(frozen=True)
class Sequel:
    """How games went on from the end of a line."""

    side: chess.Color
    games: int
    is_by_pawns: bool
    """Too few games had the position itself, so these are the games with its pawns."""
    ours: list[Route]
    theirs: list[Route]
    model: ModelGame | None
    """A game that our side won."""

    @property
    def plans_text(self) -> str:
        sides = ((self.side, self.ours), (not self.side, self.theirs))
        plays = [f"{chess.COLOR_NAMES[side].title()} plays {_listed(routes)}" for side, routes in sides if routes]
        source = f"{count(self.games, 'game')} {'with these pawns' if self.is_by_pawns else 'from here'}"
        return f"Plans in {source}: {'; '.join(plays)}." if plays else ""

    @property
    def text(self) -> str:
        if not self.model:
            return self.plans_text
        game = self.model.game
        shows = f", with {self.model.shows.text}" if self.model.shows else ""
        return f"{self.plans_text} Model game{shows}: {game.title} ({game.url or f'game {game.number}'}).".strip()

    def to_json(self) -> dict[str, Any]:
        routes = {self.side: self.ours, not self.side: self.theirs}
        return {
            "games": self.games,
            "by_pawns": self.is_by_pawns,
            **{chess.COLOR_NAMES[side]: [route.to_json() for route in routes[side]] for side in chess.COLORS},
            "model_games": [self.model.to_json()] if self.model else [],
        }


def _listed(routes: Sequence[Route]) -> str:
    return ", ".join(f"{route.text} ({route.share:.0%})" for route in routes)


def sequels(
    dataset: Dataset,
    boards: Sequence[chess.Board],
    side: chess.Color,
    keep: Filter,
    slope: float,
    progress: Progress = SILENT,
) -> list[Sequel | None]:
    """Finds what followed each position. It gives `None` where the games say nothing."""
    if dataset.manifest.lacks_games or not boards:
        return [None] * len(boards)
    return dataset.read(partial(_sequels, dataset, boards, side, keep, slope, progress))


def _sequels(
    dataset: Dataset,
    boards: Sequence[chess.Board],
    side: chess.Color,
    keep: Filter,
    slope: float,
    progress: Progress,
    manifest: Manifest,
) -> list[Sequel | None]:
    parts = parts_of(dataset, manifest, Query(keep=keep))[::-1]
    sizes = accumulate((len(part.rows) for part in parts), initial=0)
    parts = [part for part, before in zip(parts, sizes, strict=False) if before < LATEST_GAMES]
    structures = {_pawns(board): Pattern.of(pawns=board) for board in boards}
    numbers = {pawns: number for number, pawns in enumerate(structures, len(boards))}
    passes = [list(enumerate(map(Pattern, boards))), [(numbers[pawns], structures[pawns]) for pawns in structures]]
    last_ply = max(manifest.settings.max_ply, *(board.ply() + LATER_PLIES for board in boards))
    search = Search(Rules.for_filter(keep), None, None, passes, last_ply)
    found = tally(dataset, search, parts, slope, None, progress)

    def with_one_of(tallied: Tallied, plans: set[tuple[str, ...]]) -> list[ModelGame]:
        routes = [route for route in tallied.routes[side] if route.moves in plans]
        return model_games(dataset, manifest, tallied._replace(routes={side: routes}), side, 1)

    def sequel(board: chess.Board, own: Tallied | None, by_pawns: Tallied | None) -> Sequel | None:
        known = next((each for each in (own, by_pawns) if each and each.games >= HANDFUL_GAMES), None)
        ours, theirs = (_still_to_come(known.routes[color], board) if known else [] for color in (side, not side))
        # A game from the position itself is the better model, even where there are few.
        shown = {route.moves for route in ours}
        models = next(filter(None, (with_one_of(each, shown) for each in (own, known) if each)), [])
        if not (ours or theirs or models):
            return None
        games = known.games if known else own.games if own else 0
        return Sequel(side, games, bool(known) and known is not own, ours, theirs, models[0] if models else None)

    return [sequel(board, found.get(at), found.get(numbers[_pawns(board)])) for at, board in enumerate(boards)]


def _pawns(board: chess.Board) -> tuple[int, int]:
    return board.pawns, board.pawns & board.occupied_co[chess.WHITE]


def _still_to_come(routes: Sequence[Route], board: chess.Board) -> list[Route]:
    """The main plans, without those that the line has carried out or has no piece left for."""

    def is_open(piece: chess.Piece, square: chess.Square) -> bool:
        return board.piece_at(square) != piece and bool(board.pieces_mask(piece.piece_type, piece.color))

    chosen = main_routes([route for route in routes if route.share >= LEAST_SHARE and is_open(*route.end)])[:SHOWN]
    return sorted(chosen, key=lambda route: -route.games)
