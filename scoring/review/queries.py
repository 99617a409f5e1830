"""Answers questions from the stored reviews."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypedDict

import chess

from etl.dataset.reviews import read_reviews
from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from explorer_local import Explorer
from explorer_local.notation.arguments import check_arguments
from explorer_local.search.query import names_of
from scoring.review.document import ListedGame, ReplayedGame, game_summary, replayed_game
from scoring.review.insights.puzzles import PuzzleSet, Wanted, find_puzzles
from scoring.review.insights.selection import Selection, points, stored_heads
from scoring.review.insights.shapes import Insights
from scoring.review.players import most_frequent
from scoring.review.record import from_table
from scoring.review.rules.swing import Model

if TYPE_CHECKING:
    from scoring.library import Library


class ReviewedPlayer(TypedDict):
    name: str
    games: int


def reviewed_players(explorer: Explorer) -> list[ReviewedPlayer]:
    """Lists everyone in the reviewed games, opponents too. The one with the most games comes first."""
    return [{"name": name, "games": games} for name, games in most_frequent(stored_heads(explorer.dataset))]


@check_arguments
def player_insights(
    explorer: Explorer,
    player: str | Sequence[str],
    filter: Filter = ALL_GAMES,
    *,
    color: chess.Color | None = None,
    model: Model = "chessmetrics",
    peer_rating: int | None = None,
    library: "Library | None" = None,
) -> Insights:
    """Sums up the player's reviews, and finds the positions in which they score below their own level.

    With a library, the games are also compared with each of its repertoires.
    """
    from scoring.review.against_library import repertoires_in
    from scoring.review.insights.move_table import selected_moves  # numpy and polars are slow to import.
    from scoring.review.insights.peers import against_peers
    from scoring.review.insights.summary import insights

    selection, moves = selected_moves(explorer.dataset, player, filter, color, model)
    repertoires = repertoires_in(library, names_of(player)) if library else []
    return insights(selection, moves, model, against_peers(explorer, selection, moves, peer_rating), repertoires)


@check_arguments
def player_games(
    explorer: Explorer,
    player: str | Sequence[str],
    filter: Filter = ALL_GAMES,
    *,
    color: chess.Color | None = None,
    model: Model = "chessmetrics",
) -> list[ListedGame]:
    """Lists the player's games without their moves, the newest first."""
    games = reversed(Selection.of(explorer.dataset, player, filter, color).games)
    return [{**game_summary(review, model), "color": side, "points": points(review, side)} for review, side in games]


def reviewed_game(explorer: Explorer, game: str, *, model: Model = "chessmetrics") -> ReplayedGame:
    """Gives one game with its moves. `game` is the field of that name in the other answers."""
    if not (found := from_table(read_reviews(explorer.dataset, [game]))):
        raise InputError(f"No reviewed game is called {game[:40]!r}.")
    return replayed_game(found[0], model)


@check_arguments
def player_puzzles(
    explorer: Explorer,
    player: str | Sequence[str],
    filter: Filter = ALL_GAMES,
    *,
    color: chess.Color | None = None,
    mistakes: bool = False,
    phase: str | None = None,
    opening: str | None = None,
    best: int | None = None,
) -> PuzzleSet:
    """Finds the positions in which the player blundered, each with its solution."""
    wanted = Wanted(mistakes, phase, opening, best)
    return find_puzzles(Selection.of(explorer.dataset, player, filter, color), wanted).to_json()
