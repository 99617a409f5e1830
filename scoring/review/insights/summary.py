"""Sums up a player's reviews. Every figure comes with the games or moves behind it."""

from collections.abc import Mapping, Sequence

import polars as pl

from scoring.library.saved import Saved
from scoring.review.against_library import Compared, compared
from scoring.review.insights import shapes
from scoring.review.insights.exits import Exits
from scoring.review.insights.move_table import keys_by_game
from scoring.review.insights.results import RESULTS, most_played, shaped
from scoring.review.insights.selection import Selection, points
from scoring.review.record import FOLLOW_UP_MOVES, SIDES, TRANSITION_MOVES, Review
from scoring.review.rules.ending import ENDINGS
from scoring.review.rules.swing import ERRORS, Model

CLOCK_EDGES = (0, 10, 30, 60, 120, 300, 600)
"""Moves are grouped by the seconds that are left after them, from each of these on."""
GAME_COLUMNS = {
    **dict.fromkeys(("game", "color", "speed", "date", "ending", "opening", "exit_by"), pl.String),
    **dict.fromkeys(("points", "accuracy"), pl.Float64),
    **dict.fromkeys(("exit_ply", "exit_move"), pl.Int64),
}

_grade, _own = pl.col("grade"), pl.col("own")
PLAY = (
    *RESULTS,
    *(
        figure
        for name in ("accuracy", "follow_up", "transition", "exit_move")
        for figure in (pl.col(name).mean(), pl.col(name).count().alias(f"{name}_games"))
    ),
)
MOVE_QUALITY = (
    _own.sum().alias("moves"),
    pl.col("accuracy").filter(_own).mean(),
    *((_grade == name).filter(_own).mean().alias(f"{name.lower()}_rate") for name in ERRORS),
    (~_own).sum().alias("opponent_moves"),
    pl.col("accuracy").filter(~_own).mean().alias("opponent_accuracy"),
    (_grade == "Blunder").filter(~_own).mean().alias("opponent_blunder_rate"),
    pl.col("accuracy").std().alias("accuracy_deviation"),
)


def insights(
    selection: Selection, all_moves: pl.DataFrame, model: Model, peers: shapes.Peers, repertoires: Sequence[Saved]
) -> shapes.Insights:
    filed = [Compared(review, side, left) for review, side in selection.games if (left := review.departure(side))]
    kept = compared(repertoires, selection.games, keys_by_game(all_moves, len(selection.games))) if repertoires else {}
    games, exits = _games(selection, all_moves, model), Exits(selection, all_moves)
    moves = _judged_moves(all_moves, games)
    decided = pl.col("ending").replace_strict(ENDINGS).alias("decided")
    left_book = games.drop_nulls("exit_by")
    totals = games.select(
        *PLAY,
        follow_up_deviation=pl.col("follow_up").std(),
        first_date=pl.col("date").min(),
        last_date=pl.col("date").max(),
    )
    return {
        "player": selection.player,
        "filter": selection.options,
        "filter_description": selection.description,
        "model": model,
        "synthetic": selection.synthetic,
        "engine_games": sum(review.nodes is not None for review, _ in selection.games),
        "books": sorted({review.book for review, _ in selection.games if review.book}),
        **shaped(shapes.Totals, totals)[0],
        "colors": shaped(shapes.ByColor, games.group_by("color").agg(PLAY).sort("color", descending=True)),
        "speeds": shaped(shapes.BySpeed, most_played(games.group_by("speed").agg(PLAY), "speed")),
        "months": shaped(shapes.ByMonth, games.drop_nulls("month").group_by("month").agg(PLAY).sort("month")),
        "timeline": shaped(
            shapes.TimelineGame, games.drop_nulls("accuracy").select("game", "date", "accuracy", "points")
        ),
        "decided": shaped(shapes.ByDecision, games.group_by(decided).agg(RESULTS).sort("decided")),
        "endings": shaped(shapes.ByEnding, most_played(games.group_by("ending", decided).agg(RESULTS), "ending")),
        "phases": _phases(moves),
        "classes": _classes(moves),
        "clock": _clock(moves),
        "openings": _openings(games),
        "book_exits": shaped(shapes.ByBookExit, left_book.group_by(by="exit_by").agg(PLAY).sort("by", descending=True)),
        "exit_moves": _exit_moves(left_book),
        "own_exits": exits.from_book(),
        "repertoire": _repertoire(filed, exits),
        "repertoires": _each_repertoire(filed, kept, exits),
        "peers": peers,
    }


def _games(selection: Selection, moves: pl.DataFrame, model: Model) -> pl.DataFrame:
    rows = [_game(review, side, model) for review, side in selection.games]
    games = pl.DataFrame(rows, GAME_COLUMNS, orient="row").with_row_index("place")
    return games.join(_after_book(games, moves), "place", "left", maintain_order="left").with_columns(
        pl.col("opening").str.extract("^([^:,]*)").str.strip_chars(), month=pl.col("date").str.extract(r"^(\d{4}-\d\d)")
    )


