"""The deeper searches that a move still needs, before it and all that is said of it can be relied on."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import chess

from etl.model.position_key import position_key
from explorer_local.notation.position import after
from scoring.engine.screening import Effort
from scoring.engine.search import Eval
from scoring.moves.candidates import Candidate, ranked
from scoring.output.figures import HANDFUL_GAMES
from scoring.repertoire.builders.choice import Chooser
from scoring.repertoire.graph import Origin
from scoring.repertoire.reasons import Chosen

RIVAL_PAWNS, RIVAL_CHANCE = 0.1, 0.2
"""In a position that is met this often, a move is checked too if it would be chosen with an eval so much better."""
SHARP_PAWNS, UNSETTLED_PAWNS = 1.5, 0.4
"""A position gets a full search of its own if one side is this far ahead, or if our move's eval is this much worse."""
APPEAL_PAWNS, APPEAL_GAIN = 0.3, 0.003
"""A move that screening rejects by up to the first is searched in full, if it would add the second to the score."""

Wanted = tuple[chess.Board, Effort]


def wanted(chooser: Chooser, board: chess.Board, move: chess.Move, *, with_rivals: bool) -> list[Wanted]:
    """The searches that are needed next. Their results may call for more."""

    def lacking(searches: Iterable[Wanted]) -> list[Wanted]:
        return [(each, effort) for each, effort in searches if chooser.study.screening.effort(each) < effort]

    if first := lacking([(board, Effort.MEDIUM)]):
        return first
    choice = next(c for c in chooser.candidates(board) if c.move == move)
    if choice.games < HANDFUL_GAMES and chooser.is_rash(board, choice) and position_key(board) not in chooser.pins:
        return []  # The next draft drops it.
    second = lacking([(after(board, move, stack=False), Effort.FULL)])
    return second or lacking(_doubtful(chooser, board, choice, with_rivals))


def hear_appeal(chooser: Chooser, board: chess.Board, chance: float) -> None:
    """Has the best-scoring move searched in full, if only a quick search stands against it and much is at stake."""
    if not (permitted := chooser.permitted(board)):
        return
    limit = chooser.method.max_loss + APPEAL_PAWNS
    near = [c for c in chooser.candidates(board) if c.loss and c.loss <= limit and c.games >= HANDFUL_GAMES]
    hopeful = max([*permitted, *near], key=lambda c: c.evidence.merit)
    if chance * (hopeful.evidence.merit - max(c.evidence.merit for c in permitted)) >= APPEAL_GAIN:
        moves = hopeful.move, max(permitted, key=lambda c: c.strength).move
        boards = board, *(after(board, move, stack=False) for move in moves)
        chooser.study.screening.deepen((each, Effort.FULL) for each in boards)
        chooser.forget(board)


def _doubtful(chooser: Chooser, board: chess.Board, choice: Candidate, with_rivals: bool) -> Iterator[Wanted]:
    move, [own] = choice.move, chooser.study.screening.evals([board])
    if own and choice.eval:
        pawns = own.pawns(board.turn)
        if abs(pawns) > SHARP_PAWNS or pawns - choice.eval.pawns(board.turn) > UNSETTLED_PAWNS:
            yield board, Effort.FULL
    pin = chooser.pins.get(position_key(board))
    if with_rivals and (not pin or pin.origin is Origin.GAMES) and (rival := _rival(chooser, board)) != move:
        yield after(board, rival, stack=False), Effort.FULL
    if isinstance(reason := chooser.step(board, move).reason, Chosen):
        if reason.unsound_favourite:
            yield after(board, reason.unsound_favourite.move, stack=False), Effort.MEDIUM
        if reason.common_mistake:
            yield after(after(board, move, stack=False), reason.common_mistake.played.move), Effort.MEDIUM


def _rival(chooser: Chooser, board: chess.Board) -> chess.Move:
    """The choice if the moves that were only screened are given the benefit of the doubt."""
    order = chooser.ranked(board)
    if chooser.chances.get(position_key(board), 0) < RIVAL_CHANCE:
        return order[0].move
    bonus, permitted = round(100 * RIVAL_PAWNS) * (1 if board.turn == chess.WHITE else -1), {c.move for c in order}
    hopefuls = []
    for c in chooser.candidates(board):
        is_checked = chooser.study.screening.effort(after(board, c.move, stack=False)) is Effort.FULL
        is_near = c.rejected and (c.loss or 0) <= chooser.method.max_loss + RIVAL_PAWNS
        if not is_checked and c.eval and c.eval.cp is not None and (c.move in permitted or is_near):
            hopefuls.append(replace(c, eval=Eval(c.eval.cp + bonus), rejected=False))
        elif c.move in permitted:
            hopefuls.append(c)
    return ranked(hopefuls, chooser.strategy)[0].move
