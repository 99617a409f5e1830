"""How long a repertoire lasts against the games' replies, which replies end it, and what it scores."""

from collections import defaultdict
from dataclasses import dataclass

from scoring.estimate import clamped
from scoring.moves.blend import shrunk
from scoring.repertoire.graph import Graph, Node, Step


@dataclass(frozen=True)
class MoveCoverage:
    move: int
    in_book: float
    """The share of games that are still on a line after the opponent's move of this number."""
    covered: float
    """That share, and the games that have come to the end of a line."""


@dataclass(frozen=True)
class Gap:
    """A reply to which the repertoire has no answer."""

    node: Node
    reply: Step
    chance: float


@dataclass(frozen=True)
class Coverage:
    share: float
    """The chance of reaching the end of a line before meeting a reply that the repertoire lacks."""
    unknown: float
    """The chance of coming, before either, to a position that no game went on from."""
    by_move: list[MoveCoverage]
    gaps: list[Gap]
    """The likeliest come first."""
    chances: dict[Node, float]
    """Of reaching each position, up to the ends of the lines."""


def coverage(graph: Graph) -> Coverage:
    chances, passed = graph.chances(_is_on_a_line), set()
    gaps, unknown = list[Gap](), 0.0
    lost: dict[int, float] = defaultdict(float)
    ended: dict[int, float] = defaultdict(float)
    for node, chance in chances.items():
        passed.add(node)
        number = node.ply // 2 + 1
        if not _is_on_a_line(node, chance):
            ended[number] += chance
            continue
        if not node.is_ours:
            played = [step for step in node.steps if step.share]
            gaps += (Gap(node, step, chance * step.share) for step in played if not step.to.steps)
            lost[number] += chance * (1 - sum(step.share for step in node.prepared))
            unknown += 0 if played else chance
        repeating = sum(step.share for step in node.prepared if step.to in passed)
        ended[_next_reply_number(node)] += chance * repeating
    rows = _by_move(lost, ended)
    return Coverage(rows[-1].covered if rows else 1.0, unknown, rows, sorted(gaps, key=lambda g: -g.chance), chances)


def expected_score(graph: Graph, prior_games: int = 0) -> float:
    """Our score over all ways, the uncovered ones included. Each way counts with the last score known on it.

    That score is shrunk toward the start's by `prior_games`.
    """
    scored = [step for step in graph.root.steps if step.score is not None]
    games = sum(step.games for step in scored)
    start_score = sum(step.games * (step.score or 0) for step in scored) / games if games else 0.5
    # For each position: the sum over the ways to it of their chance times their last score.
    points = defaultdict(float, {graph.root: start_score})
    total, passed = 0.0, set()
    for node, chance in graph.chances(_is_on_a_line).items():
        passed.add(node)
        steps = node.steps if _is_on_a_line(node, chance) else []
        total += points[node] * (1 - sum(step.share for step in steps))
        for step in steps:
            carried = step.share * points[node]
            if step.score is not None:
                carried = step.share * chance * shrunk(step.score * step.games, step.games, start_score, prior_games)
            if step in node.prepared and step.to not in passed:
                points[step.to] += carried
            else:
                total += carried
    return total


def _is_on_a_line(node: Node, _chance: float) -> bool:
    return node.is_ours or not node.ends_line


def _next_reply_number(node: Node) -> int:
    """The number of the opponent's first move after the one that is played here."""
    return (node.ply + (1 if node.is_ours else 2)) // 2 + 1


def _by_move(lost: dict[int, float], ended: dict[int, float]) -> list[MoveCoverage]:
    rows = []
    for move in range(min(lost, default=1), max(lost, default=0) + 1):
        covered = clamped(1 - sum(share for at, share in lost.items() if at <= move))
        finished = sum(share for at, share in ended.items() if at <= move)
        rows.append(MoveCoverage(move, max(covered - finished, 0.0), covered))
    return rows
