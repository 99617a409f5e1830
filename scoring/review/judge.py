"""One game's review, from its positions and what is known of them."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import chess
from msgspec.structs import asdict

from explorer_local.notation.openings import Openings
from explorer_local.notation.pgn import Node
from scoring.engine.search import Eval, Line, Search, best_evals
from scoring.review.book import Book, exit_ply
from scoring.review.departure import Prepared
from scoring.review.players import side_of
from scoring.review.positions import Positions
from scoring.review.reading import Played, digest
from scoring.review.record import SIDES, Move, Review, is_judged, mean_accuracy
from scoring.review.rules import chessmetrics, lichess
from scoring.review.rules.draws import DRAW, find_claimable_draws
from scoring.review.rules.ending import ending
from scoring.review.rules.phase import phase
from scoring.review.rules.swing import Swing

LINE_PLIES = 8
"""This many plies of the best line are kept."""
NO_EVAL = Eval()
NAMED_PLIES = 36
"""No opening of Lichess's list is longer."""
WAS_BEST = re.compile(r"(\S{2,8}) was best\.")
"""Lichess's annotations and Tabiya's name the best move in these words."""


@dataclass(frozen=True)
class ReviewSettings:
    """Holds all that a review depends on, beside the game and the evals."""

    book: Book | None
    repertoires: Mapping[str, Prepared]
    names: Sequence[str]
    openings: Openings
    nodes: int | None
    fingerprint: str

    def prepared(self, game: Played) -> dict[str, Prepared]:
        """Returns the repertoires that apply. A named player's says nothing about their opponents."""
        own = side_of(game.head, self.names)
        return {side: prepared for side, prepared in self.repertoires.items() if own in (side, None)}

    def inputs(self, game: Played) -> str:
        """Returns a digest of what the review depends on. A stored review serves for as long as it stays the same."""
        repertoires = {side: prepared.fingerprint for side, prepared in self.prepared(game).items()}
        movetext = b"\n".join(bytes(game.pgn.main_line.source).strip().splitlines()).decode(errors="replace")
        return digest(self.fingerprint, repertoires, game.head, game.pgn.tags, movetext)


def own_eval(node: Node) -> Eval | None:
    """Returns the eval that the game's own comments give."""
    return Eval.if_any(node.cp, node.mate)


def own_searches(game: Played, positions: Positions) -> list[Search | None]:
    """Returns what the game's own comments say of each position, or the rules of chess of the last."""
    nodes = game.pgn.main_line.nodes
    found: list[Search | None] = [None] * len(nodes)
    for at, node in enumerate(nodes):
        if node.comments and (value := own_eval(node)):
            line = _advice(nodes[at + 1], positions, at) if at + 1 < len(nodes) else ()
            found[at] = Search((Line(value, line),), None, None, 1, "game")
    if not (last := positions.all[-1]).choices:
        found[-1] = Search.of_end(last.turn, is_mate=positions.ends_in_mate)
    return found


def _advice(played: Node, positions: Positions, at: int) -> tuple[str, ...]:
    """Returns the move that a comment calls best in place of this one, with the variation that starts with it."""
    if not ((found := WAS_BEST.search(" ".join(played.comments))) and (best := positions.read(at, found[1]))):
        return ()
    lines = (variation.ucis for variation in played.variations)
    return next((line for line in lines if line[:1] == best[:1]), best[:1])


