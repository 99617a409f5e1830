"""One position of a stored repertoire: its moves and the other candidates, each with its evidence."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import chess

from etl.model.position_key import position_key
from explorer_local import Explorer, Opening
from explorer_local.notation.position import after
from scoring.engine.search import Eval
from scoring.library.evidence import quick_evidence
from scoring.library.loading import step_of
from scoring.library.memory import Memory
from scoring.library.records import Move, most_common
from scoring.library.saved import Saved
from scoring.library.store import Library
from scoring.moves.prior import Appraisal
from scoring.output.figures import HANDFUL_GAMES
from scoring.repertoire.export.remarks import remark
from scoring.repertoire.graph import Node, Origin, Step

LISTED_MOVES = 8
"""So many of the most played moves are shown beside those that are written."""

Role = Literal["ours", "prepared", "unanswered", "alternative", "banned", "other"]


class Option(NamedTuple):
    move: chess.Move
    role: Role
    games: int
    share: float | None
    appraisal: Appraisal | None
    """For the side that plays it. None for a handful of games."""
    eval: Eval | None
    remark: str


@dataclass(frozen=True)
class Overview:
    board: chess.Board
    is_ours: bool
    opening: Opening | None
    note: str
    last_remark: str
    """What Tabiya has to say of the move that led here."""
    options: list[Option]


class Lacking(NamedTuple):
    """A reply that the player has met, and for which the repertoire has no answer."""

    board: chess.Board
    reply: chess.Move
    games: int


def overview(saved: Saved, board: chess.Board, explorer: Explorer | None) -> Overview:
    """Without a dataset it shows the stored moves alone. It starts no engine."""
    key = saved.key_of(board)
    position = saved.positions[key]
    written = {chess.Move.from_uci(move.uci): move for move in position.moves}
    replies = {chess.Move.from_uci(reply.uci): reply for reply in position.replies}
    banned = [chess.Move.from_uci(uci) for at, uci in saved.header.bans if at == key]
    games = {move: each.games for known in (replies, written) for move, each in known.items()}
    appraisals, evals = dict[chess.Move, Appraisal](), dict[chess.Move, Eval | None]()
    with quick_evidence(saved, explorer) as evidence:
        if evidence:
            games = {played.move: played.games for played in evidence.study.counts(board).moves} | games
            appraisals, search = evidence.appraiser.moves(board), evidence.study.evaluator.search(board)
            evals = {line.first: line.eval for line in (search.lines if search else ()) if line.first}
        common = sorted(games, key=lambda move: -games[move])[:LISTED_MOVES]
        moves = list(dict.fromkeys([*written, *common, *(evals if position.is_ours else ()), *banned]))
        if evidence:
            found = evidence.study.evaluator.evals([after(board, move, stack=False) for move in moves])
            evals |= {move: value for move, value in zip(moves, found, strict=True) if value}

    def option(move: chess.Move) -> Option:
        own, played = written.get(move), games.get(move, 0)
        appraisal = (own and own.appraisal) or appraisals.get(move)
        share = replies[move].share if move in replies else played / position.games if position.games else None
        words = remark(*step_at(saved, board, own), saved.side) if own else ""
        role = "banned" if move in banned else _role(saved, key, own, position_key(after(board, move, stack=False)))
        value = (own and own.eval) or evals.get(move)
        return Option(move, role, played, share, appraisal if played >= HANDFUL_GAMES else None, value, words)

    options = sorted(map(option, moves), key=lambda each: (each.role != "ours", -(each.share or 0)))
    return Overview(
        board, position.is_ours, position.opening, saved.note_at(key).text, _last_remark(saved, board), options
    )


def step_at(saved: Saved, board: chess.Board, move: Move) -> tuple[Node, Step]:
    """A written move as the exports take it, whether it is on a line or an alternative."""
    key, played = position_key(board), chess.Move.from_uci(move.uci)
    if (node := saved.graph.by_key.get(key)) and (step := next((s for s in node.steps if s.move == played), None)):
        return node, step
    position = saved.positions[key]
    step = step_of(position, move, next((reply for reply in position.replies if reply.uci == move.uci), None))
    step.to = Node(after(board, played, stack=False), not position.is_ours, opening=saved.positions[move.to].opening)
    return Node(board, position.is_ours), step


def lacking_replies(library: Library, saved: Saved) -> list[Lacking]:
    """Those of the reviewed games that are still open, the most met first."""
    if saved.is_homework:
        return []
    met = [
        left
        for left in Memory(library, saved.name).departures()
        if not left.expected and left.key in saved.graph.by_key and (left.key, left.played) not in saved.header.bans
    ]
    found = (Lacking(left.place.board(), chess.Move.from_uci(left.played), games) for left, games in most_common(met))
    return [each for each in found if not _is_answered(saved, position_key(after(each.board, each.reply)))]


def _is_answered(saved: Saved, key: int) -> bool:
    return key in saved.positions and bool(saved.chosen(key))


def _role(saved: Saved, key: int, written: Move | None, to: int) -> Role:
    position = saved.positions[key]
    if position.is_ours:
        return "other" if not written else "ours" if written is saved.chosen(key) else "alternative"
    if written and written.origin is Origin.MODEL_GAME and position.ends_line:
        return "alternative"
    return "prepared" if _is_answered(saved, to) else "unanswered" if written else "other"


def _last_remark(saved: Saved, board: chess.Board) -> str:
    if not board.move_stack:
        return ""
    before = board.copy()
    uci = before.pop().uci()
    move = position.move(uci) if (position := saved.positions.get(position_key(before))) else None
    return remark(*step_at(saved, before, move), saved.side) if move else ""
