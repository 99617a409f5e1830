"""Puts a dossier together, and picks the few lines to look at before the game."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import chess

from etl.dataset.dataset import Dataset
from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.notice import Notice, Remedy
from etl.model.position_key import position_key
from etl.model.progress import SILENT, Progress
from explorer_local import Explorer, Game, Opening
from explorer_local.notation.arguments import check_arguments
from explorer_local.notation.position import after
from explorer_local.search.found import best_of_each
from explorer_local.search.pattern import Pattern
from explorer_local.search.query import Query, names_of
from explorer_local.tables.names import one_line
from explorer_local.tables.ratings import RatingModel, recent_rating
from explorer_local.tables.whole_games import stored_pgn
from scoring.dossier.games import Played, Record, by_move, records_of
from scoring.dossier.habits import Habit, habits
from scoring.dossier.meetings import Meeting, meetings
from scoring.dossier.weaknesses import REPEATS, Weakness, weaknesses
from scoring.engine.evaluator import Evaluator
from scoring.engine.search import Eval
from scoring.library.store import Library
from scoring.repertoire.course import read_course
from scoring.repertoire.repertoire import Repertoire
from scoring.repertoire.replies import LATEST_GAMES
from scoring.settings import Engines

LINES, SUGGESTED_PLIES = 5, 6


class MainLine(NamedTuple):
    """A line that they keep playing, which ends with their move."""

    board: chess.Board
    games: list[Played]


class Model(NamedTuple):
    """A game that our side won from a line."""

    game: Game
    pgn: str
    is_theirs: bool


@dataclass(frozen=True)
class Line:
    reason: Weakness | Meeting | MainLine
    opening: Opening | None
    suggested: tuple[chess.Move, ...] = ()
    """How the engine goes on."""
    eval: Eval | None = None
    model: Model | None = None

    @property
    def board(self) -> chess.Board:
        return self.reason.board


@dataclass(frozen=True)
class Dossier:
    opponent: str
    side: chess.Color
    """The colour that we have against them."""
    filter: Filter
    rating: int | None
    games: Mapping[chess.Color, list[Played]]
    habits: Mapping[chess.Color, list[Habit]]
    weaknesses: list[Weakness]
    repertoire: str | None
    meetings: list[Meeting]
    tonight: list[Line]
    synthetic: bool
    caveats: list[Notice]


@check_arguments
def make_dossier(
    explorer: Explorer,
    opponent: str | Sequence[str],
    side: chess.Color,
    filter: Filter = ALL_GAMES,
    *,
    opponent_pgn: str | os.PathLike[str] | None = None,
    repertoire: str | os.PathLike[str] | None = None,
    library: Library | None = None,
    engines: Engines | None = None,
    progress: Progress = SILENT,
) -> Dossier:
    """Prepares for a game in which we have `side`. `repertoire` is a name in the library, or a PGN."""
    ours = _repertoire(repertoire, library, side, progress) if repertoire else None
    names = names_of(opponent)
    records = records_of(explorer, names, Path(opponent_pgn) if opponent_pgn else None, filter, progress)
    theirs, colour = records[not side], chess.COLOR_NAMES[not side]
    if not theirs.games:
        other = f"but {len(records[side].games):,} with the other colour"
        raise InputError(f"{' or '.join(names)} has no games as {colour.title()}, {other}.", Remedy.CHECK_SIDE)
    progress.stage("Checking their moves", None, of_searches=True)
    with Evaluator(explorer.dataset, engines or Engines(), progress) as evaluator:
        weak = weaknesses(theirs, RatingModel.fitted(explorer.dataset, Filter(filter.speeds)), evaluator)
        met = meetings(theirs, ours) if ours else []
        reasons = list(
            islice(_distinct([*weak, *sorted(met, key=_urgency), *([] if met else _main_lines(theirs))]), LINES)
        )
        tonight = [
            _with_advice(Line(reason, explorer.openings.on_the_way(reason.board)), evaluator) for reason in reasons
        ]
        unchecked = [Notice("Moves without a stored eval were not checked for errors.")] if evaluator.unknown else []
    latest = theirs.games[-1].game
    return Dossier(
        opponent=one_line(getattr(latest, colour)),
        side=side,
        filter=filter,
        rating=recent_rating(
            [rating for played in theirs.games if (rating := getattr(played.game, f"{colour}_rating"))]
        ),
        games={color: record.games for color, record in records.items()},
        habits={color: habits(record, explorer.openings) for color, record in records.items()},
        weaknesses=weak,
        repertoire=ours.title if ours else None,
        meetings=met,
        tonight=_with_models(tonight, explorer.dataset, theirs, filter, progress),
        synthetic=explorer.dataset.manifest.synthetic or latest.site == "synthetic",
        caveats=unchecked,
    )


def _repertoire(
    name: str | os.PathLike[str], library: Library | None, side: chess.Color, progress: Progress
) -> Repertoire:
    if Path(name).is_file() or Path(name).suffix.lower() == ".pgn":
        return read_course(name, side, progress)
    if (saved := (library or Library()).read(str(name))).side != side:
        raise InputError(
            f"{saved.name} is a repertoire for {chess.COLOR_NAMES[saved.side].title()}.", Remedy.CHECK_SIDE
        )
    saved.graph.title = saved.name
    return saved.graph


def _urgency(meeting: Meeting) -> float:
    """A gap counts double, since there we are the ones without preparation."""
    return -meeting.chance * (2 if meeting.ending == "gap" else 1)


def _distinct(reasons: Sequence[Weakness | Meeting | MainLine]) -> Iterator[Weakness | Meeting | MainLine]:
    seen = set[int]()
    for reason in reasons:
        if (key := position_key(reason.board)) not in seen:
            seen.add(key)
            yield reason


def _main_lines(record: Record) -> list[MainLine]:
    """Follows their latest choices against each common try, for as long as two games do."""

    def lines(board: chess.Board, so_far: MainLine | None, width: int) -> Iterator[MainLine]:
        is_theirs, visits = board.turn == record.color, record.at(board)
        moves = by_move(visits[-LATEST_GAMES:] if is_theirs else visits)[: 1 if is_theirs else width]
        onward = [move for move, games in moves if len(games) >= REPEATS or not so_far]
        if so_far and (not onward or board.is_repetition(2)):
            yield so_far
            return
        for move in onward:
            reached, games = after(board, move), [visit.played for visit in visits if visit.move == move]
            yield from lines(
                reached, MainLine(reached, games) if is_theirs else so_far, width if is_theirs else max(1, width - 1)
            )

    return list(lines(chess.Board(), None, 3))


def _with_advice(line: Line, evaluator: Evaluator) -> Line:
    if not (search := evaluator.search(line.board)):
        return line
    return replace(
        line, suggested=tuple(map(chess.Move.from_uci, search.best.moves[:SUGGESTED_PLIES])), eval=search.best.eval
    )


def _with_models(
    lines: Sequence[Line], dataset: Dataset, record: Record, keep: Filter, progress: Progress
) -> list[Line]:
    """Gives each line their latest loss from it, or else the dataset's best win for our side. No game comes twice."""
    shown = set[str]()

    def with_first(line: Line, models: Iterable[Model]) -> Line:
        if model := next((model for model in models if model.pgn not in shown), None):
            shown.add(model.pgn)
        return replace(line, model=model)

    def losses(line: Line) -> Iterator[Model]:
        games = (visit.played for visit in reversed(record.at(line.board)))
        return (Model(played.game, played.pgn, True) for played in games if not played.points)

    lines = [with_first(line, losses(line)) for line in lines]
    if (lacking := [at for at, line in enumerate(lines) if not line.model]) and dataset.manifest.games:
        first, *others = (Pattern(lines[at].board) for at in lacking)
        query = Query(first, result="0-1" if record.color == chess.WHITE else "1-0", keep=keep, others=tuple(others))
        for at, wins in zip(lacking, dataset.read(partial(best_of_each, dataset, query, LINES, progress)), strict=True):
            lines[at] = with_first(lines[at], (Model(win, stored_pgn(dataset, win.number), False) for win in wins))
    return lines
