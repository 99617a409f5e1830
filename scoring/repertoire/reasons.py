"""Why a move is in a repertoire. These are values; the exports put them in words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import chess

from scoring.moves.appraisal import MIN_GAMES
from scoring.moves.candidates import Candidate
from scoring.moves.complexity import Reply
from scoring.moves.prior import Appraisal
from scoring.output.figures import HANDFUL_GAMES

NOISE = 0.1
"""A difference in pawns that is not worth a word."""
NOTABLE_RISK = 0.25
"""From this many pawns on, the move that the engine prefers is named."""
NOTABLE_LOSS, NOTABLE_GAMES = 1.0, 3
"""The pawns that a reply must lose, and the games that it must have, to be named as a mistake."""


class Merit(Enum):
    ENGINES_BEST = auto()
    AS_GOOD_AS_BEST = auto()
    MOST_PLAYED = auto()
    MOST_PLAYED_SOUND = auto()
    BEST_SCORING = auto()


@dataclass(frozen=True)
class Usual:
    """What the player has played most in a position of their own games."""

    move: chess.Move
    games: int
    position_games: int
    loss: float | None
    refutation: chess.Move | None
    is_gambit: bool


@dataclass(frozen=True)
class Chosen:
    """A builder chose the move among the position's candidates."""

    merits: tuple[Merit, ...]
    engine_prefers: Candidate | None
    unsound_favourite: Candidate | None
    """The most played move, if it is rejected."""
    common_mistake: Reply | None
    risk: float | None
    """The pawns that it loses against the best move, if the opponent finds the best reply."""
    best_reply: chess.Move | None
    is_most_played: bool
    for_what_follows: bool = False
    """Whether `optimal` chose it over a move that gains more at once."""
    usual: Usual | None = None
    """The player's own move, which this one is or replaces."""


@dataclass(frozen=True)
class Kept:
    """The move is the player's own."""

    loss: float | None = None
    """What it loses, in pawns, if a builder would have rejected it."""


@dataclass(frozen=True)
class Habit:
    """The opponent that we prepare for has played the reply. Without a name, the player has met it."""

    name: str
    games: int
    position_games: int


@dataclass(frozen=True)
class Recorded:
    """The words that Tabiya had for the move when it was stored."""

    words: str
    has_evidence: bool = False
    """Whether they are a whole comment, with the move's games too."""


Reason = Chosen | Kept | Habit | Recorded


def why_chosen(
    order: Sequence[Candidate], appraisals: Mapping[chess.Move, Appraisal], best_reply: chess.Move | None
) -> Chosen:
    """The case for the first of the candidates."""
    choice, best, popular = order[0], max(order, key=lambda c: c.strength), max(order, key=lambda c: c.games)
    replies = choice.complexity.replies if choice.complexity else ()
    mistakes = (r for r in replies if (r.loss or 0) >= NOTABLE_LOSS and r.played.games >= NOTABLE_GAMES)
    is_rival = popular is not choice and popular.games >= HANDFUL_GAMES
    return Chosen(
        merits=tuple(_merits(order, appraisals)),
        engine_prefers=best if (choice.loss or 0) > NOTABLE_RISK else None,
        unsound_favourite=popular if popular.rejected and is_rival else None,
        common_mistake=next(mistakes, None),
        risk=choice.loss,
        best_reply=best_reply,
        is_most_played=choice.games == popular.games,
    )


def why_kept(choice: Candidate) -> Kept:
    return Kept(choice.loss if choice.rejected else None)


def _merits(order: Sequence[Candidate], appraisals: Mapping[chess.Move, Appraisal]) -> Iterator[Merit]:
    choice, sound = order[0], [c for c in order if not c.rejected]
    if choice.loss is not None and choice.loss <= NOISE:
        yield Merit.AS_GOOD_AS_BEST if choice.loss else Merit.ENGINES_BEST
    if choice.games >= MIN_GAMES and all(choice.games > c.games for c in sound if c is not choice):
        yield Merit.MOST_PLAYED if choice.games == max(c.games for c in order) else Merit.MOST_PLAYED_SOUND
    tried = [c for c in sound if c.games >= HANDFUL_GAMES]
    if len(tried) > 1 and choice is max(tried, key=lambda c: appraisals[c.move].score.value):
        yield Merit.BEST_SCORING
