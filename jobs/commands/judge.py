"""`tabiya complexity`, `candidates` and `traps`."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from etl.model.filter import Filter
from jobs.commands import options
from jobs.commands.help import Section, command
from scoring.settings import Engines, Method, TrapSettings

if TYPE_CHECKING:
    import chess

    from scoring.moves.study import Study


@dataclass(frozen=True)
class Question:
    """A position to judge, with the games and the engines to judge it by."""

    board: chess.Board
    keep: Filter
    engines: Engines
    openings: tuple[Path, ...]
    root: Path

    def study(self) -> AbstractContextManager[Study]:
        from jobs.commands.study import open_study

        return open_study(self.root, self.engines, self.keep, self.openings)


question_options = options.parsed(
    "question",
    Question,
    board=options.position,
    keep=options.filter,
    engines=options.engine,
    openings=options.openings,
    root=options.common,
)


@command(
    examples={
        "See how often club players go wrong against the King's Gambit": (
            'tabiya complexity --moves "1. e4 e5 2. f4" --ratings 1600,1800'
        ),
    }
)
@options.losses
@question_options
def complexity(method: Method, question: Question, as_json: bool) -> None:
    """Measure how hard a position is to play in practice.

    Complexity is the number of pawns that the side to move gives away, on average, with its common moves.
    """
    from jobs.terminal.views.judgement import show_complexity
    from scoring.moves.complexity import measure

    with question.study() as study:
        study.check(question.board, needs_games=False)
        [measured] = measure(study, [question.board], method)
    show_complexity(study, question.board, measured, method, as_json)


@command(
    examples={
        "Choose an answer to 1. e4 against club players": 'tabiya candidates --moves "1. e4" --ratings 1600,1800',
    }
)
@options.method
@question_options
def candidates(method: Method, question: Question, as_json: bool) -> None:
    """Rank the moves of a position, and show the reasons.

    Each move is judged by the engine's eval, by its results, and by how much opponents then give away (complexity).
    """
    from jobs.terminal.views.judgement import show_candidates
    from scoring.moves.appraisal import Appraiser
    from scoring.moves.candidates import judge

    with question.study() as study:
        study.check(question.board, needs_games=False)
        appraiser = Appraiser.fitted(study, question.board)
        found = judge(appraiser, question.board, method)
    show_candidates(appraiser, question.board, found, method, as_json)


@command(
    examples={
        "Find traps for Black against 1. e4": 'tabiya traps --side black --moves "1. e4" --ratings 1400,1600',
    }
)
@options.side
@options.settings(
    Section.OWN,
    "settings",
    TrapSettings,
    positions="Have the engine check this many of the opponents' replies.",
    min_games="Set a trap only in a position that at least this many games reached.",
    min_share="Count a trap only if at least this share of opponents fall for it.",
    min_loss="Count a trap only if the mistake loses at least this many pawns.",
    max_loss=options.MAX_LOSS,
)
@question_options
def traps(side: bool, settings: TrapSettings, question: Question, as_json: bool) -> None:
    """Find sound moves after which many opponents go badly wrong."""
    from jobs.terminal.views.traps import show_traps
    from scoring.moves.traps import find_traps

    with question.study() as study:
        found = find_traps(study, question.board, side, settings)
    show_traps(study, found, as_json)
