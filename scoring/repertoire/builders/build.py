"""From a side, a position and a filter to a repertoire."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import chess

from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.notice import Remedy
from etl.model.progress import SILENT, Progress
from explorer_local import Explorer
from explorer_local.notation.arguments import check_arguments
from explorer_local.notation.position import line_of
from explorer_local.search.query import names_of
from scoring.engine.screening import Effort, Screening
from scoring.moves.appraisal import Appraiser
from scoring.moves.prior import Prior
from scoring.moves.study import Study, studying
from scoring.repertoire.builders.by_frequency import FrequencyBuilder
from scoring.repertoire.builders.carry_over import carry_over
from scoring.repertoire.builders.checking import checked
from scoring.repertoire.builders.choice import Chooser, Wishes
from scoring.repertoire.builders.draft import Draft, shortfall
from scoring.repertoire.builders.greedy import GreedyBuilder
from scoring.repertoire.builders.mistakes import confirm_mistakes
from scoring.repertoire.builders.optimal import OptimalBuilder
from scoring.repertoire.builders.prospects import add_evidence, prospects
from scoring.repertoire.course import conflicts, read_course
from scoring.repertoire.played import as_played
from scoring.repertoire.repertoire import Basis, Player, Repertoire
from scoring.repertoire.replies import Replies
from scoring.repertoire.sequels import add_sequels
from scoring.repertoire.training import Training
from scoring.settings import Engines, Method, Plan

SHOWN_CONFLICTS = 10
MAX_PLIES = 240
"""The longest line that can be extended. The exports recurse along it."""


@check_arguments
def build_repertoire(
    explorer: Explorer,
    side: chess.Color,
    board: chess.Board | None = None,
    filter: Filter = ALL_GAMES,
    *,
    plan: Plan | None = None,
    method: Method | None = None,
    engines: Engines | None = None,
    pins: str | os.PathLike[str] | None = None,
    fill_gaps: str | os.PathLike[str] | None = None,
    holdout: float = 0.0,
    opponent: str | Sequence[str] = (),
    opponent_pgn: str | os.PathLike[str] | None = None,
    from_games: str | Sequence[str] = (),
    games_pgn: str | os.PathLike[str] | None = None,
    progress: Progress = SILENT,
) -> Repertoire:
    """Builds a repertoire that scores against the filter's players.

    `pins` is a PGN of moves that must be played, and `fill_gaps` one to extend, from its own start unless given one.
    `holdout` is the share of games to keep for a back-test. `opponent` is one person's name, or names. So is
    `from_games`, the player whose own moves are kept where they are sound.
    """
    against = _player(opponent, opponent_pgn, Remedy.NAME_OPPONENT)
    own = _player(from_games, games_pgn, Remedy.NAME_OWN_GAMES)
    if (against or own) and holdout:
        raise InputError("One player's games cannot be held out.", Remedy.DROP_HOLDOUT_OR_OPPONENT)
    _check_plan(plan or Plan(), method or Method(), fills_gaps=bool(fill_gaps))
    courses = [_read(path, side, progress) for path in (pins, fill_gaps) if path]
    pinned = {key: step for course in courses for key, step in course.our_moves.items()}
    plan = replace(plan or Plan(), strategy="optimal") if fill_gaps else plan or Plan()
    basis = Basis(0, filter, holdout, plan, method or Method(), against, own=own)
    with sources(explorer, side, board or chess.Board(), basis, engines or Engines(), progress) as (study, replies):
        given = _to_extend(courses[-1], replies, board) if fill_gaps else starting_at(board, side)
        if not (replies.of_opponent(given.root.board).games or replies.of_own_games(given.root.board).games):
            study.check(given.root.board, needs_games=True)
        built = build(given, study, replies, basis, Wishes(pinned))
    for course in courses:
        carry_over(course, built, progress, is_extended=bool(fill_gaps) and course is courses[-1])
    trainings = (training for each in (built, *courses) for training in each.training or ())
    built.training = tuple(dict.fromkeys(trainings))
    add_sequels(built, explorer, progress)
    return built


@contextmanager
def sources(
    explorer: Explorer, side: chess.Color, start: chess.Board, basis: Basis, engines: Engines, progress: Progress
) -> Iterator[tuple[Study, Replies]]:
    """Opens the games that a basis names. With one player's among them, the filter takes that player's peers."""
    keep, theirs, own = basis.filter, None, None
    if basis.against or basis.own:
        from scoring.repertoire.builders.players import peers, tree_of  # It needs pyarrow, which is slow to import.

        if basis.against:
            theirs = tree_of(explorer, basis.against, not side, Remedy.GIVE_OPPONENT_GAMES, progress)
            keep = peers(explorer, theirs, not side, start, keep)
        if basis.own:
            own = tree_of(explorer, basis.own, side, Remedy.GIVE_OWN_GAMES, progress)
            keep = peers(explorer, own, side, start, keep)
    with studying(explorer, engines, keep, progress, basis.holdout) as study:
        yield study, Replies(study.counts, theirs, basis.opponent, own)


def starting_at(board: chess.Board | None, side: chess.Color) -> Repertoire:
    """A repertoire that has no moves yet."""
    empty = Repertoire(side)
    empty.add_start(board.copy() if board else chess.Board())
    return empty


def build(
    given: Repertoire, study: Study, replies: Replies, basis: Basis, wishes: Wishes, prior: Prior | None = None
) -> Repertoire:
    """Grows a repertoire by the basis's plan and method, in the study's games. It fits a prior unless given one."""
    plan, method = basis.plan or Plan(), basis.method
    board, is_optimal = given.root.board, basis.strategy == "optimal"
    if (least := len(board.move_stack) + (1 if given.root.is_ours else 2)) > plan.depth:
        raise InputError(
            f"The depth counts the given moves too, so here it must be {least} or more.", Remedy.RAISE_DEPTH
        )
    study.screening = Screening(study.evaluator, is_on=is_optimal or method.weighting != "published")
    appraiser = Appraiser(study, prior) if prior else Appraiser.fitted(study, board, with_evals=is_optimal)
    chooser = Chooser(appraiser, plan, method, wishes, replies, board)
    draft = checked(_drafter(given, chooser, replies), chooser, with_rivals=not is_optimal)
    if not (built := draft.repertoire).root.prepared:
        raise InputError("There are too few games and evals here for one line.", Remedy.WIDEN_FILTER, Remedy.USE_ENGINE)
    _describe(built, study, basis, replies)
    confirm_mistakes(built, chooser)
    _drop_screening_evals(built, study.screening)
    add_evidence(built, chooser)
    built.shortfall_reason, filled_share = shortfall(draft, replies, plan)
    built.prospects = prospects(built, chooser, replies, filled_share)
    built.forecast = built.forecast and built.forecast.through(built.honest_score.value)
    return built


def _drop_screening_evals(built: Repertoire, screening: Screening) -> None:
    """Keep a move's eval only if a full search gave it. The engine's reply has that of the position before it."""
    for node in built.in_order():
        for step in node.steps:
            if step.eval and screening.effort(step.to.board if node.is_ours else node.board) is not Effort.FULL:
                step.eval = None


def _check_plan(plan: Plan, method: Method, *, fills_gaps: bool) -> None:
    """Raise `InputError` for a setting that the strategy would ignore."""
    strategy = "optimal" if fills_gaps else plan.strategy_with(method)
    if fills_gaps and plan.strategy not in (None, strategy):
        raise InputError(f"Gaps are filled by the strategy optimal, not by {plan.strategy}.")
    if fills_gaps and method.weighting == "published":
        raise InputError("Gaps are filled by the strategy optimal, which does not use the weighting published.")
    if plan.min_priority != Plan.min_priority and not plan.counts_lines:
        raise InputError("min-priority applies to a number of lines, not to cover or learn.")
    if plan.min_priority < Plan.min_priority and plan.min_priority and strategy == "optimal":
        raise InputError(
            f"The strategy optimal has no lower limit of priority by default, so min-priority {plan.min_priority} "
            f"cannot add replies. It must be above {Plan.min_priority}."
        )
    has_line_limit = strategy == "optimal" or (strategy == "blend" and method.weighting != "published")
    if plan.max_line_loss != Plan.max_line_loss and not has_line_limit:
        raise InputError("max-line-loss applies only to the strategies optimal and blend, with the weighting adaptive.")


def _drafter(given: Repertoire, chooser: Chooser, replies: Replies) -> Callable[[Progress], Draft]:
    """Gives a function that builds on a copy of what is given, by the evals that are known so far."""
    plan, start, optimal = chooser.plan, given.root.board, OptimalBuilder(chooser, replies)

    def draft(progress: Progress) -> Draft:
        graph = starting_at(start, given.side)
        if given.root.steps:
            graph = as_played(given, replies, start, model_games=not plan.counts_lines)
        if chooser.strategy == "optimal":
            return optimal.build(graph, progress)
        if not plan.counts_lines:
            return FrequencyBuilder(graph, chooser, replies, progress).build()
        return GreedyBuilder(graph, chooser, replies, progress).build()

    return draft


def _describe(built: Repertoire, study: Study, basis: Basis, replies: Replies) -> None:
    """Names the openings and the repertoire, and records what it was built from."""
    explorer, board, opponent = study.explorer, built.root.board, replies.name
    for node in built.in_order():
        node.opening = explorer.openings.at(node.board)
    built.root.opening = explorer.openings.on_the_way(board)
    built.synthetic = explorer.dataset.manifest.synthetic
    title = (
        chess.COLOR_NAMES[built.side].title(),
        f"after {line_of(board)}" if board.move_stack else "",
        f"against {opponent}" if opponent else "",
        "(synthetic games)" if built.synthetic else "",
    )
    built.title = " ".join(filter(None, title))
    built.basis = replace(
        basis,
        games=study.counts(board).games,
        filter=study.filter,
        opponent_games=replies.of_opponent(board).games,
        own_games=replies.of_own_games(board).games,
    )
    built.training = (Training.of(explorer, board, study.filter, study.holdout),)


def _player(name: str | Sequence[str], pgn: str | os.PathLike[str] | None, remedy: Remedy) -> Player | None:
    names = names_of(name)
    if pgn and not names:
        raise InputError("A file of one player's games needs their name too.", remedy)
    return Player(names, str(Path(pgn).absolute()) if pgn else None) if names else None


def _read(path: str | os.PathLike[str], side: chess.Color, progress: Progress) -> Repertoire:
    course = read_course(path, side, progress)
    found = conflicts(course)
    for conflict in found[:SHOWN_CONFLICTS]:
        progress.warn(f"{course.title}: {conflict}")
    if len(found) > SHOWN_CONFLICTS:
        progress.warn(f"{course.title} has {len(found):,} such conflicts.", Remedy.LIST_CONFLICTS)
    return course


def _to_extend(course: Repertoire, replies: Replies, board: chess.Board | None) -> Repertoire:
    """What the course has from one start on, without the model games that go on past its lines."""
    board = as_played(course, replies, board).root.board
    given = as_played(course, replies, board, model_games=False)
    if any(len(node.board.move_stack) > MAX_PLIES for node in given.in_order()):
        raise InputError(f"A line runs past the limit of {MAX_PLIES} plies.")
    return given
