"""Measuring only the complexities that can matter gives the choice that measuring all does."""

from dataclasses import replace

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer_local import MoveCounts
from scoring.engine.search import Eval
from scoring.moves.blend import Evidence
from scoring.moves.candidates import Candidate, next_to_measure, ranked
from scoring.moves.complexity import Complexity, Reply

pytestmark = pytest.mark.heavy

MOVES = st.tuples(st.integers(0, 400), st.floats(0.3, 0.7), st.integers(-25, 25), st.floats(0, 1.2))


@settings(max_examples=400)
@given(st.lists(MOVES, min_size=1, max_size=7), st.sampled_from(["adaptive", "published"]))
def test_lazy_measuring_changes_no_choice(moves, weighting):
    total = sum(move[0] for move in moves)
    full = [
        Candidate(
            move,
            chess.WHITE,
            Evidence(n, n * score, total, weighting, merit=(score - 0.5) / 10),
            Eval(cp),
            0,
            False,
            Complexity(value * bool(n), n, 0, (Reply(MoveCounts(n, 0, 0, move, 0, 0, 0), 1.0, None, 3 * value),)),
        )
        for move, (n, score, cp, value) in zip(chess.Board().legal_moves, moves, strict=False)
    ]
    lazy = [replace(candidate, complexity=None) for candidate in full]
    while unsure := next_to_measure(lazy):
        lazy[lazy.index(unsure)] = full[lazy.index(unsure)]
    assert ranked(lazy)[0].move == ranked(full)[0].move
