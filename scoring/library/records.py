"""What a library stores, each as one JSON document. With the types of their fields, they are its format."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime
from typing import Self

import chess
from msgspec import Struct

from explorer_local import Opening
from explorer_local.tables.ratings import RatingModel
from scoring.engine.search import Eval
from scoring.estimate import Estimate
from scoring.moves.prior import Appraisal, Prior
from scoring.repertoire.graph import Origin
from scoring.repertoire.notes import Note
from scoring.repertoire.reasons import Habit, Recorded
from scoring.repertoire.repertoire import Basis

NO_NOTE = Note()


class Record(Struct, frozen=True, omit_defaults=True, gc=False):
    """No record refers to itself, so the garbage collector may pass them over."""


class Place(Record, frozen=True):
    """A position, with the moves that lead to it."""

    fen: str
    play: tuple[str, ...] = ()

    @classmethod
    def of(cls, board: chess.Board) -> Self:
        return cls(board.root().fen(), tuple(move.uci() for move in board.move_stack))

    def board(self) -> chess.Board:
        board = chess.Board(self.fen)
        for uci in self.play:
            board.push(chess.Move.from_uci(uci))
        return board


class Move(Record, frozen=True):
    """A move that is written in the repertoire."""

    uci: str
    san: str
    to: int
    """The key of the position after it."""
    origin: Origin = Origin.OWN
    games: int = 0
    score: float | None = None
    appraisal: Appraisal | None = None
    eval: Eval | None = None
    reason: Recorded | None = None
    note: Note = NO_NOTE

    @property
    def is_players(self) -> bool:
        """Whether the player chose it or wrote about it, so that no builder may take it away."""
        return self.origin in (Origin.OWN, Origin.MODEL_GAME) or bool(self.note)


class Reply(Record, frozen=True, array_like=True):
    """A move that opponents make in the games, whether or not the repertoire has it."""

    uci: str
    to: int
    share: float
    games: int
    score: float | None
    habit: Habit | None = None


class Position(Record, frozen=True):
    is_ours: bool = False
    parent: int = 0
    """The key of the position after which it is shown, if several lead to it."""
    moves: tuple[Move, ...] = ()
    """At our turn the first is our move, unless it is banned, and the others are alternatives."""
    ends_line: bool = True
    opening: Opening | None = None
    games: int = 0
    replies: tuple[Reply, ...] = ()
    conceded: float = 0.0
    """What one opponent's replies give away, beside the usual ones."""

    def move(self, uci: str) -> Move | None:
        return next((move for move in self.moves if move.uci == uci), None)


class Start(Record, frozen=True):
    key: int
    place: Place
    games: int = 0


class Yardstick(Record, frozen=True):
    """What was fitted to the games, so that an edit is judged as the rest was."""

    baseline: Estimate
    ratings: RatingModel
    prior: Prior


class Exercise(Record, frozen=True):
    """One puzzle of a homework."""

    key: int
    place: Place
    solution: str
    played: str
    """The move that went wrong in the game."""
    explanation: str


class Header(Record, frozen=True):
    name: str
    side: chess.Color | None = None
    """None for homework, which has exercises in place of positions."""
    starts: tuple[Start, ...] = ()
    introduction: Note = NO_NOTE
    bans: tuple[tuple[int, str], ...] = ()
    basis: Basis | None = None
    yardstick: Yardstick | None = None
    training: str = ""
    synthetic: bool = False
    course: str | None = None
    """The digest of the PGN that it was imported from."""
    exercises: tuple[Exercise, ...] = ()
    is_deleted: bool = False


class Before(Record, frozen=True):
    """What an edit replaced. A position that it added is None here."""

    header: Header
    positions: dict[int, Position | None]


class Card(Record, frozen=True):
    """The memory of one move in one position. Its first fields are those of an FSRS card."""

    due: datetime
    state: int = 1
    step: int | None = None
    stability: float | None = None
    difficulty: float | None = None
    last_review: datetime | None = None
    started: datetime | None = None
    """When the drill first showed it as a new card."""
    is_missed: bool = False
    """Whether it went wrong the last time, in the drill or in a game."""


class Departure(Record, frozen=True):
    """Where one reviewed game left the repertoire."""

    key: int
    place: Place
    played: str
    expected: str | None = None
    """Our move, if the player forgot it. Otherwise the repertoire lacked the opponent's reply."""


def most_common(departures: Collection[Departure]) -> list[tuple[Departure, int]]:
    """The last example of each move in each position, with the number of games that left by it."""
    examples = {(left.key, left.played): left for left in departures}
    counts = Counter((left.key, left.played) for left in departures)
    return [(examples[each], games) for each, games in counts.most_common()]
