"""Names the fields of a player's insights. A mean is `None` where no game or move stands behind it."""

from typing import Literal, TypedDict

from scoring.review.rules.swing import Model

Who = Literal["player", "opponent"]


class Results(TypedDict):
    games: int
    wins: int
    draws: int
    losses: int
    score: float | None
    score_interval: list[float] | None
    """Each interval is the low and the high end, at 95%."""


class Play(Results):
    """Each mean comes with the number of games that it is known for."""

    accuracy: float | None
    accuracy_games: int
    follow_up: float | None
    follow_up_games: int
    transition: float | None
    transition_games: int
    exit_move: float | None
    exit_move_games: int


class Totals(Play):
    follow_up_deviation: float | None
    """This is the standard deviation among games."""
    first_date: str | None
    last_date: str | None


class ByColor(Play):
    color: str


class BySpeed(Play):
    speed: str | None


class ByMonth(Play):
    month: str


class ByOpening(ByColor):
    opening: str | None
    own_exits: int


class ByBookExit(Play):
    by: Who


class ByDecision(Results):
    decided: str


class ByEnding(ByDecision):
    ending: str


class ByRepertoireExit(Results):
    by: Who | None


class TimelineGame(TypedDict):
    game: str
    date: str | None
    accuracy: float
    points: float | None


class MoveQuality(TypedDict):
    moves: int
    accuracy: float | None
    inaccuracy_rate: float | None
    mistake_rate: float | None
    blunder_rate: float | None
    opponent_moves: int
    opponent_accuracy: float | None
    opponent_blunder_rate: float | None
    accuracy_deviation: float | None
    """This is the standard deviation among both sides' moves."""


class ByPhase(MoveQuality):
    phase: str


class ByClock(MoveQuality):
    seconds: int


ByClass = TypedDict(
    "ByClass",
    {"class": str, "moves": int, "opponent_moves": int, "share": float | None, "opponent_share": float | None},
)


class ExitsAtMove(TypedDict):
    move: int
    player: int
    opponent: int


class MoveResults(Results):
    cpl: float | None
    cpl_games: int


class RepeatedExit(MoveResults):
    """This is a move by which games left the book or a repertoire."""

    color: str
    fen: str
    line: str
    played: str
    expected: str | None


class RepertoireUse(TypedDict):
    games: int
    left: list[ByRepertoireExit]
    forgotten: list[RepeatedExit]
    unprepared: list[RepeatedExit]


class OneRepertoire(RepertoireUse):
    name: str | None
    """None for the file that the reviews of this colour were given."""
    side: str


class PeerMove(TypedDict):
    san: str
    uci: str
    peer_games: int
    peer_score: float | None
    peer_interval: list[float] | None


class UsualMove(PeerMove):
    games: int
    cpl: float | None


class BetterMove(PeerMove):
    gain: float
    """Peers score this much more with it, rating-adjusted and shrunk."""
    gain_interval: list[float]
    checked: bool


class Leak(Results):
    """These are the games with `move`, or all the games of the position if that is `None`."""

    move: UsualMove | None
    expected: float
    expected_interval: list[float]
    gap: float
    gap_interval: list[float]
    cost: float
    """These are the points lost, by the shrunk gap."""
    bins: list[int]


class PeerPosition(TypedDict):
    fen: str
    line: str
    side: str
    games: int
    score: float
    score_interval: list[float]
    peer_games: int
    peer_score: float
    peer_interval: list[float]
    points_lost: float
    usual: UsualMove
    better: BetterMove | None
    leak: Leak


class PeerBin(TypedDict):
    bin: int | None
    games: int
    own_games: int


class Peers(TypedDict):
    rating: int | None
    bin: int | None
    rating_is_given: bool
    rating_is_foreign: bool
    games: int
    bins: list[PeerBin]
    synthetic: bool
    compared: int
    positions: list[PeerPosition]
    side_lines: list[PeerPosition]
    """These leaks come with another move than the player's usual one."""


class Insights(Totals):
    player: str
    filter: str
    """The filter and the colour are written as options here, and in words in `filter_description`."""
    filter_description: str
    model: Model
    synthetic: bool
    engine_games: int
    books: list[str]
    colors: list[ByColor]
    speeds: list[BySpeed]
    months: list[ByMonth]
    timeline: list[TimelineGame]
    decided: list[ByDecision]
    endings: list[ByEnding]
    phases: list[ByPhase]
    classes: list[ByClass]
    clock: list[ByClock]
    openings: list[ByOpening]
    book_exits: list[ByBookExit]
    exit_moves: list[ExitsAtMove]
    own_exits: list[RepeatedExit]
    repertoire: RepertoireUse
    repertoires: list[OneRepertoire]
    peers: Peers
