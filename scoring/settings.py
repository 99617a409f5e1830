"""What a user may set, with the defaults. It imports nothing heavy, so that `--help` can show them."""

from dataclasses import dataclass, fields
from typing import Literal, get_args, get_origin

from etl.model.errors import InputError

Baseline = Literal["best", "mean"]
Weighting = Literal["adaptive", "published"]
Strategy = Literal["blend", "optimal", "engine", "popular", "winrate"]
PgnStyle = Literal["tree", "lines", "study"]

DEFAULT_STRATEGY: Strategy = "optimal"
COMPARED_SHARE = 0.5
"""A comparison holds out this share of the games. It is large because few games follow a repertoire far."""


def choices(kind: object) -> tuple[str, ...]:
    """The names that a setting of this type may have, if it is a choice among names."""
    return next((get_args(each) for each in (kind, *get_args(kind)) if get_origin(each) is Literal), ())


@dataclass(frozen=True, kw_only=True)
class _Checked:
    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if (names := choices(field.type)) and value != field.default and value not in names:
                raise InputError(f"The {field.name} {value!r} is not one of {', '.join(names)}.")
            if (field.type in (int, int | None) and value is not None and value < 1) or (
                field.type is float and not value >= 0
            ):
                raise InputError(f"{field.name.replace('_', '-')} cannot be {value}.")


@dataclass(frozen=True, kw_only=True)
class Engines(_Checked):
    path: str | None = None
    """The engine's program. Without one it is `$TABIYA_ENGINE`, or else Stockfish."""
    nodes: int = 200_000
    workers: int | None = None
    """How many engines run. The default is one for each core, or as many as fit in the available memory."""
    enabled: bool = True
    scheduler: str | None = None
    """A Dask cluster's address. Its workers run the engines."""


@dataclass(frozen=True, kw_only=True)
class Method(_Checked):
    """How moves are judged."""

    baseline: Baseline = "best"
    weighting: Weighting = "adaptive"
    min_share: float = 0.05
    """The share of games that a reply needs to count towards complexity."""
    max_loss: float = 0.5
    """A move that loses more pawns than this against the best is rejected."""


@dataclass(frozen=True, kw_only=True)
class Plan(_Checked):
    """How a repertoire grows."""

    lines: int = 22
    cover: int | None = None
    """In place of lines: answer every reply that is met once in this many games."""
    learn: int | None = None
    """In place of lines: answer at most this many positions, those that are met most."""
    no_gambits: bool = False
    strategy: Strategy | None = None
    """The default is `optimal`, or `blend` with the weighting `published`, which only a blend can follow."""
    depth: int = 24
    """The plies at which a line ends, the given moves included."""
    min_games: int = 10
    """The games that a position needs to branch."""
    min_reply_games: int = 3
    min_priority: float = 0.003
    max_line_loss: float = 0.75
    """`blend` and `optimal` play no second-best move that leaves us more pawns than this below the start's eval."""

    @property
    def counts_lines(self) -> bool:
        return not (self.cover or self.learn)

    def strategy_with(self, method: Method) -> Strategy:
        return self.strategy or ("blend" if method.weighting == "published" else DEFAULT_STRATEGY)


@dataclass(frozen=True, kw_only=True)
class TrapSettings(_Checked):
    """What counts as a trap, and how hard to look."""

    positions: int = 300
    """How many replies are put to the engine."""
    min_games: int = 10
    min_share: float = 0.1
    min_loss: float = 1.0
    max_loss: float = Method.max_loss
