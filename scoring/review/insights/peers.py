"""Finds a player's leaks: the positions in which they score less than is to be expected of them."""

from collections import Counter
from heapq import nlargest

import chess
import polars as pl

from etl.model.bins import rating_bin
from etl.model.filter import Filter
from explorer_local import Explorer
from explorer_local.tables.ratings import RatingModel, elo_expectation, recent_rating
from scoring.review.insights import shapes
from scoring.review.insights.interval import errors_needed
from scoring.review.insights.one_color import OneColor, OwnGame, peer_filter
from scoring.review.insights.peer_mix import Bin
from scoring.review.insights.selection import Selection, points
from scoring.review.record import SIDES

SHOWN = 10


def against_peers(explorer: Explorer, selection: Selection, moves: pl.DataFrame, rating: int | None) -> shapes.Peers:
    """Peers are the dataset's games at the selection's speeds, of any month. `rating` stands for the player's own."""
    rated = [(review, own) for review, side in selection.games if (own := review.rating(side))]
    recent = recent_rating([own for _, own in rated]) if rating is None else rating
    manifest, speeds = explorer.dataset.manifest, selection.keep.speeds
    model = RatingModel.fitted(explorer.dataset, Filter(speeds))
    games = _own_games(selection, rating)
    own_moves = moves.select("game", "ply", "key", "uci", "cpl", "own").filter(
        "own", pl.col("ply") <= manifest.settings.max_ply
    )
    sides = [OneColor(explorer, speeds, model, side == "white", own, own_moves) for side, own in games.items() if own]
    needed = errors_needed(sum(len({group.games for group in side.suspects}) for side in sides))
    found = [(side, leak) for side in sides for leak in side.leaks(needed)]
    worst = nlargest(SHOWN, found, key=lambda pair: pair[0].cost(pair[1]))
    leaks = sorted((side.described(leak) for side, leak in worst), key=lambda each: -each["leak"]["cost"])
    by_bin = Counter(game.bin for side in SIDES for game in games[side])

    def peer_games(at: Bin) -> int:
        return explorer.lookup(chess.Board(), peer_filter(speeds, at)).games

    return {
        "rating": recent,
        "bin": None if recent is None else rating_bin(recent),
        "rating_is_given": rating is not None,
        "rating_is_foreign": rating is None and any(review.site != "lichess" for review, _ in rated),
        "games": peer_games(recent),
        "bins": [
            {"bin": at, "games": peer_games(at), "own_games": by_bin[at]}
            for at in sorted(by_bin, key=lambda at: at or 0)
        ],
        "synthetic": manifest.synthetic,
        "compared": sum(len({suspect.key for suspect in side.suspects.values()}) for side in sides),
        "positions": [leak for leak in leaks if not _is_side_line(leak)],
        "side_lines": [leak for leak in leaks if _is_side_line(leak)],
    }


def _is_side_line(position: shapes.PeerPosition) -> bool:
    move = position["leak"]["move"]
    return move is not None and move["uci"] != position["usual"]["uci"]


def _own_games(selection: Selection, given: int | None) -> dict[str, list[OwnGame]]:
    """Gives each colour's finished games. One that lacks the player's rating takes the last known, for its peers."""
    rating = next(filter(None, (review.rating(side) for review, side in selection.games)), None)
    games: dict[str, list[OwnGame]] = {side: [] for side in SIDES}
    for place, (review, side) in enumerate(selection.games):
        own, theirs = review.rating(side), review.rating("black" if side == "white" else "white")
        rating = (own or rating) if given is None else given
        if (scored := points(review, side)) is not None:
            elo = elo_expectation(own, theirs) if own and theirs else 0.5
            games[side].append(OwnGame(review, place, scored, elo, None if rating is None else rating_bin(rating)))
    return games
