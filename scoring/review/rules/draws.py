"""Threefold repetition and the fifty-move rule, which make a position's value depend on the game's history."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import chess

from scoring.engine.search import Eval, Line, Search
from scoring.review.positions import Positions

MIN_RELEVANT_CLOCK = 80
"""Once the halfmove clock gets this high, the fifty-move rule is within an engine's horizon."""
DRAW = Eval(cp=0)


def list_history_boards(positions: Positions) -> Iterator[tuple[int, chess.Board]]:
    """Yield the index of each position that an engine must search with its history, and a board with that history.

    An engine scales its evals by the halfmove clock. So a run that gets near the fifty-move rule has its clock
    throughout, and any other board starts at the first position that recurs, with a clock of 0.
    """
    for run, first_clock in _split_runs(positions):
        if first_clock + len(run) > MIN_RELEVANT_CLOCK:
            root_index, first_index, root_clock = run.start, run.start, first_clock
        elif repetition := _find_first_repetition(positions.keys, run):
            (root_index, first_index), root_clock = repetition, 0
        else:
            continue
        board = chess.Board(f"{positions.board(root_index).epd()} {root_clock} 1")
        for index in range(root_index, run.stop):
            if index >= first_index and positions.all[index].choices:
                yield index, board.copy()
            if index + 1 < run.stop:
                board.push_uci(positions.ucis[index])


def find_claimable_draws(positions: Positions) -> set[int]:
    """Return the index of each position in which the side to move can claim a draw."""
    return {index for index, board in list_history_boards(positions) if board.can_claim_draw()}


def apply_draw_rules(positions: Positions, searches: Sequence[Search | None], result: str) -> list[Search | None]:
    """Return `searches` with no side worse than a draw where it can claim one, and a claimed draw at 0."""
    adjusted = list(searches)
    for index, board in list_history_boards(positions):
        is_drawn = board.is_repetition(3) or board.is_fifty_moves()
        if is_drawn and index == len(positions.ucis) and result == "1/2-1/2":
            adjusted[index] = Search.of_end(board.turn, is_mate=False)
        elif search := searches[index]:
            adjusted[index] = _raise_to_draw(search, board, is_drawn=is_drawn)
    return adjusted


def _raise_to_draw(search: Search, board: chess.Board, *, is_drawn: bool) -> Search:
    """Account for the moves that complete a draw, which a search without the history does not know."""
    if not (is_drawn or board.can_claim_draw()):
        return search
    drawing_moves = [move.uci() for move in list(board.legal_moves) if _completes_draw(board, move)]
    best = search.best
    if best.eval.order(board.turn) < 0:
        return replace(search, lines=(Line(DRAW, tuple(drawing_moves[:1])),))
    if best.eval.order(board.turn) > 0 and best.moves and best.moves[0] in drawing_moves:
        return replace(search, lines=(Line(best.eval, ()),))
    return search


def _completes_draw(board: chess.Board, move: chess.Move) -> bool:
    board.push(move)
    is_drawn = board.is_repetition(3) or board.is_fifty_moves()
    board.pop()
    return is_drawn


def _split_runs(positions: Positions) -> Iterator[tuple[range, int]]:
    """Yield the indices of each run of positions without a capture or a pawn move, and its first halfmove clock."""
    start, first_clock = 0, positions.first_halfmove_clock
    for index, (san, is_capture) in enumerate(zip(positions.sans, positions.captures, strict=True), 1):
        if is_capture or san[0].islower():
            yield range(start, index), first_clock
            start, first_clock = index, 0
    yield range(start, len(positions.keys)), first_clock


def _find_first_repetition(keys: Sequence[int], run: range) -> tuple[int, int] | None:
    """Return the index of the earliest position in `run` that recurs, and the first index at which any recurs."""
    run_keys = keys[run.start : run.stop]
    if len(set(run_keys)) == len(run_keys):
        return None
    counts = Counter(run_keys)
    root_offset = next(offset for offset, key in enumerate(run_keys) if counts[key] > 1)
    first_offset = next(offset for offset, key in enumerate(run_keys) if key in run_keys[:offset])
    return run.start + root_offset, run.start + first_offset
