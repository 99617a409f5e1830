"""A repertoire: its graph, its lines, its figures, and what it was built from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import hypot, prod
from typing import Self

import chess

from etl.model.filter import Filter
from etl.model.notice import Notice
from explorer_local.tables.ratings import RatingModel
from scoring.estimate import Estimate, clamped
from scoring.moves.blend import ADAPTIVE_PRIOR_GAMES
from scoring.moves.prior import Prior
from scoring.repertoire.coverage import Coverage, Gap, MoveCoverage, coverage, expected_score
from scoring.repertoire.graph import Graph, Node, Step
from scoring.repertoire.notes import Note
from scoring.repertoire.reasons import Chosen, Usual
from scoring.repertoire.training import SEPARATOR, Training
from scoring.settings import Method, Plan, Strategy

Path = tuple[tuple[Node, Step], ...]
"""The moves from the start to the end of a line, or to a transposition, each with the position before it."""


@dataclass(frozen=True)
class Player:
    """One person, under any of their names, and where their games are."""

    names: tuple[str, ...]
    pgn: str | None = None
    """The path of a file that has them. Without one they are in the dataset."""

    @property
    def name(self) -> str:
        return self.names[0]


@dataclass(frozen=True)
class Basis:
    """The games and the settings that built a repertoire, which suffice to build it again."""

    games: int
    filter: Filter
    holdout: float = 0.0
    plan: Plan | None = None
    """None for a course, which the games only measure."""
    method: Method = field(default_factory=Method)
    against: Player | None = None
    opponent_games: int = 0
    """Those of the opponent's games that come to the start."""
    own: Player | None = None
    own_games: int = 0

    @property
    def strategy(self) -> Strategy:
        return (self.plan or Plan()).strategy_with(self.method)

    @property
    def opponent(self) -> str:
        return self.against.name if self.against else ""


@dataclass(frozen=True)
class Forecast:
    """What `optimal` expects to score between equal ratings."""

    baseline: float
    """The score of all games from the start."""
    lines: int
    curve: dict[int, float]
    """The score by the budget of lines. Where gaps are filled, the budget counts the new ones."""
    prior_games: float
    prior_slope: float

    @property
    def score(self) -> float:
        return self.curve[self.lines]

    @property
    def extends(self) -> bool:
        """Whether the lines are added to a given repertoire."""
        return 0 in self.curve

    def through(self, score: float) -> Self:
        """The curve, moved to the finished repertoire's score, which also counts the moves that end its lines."""
        return replace(self, curve={lines: score + (each - self.score) for lines, each in self.curve.items()})

    def progress(self, lines: int) -> float:
        """From 0 at the baseline, or at the curve's lowest if that is lower, to 1 at its highest."""
        least, most = min(self.baseline, *self.curve.values()), max(self.curve.values())
        return (self.curve[lines] - least) / (most - least or 1)


@dataclass(frozen=True)
class Prospects:
    """What to expect of a repertoire against the games' replies."""

    baseline: Estimate
    """The rating-adjusted score of all games from the start."""
    gain: Estimate
    book_moves: float
    """How many of our moves a game plays from it, on average."""
    commonest_gap: Gap | None
    """The likeliest reply without an answer, be it within a line or at its end."""
    games_needed: int | None
    """About how many games would do for what was asked, if it had too few."""
    ratings: RatingModel
    prior: Prior


@dataclass(eq=False, kw_only=True)
class Repertoire(Graph):
    """Its lines and figures are worked out once, when they are first asked for, so its graph must be whole by then."""

    title: str = ""
    introduction: Note = field(default_factory=Note)
    """What the player wrote before the first move."""
    synthetic: bool = False
    basis: Basis | None = None
    """None for one that was read from a file."""
    training: tuple[Training, ...] | None = None
    """The games that chose its moves. None for a file that is not Tabiya's."""
    forecast: Forecast | None = None
    prospects: Prospects | None = None
    shortfall_reason: Notice | None = None

    @property
    def honest_score(self) -> Estimate:
        """What it should score between equal ratings. Without games to go by, that is anything."""
        if not (known := self.prospects):
            return Estimate(0.5, 0.5)
        return Estimate(clamped(known.baseline.value + known.gain.value), hypot(known.baseline.error, known.gain.error))

    @property
    def shortfall(self) -> str | None:
        """Says why it has less than was asked for, if it has."""
        return str(self.shortfall_reason) if self.shortfall_reason else None

    @property
    def training_tag(self) -> str:
        return SEPARATOR.join(map(str, self.training or ()))

    @cached_property
    def paths(self) -> list[Path]:
        """Every path, in the order of the tree. One that transposes on a reply still shows our answer."""
        found = list[Path]()
        waiting: list[Path] = [((start, step),) for start in self.starts for step in start.shown]
        waiting.reverse()
        while waiting:
            node, step = (way := waiting.pop())[-1]
            if step.is_first_way and (onward := step.to.shown):
                waiting += [(*way, (step.to, later)) for later in reversed(onward)]
            else:
                found.append(way if node.is_ours else (*way, (step.to, step.to.steps[0])))
        return found

    @cached_property
    def lines(self) -> list[Path]:
        """The paths that spend the budget, which are all but those that transpose."""
        return [path for path in self.paths if not transposes(path)]

    @cached_property
    def moves(self) -> list[tuple[Node, Step]]:
        """Our move in each position, in the order of the tree."""
        return list(dict.fromkeys((node, step) for path in self.paths for node, step in path if node.is_ours))

    @property
    def usual_moves(self) -> list[tuple[Node, Step, Usual]]:
        """Our move in each position where the player's own games have a usual one."""
        reasons = ((node, step, step.reason) for node, step in self.moves)
        return [(node, step, why.usual) for node, step, why in reasons if isinstance(why, Chosen) and why.usual]

    def name_of(self, path: Path, start: Node | None = None) -> str:
        """The name of the last position on the way that has one. A path that may be empty needs its start."""
        named = [(start or path[0][0]).opening, *(step.to.opening for _, step in path)]
        return next((opening.name for opening in reversed(named) if opening), "Unnamed opening")

    def board_after(self, path: Path) -> chess.Board:
        board = path[0][0].board.copy()
        for _, step in path:
            board.push(step.move)
        return board

    def chance_of(self, path: Path) -> float:
        """The chance that a game follows the path to the end of its line."""
        return prod(step.share for node, step in path if not node.ends_line)

    @cached_property
    def covered(self) -> Coverage:
        return coverage(self)

    @property
    def coverage(self) -> float:
        """The chance of reaching the end of a line before meeting a reply that the repertoire lacks."""
        return self.covered.share

    @property
    def coverage_by_move(self) -> list[MoveCoverage]:
        return self.covered.by_move

    @cached_property
    def expected_score(self) -> float:
        """Our score in the very games that it was built from, which flatters it.

        One opponent's lines rest on a handful of games, so against one the scores are shrunk toward the start's.
        """
        return expected_score(self, ADAPTIVE_PRIOR_GAMES if self.basis and self.basis.opponent else 0)


def transposes(path: Path) -> bool:
    return any(not step.is_first_way and not (node.is_ours and step.repeats) for node, step in path)