def _game(review: Review, side: str, model: Model) -> tuple[object, ...]:
    return (
        *(review.game, side, review.speed, review.date, review.ending, review.opening, _who(review.exit_by, side)),
        *(points(review, side), review.accuracy(side, model)),
        *(review.exit_ply, review.exit_ply and review.number(review.exit_ply)),
    )


def _after_book(games: pl.DataFrame, moves: pl.DataFrame) -> pl.DataFrame:
    """Gives `Review.after_book` of all games at once."""
    since_exit = pl.col("ply").cast(pl.Int64) - pl.lit(games["exit_ply"]).gather(pl.col("game"))
    has_cpl = pl.col("cpl").is_not_null()

    def mean(length: int) -> pl.Expr:
        is_among = pl.col("since_exit") < 2 * length
        is_judged = 2 * (is_among & has_cpl).sum() > (is_among & (has_cpl | (pl.col("ply") > 1))).sum()
        return pl.when(is_judged).then(pl.when(is_among).then("accuracy").mean())

    later = moves.select("game", "ply", "own", "cpl", "accuracy", since_exit=since_exit)
    later = later.filter(_own, pl.col("since_exit").is_between(0, 2 * TRANSITION_MOVES - 1))
    return later.group_by(place="game").agg(follow_up=mean(FOLLOW_UP_MOVES), transition=mean(TRANSITION_MOVES))


def _who(by: str | None, side: str) -> shapes.Who | None:
    if not by:
        return None
    return "player" if by == side else "opponent"


def _judged_moves(moves: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    """Takes only games with an accuracy. In the others only checkmates may be judged, which would flatter everyone."""
    has_accuracy = pl.lit(games["accuracy"].is_not_null()).gather(pl.col("game"))
    return moves.select("game", "phase", "clock", "own", "accuracy", "grade").filter(has_accuracy, _grade.is_not_null())


def _phases(moves: pl.DataFrame) -> list[shapes.ByPhase]:
    return shaped(shapes.ByPhase, moves.group_by("phase").agg(MOVE_QUALITY).sort("phase"))


def _classes(moves: pl.DataFrame) -> list[shapes.ByClass]:
    counts = moves.group_by(_grade.alias("class")).agg(moves=_own.sum(), opponent_moves=(~_own).sum())
    own, theirs = pl.col("moves"), pl.col("opponent_moves")
    shares = counts.with_columns(share=own / own.sum(), opponent_share=theirs / theirs.sum()).fill_nan(None)
    return shaped(shapes.ByClass, shares.sort("class"))


def _clock(moves: pl.DataFrame) -> list[shapes.ByClock]:
    seconds = pl.coalesce(pl.when(pl.col("clock") >= edge).then(edge) for edge in reversed(CLOCK_EDGES))
    return shaped(shapes.ByClock, moves.drop_nulls("clock").group_by(seconds=seconds).agg(MOVE_QUALITY).sort("seconds"))


def _openings(games: pl.DataFrame) -> list[shapes.ByOpening]:
    openings = games.group_by("color", "opening").agg(*PLAY, own_exits=(pl.col("exit_by") == "player").sum())
    return shaped(shapes.ByOpening, most_played(openings, "color", "opening"))


def _exit_moves(games: pl.DataFrame) -> list[shapes.ExitsAtMove]:
    by = pl.col("exit_by")
    counts = games.group_by(move="exit_move").agg(player=(by == "player").sum(), opponent=(by == "opponent").sum())
    return shaped(shapes.ExitsAtMove, counts.sort("move"))


def _each_repertoire(
    filed: list[Compared], kept: Mapping[Saved, list[Compared]], exits: Exits
) -> list[shapes.OneRepertoire]:
    groups: list[tuple[str | None, list[Compared]]] = [(None, [c for c in filed if c.side == side]) for side in SIDES]
    groups += [(saved.name, games) for saved, games in kept.items()]
    return [{"name": name, "side": games[0].side, **_repertoire(games, exits)} for name, games in groups if games]


def _repertoire(compared: Sequence[Compared], exits: Exits) -> shapes.RepertoireUse:
    games = pl.DataFrame(
        [(_who(left.by, side), points(review, side)) for review, side, left, _ in compared],
        {"by": pl.String, "points": pl.Float64},
        orient="row",
    )

    def made_by(who: shapes.Who) -> list[shapes.RepeatedExit]:
        return exits.from_repertoire([each for each in compared if _who(each.left.by, each.side) == who])

    results = games.group_by("by").agg(RESULTS).sort("by", descending=True, nulls_last=True)
    return {
        "games": len(games),
        "left": shaped(shapes.ByRepertoireExit, results),
        "forgotten": made_by("player"),
        "unprepared": made_by("opponent"),
    }