def judge(game: Played, positions: Positions, searches: Sequence[Search | None], settings: ReviewSettings) -> Review:
    moves = _moves(game, positions, searches)
    exit_at = exit_ply(settings.book, positions) if settings.book else None
    departures = {side: prepared.departure(positions.keys) for side, prepared in settings.prepared(game).items()}
    sides = [[move for move in moves if move.side == side] for side in SIDES]
    white, black = (mean_accuracy(own, "chessmetrics") for own in sides)
    white_lichess, black_lichess = _lichess_accuracies(sides, searches)
    eco, opening = _opening(game, positions, settings.openings)
    is_whole = not game.is_stored_in_part
    return Review(
        **asdict(game.head),
        ending=ending(positions, game.head.result, game.pgn.tag("termination")) if is_whole else "other",
        fen=game.fen,
        eco=eco,
        opening=opening,
        book=settings.book.name if settings.book else None,
        exit_ply=exit_at,
        exit_by=moves[exit_at - 1].side if exit_at else None,
        white_accuracy=white,
        black_accuracy=black,
        white_lichess_accuracy=white_lichess,
        black_lichess_accuracy=black_lichess,
        nodes=settings.nodes,
        inputs=settings.inputs(game),
        reviewed_at=datetime.datetime.now(datetime.UTC),
        white_repertoire=departures.get("white"),
        black_repertoire=departures.get("black"),
        moves=moves,
    )


def swings(positions: Positions, searches: Sequence[Search | None]) -> Iterator[Swing]:
    ucis, evals = positions.ucis, best_evals(searches)
    get_claimable_indices = cache(partial(find_claimable_draws, positions))
    for at, (uci, position, search) in enumerate(zip(ucis, positions.all, searches, strict=False)):
        is_best, second_best = at + 1 == len(ucis) and positions.ends_in_mate, None
        if search:
            best = search.best.moves
            is_best = is_best or (uci == best[0] if best else position.choices == 1)
            second_best = search.lines[1].eval if search.lines[1:] else None
        is_recapture = at > 0 and positions.captures[at - 1] and ucis[at - 1][2:4] == uci[2:4]
        allows_draw = evals[at + 1] == DRAW and at + 1 in get_claimable_indices()
        yield Swing(position.turn, evals[at], evals[at + 1], is_best, second_best, is_recapture, allows_draw)


def _moves(game: Played, positions: Positions, searches: Sequence[Search | None]) -> list[Move]:
    moves, nodes, stage = list[Move](), game.pgn.main_line.nodes, None
    ratings = game.head.black_rating, game.head.white_rating
    for at, swing in enumerate(swings(positions, searches)):
        position, uci, san, search = positions.all[at], positions.ucis[at], positions.sans[at], searches[at]
        stage = phase(position, (positions.plies_before + at) // 2 + 1, ratings[position.turn], stage)
        played = at + 1, chess.COLOR_NAMES[position.turn], position.key, uci, san, stage, nodes[at + 1].clock
        if not (search or swing.after or swing.is_best):
            moves.append(Move(*played))
            continue
        line = search.best.moves[:LINE_PLIES] if search else ()
        if swing.is_best and uci not in line[:1]:
            line = (uci,)
        best = positions.read(at, line[0]) if line else None
        before, after = swing.before or NO_EVAL, swing.after or NO_EVAL
        moves.append(
            Move(
                *played,
                *(before.cp, before.mate, after.cp, after.mate),
                best[1] if best else None,
                " ".join(line) or None,
                chessmetrics.loss(swing),
                *chessmetrics.verdict(swing),
                *lichess.verdict(swing),
            )
        )
    return moves


def _lichess_accuracies(sides: Sequence[Sequence[Move]], searches: Sequence[Search | None]) -> list[float | None]:
    if not any(are_judged := list(map(is_judged, sides))):
        return [None] * len(sides)
    chances = [lichess.win_chance(value, chess.WHITE) if value else None for value in best_evals(searches)]
    weights = lichess.volatilities(chances)
    weighted = (
        [(move.lichess_accuracy, weights[move.ply - 1]) for move in moves if move.lichess_accuracy is not None]
        for moves in sides
    )
    return [lichess.game_accuracy(own) if judged else None for own, judged in zip(weighted, are_judged, strict=True)]


def _opening(game: Played, positions: Positions, openings: Openings) -> tuple[str | None, str | None]:
    """Returns the game's own ECO code and name of its opening, or else those of its last named position."""
    if name := game.pgn.tag("opening"):
        return game.pgn.tag("eco"), name
    named = openings.last_among(positions.keys[: NAMED_PLIES + 1])
    return (named.eco, named.name) if named else (game.pgn.tag("eco"), None)
