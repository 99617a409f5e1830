"""Filling the evals table, the most played positions first."""

import os
from functools import partial
from itertools import islice

import chess

from etl.model.errors import InputError
from etl.model.progress import Progress
from scoring.moves.most_played import most_played
from scoring.moves.study import Study

BATCH_PER_WORKER = 128


def fill(study: Study, start: chess.Board, positions: int, progress: Progress) -> tuple[int, int]:
    """Sees that this many positions have an eval. Returns how many were searched, and how many had one."""
    evaluator, root, done = study.evaluator, study.explorer.dataset.root, 0
    if evaluator.has_engine and root.exists() and not os.access(root, os.W_OK):
        raise InputError(f"{root} is read-only, so evals cannot be added to it. Fill a copy.")
    study.check(start, needs_games=False)
    walk = most_played(partial(study.explorer.lookup, filter=study.filter), start)
    boards = islice((board for board, _ in walk if any(board.legal_moves)), positions)
    progress.stage("Evaluating positions", positions, of_searches=True)
    while batch := list(islice(boards, BATCH_PER_WORKER * evaluator.workers)):
        done += sum(search is not None for search in evaluator.searches(batch))
        progress.reach(done)
    return evaluator.searched, done - evaluator.searched
