"""An export has the evals of its own positions, and none that spell out a reviewed game."""

import pytest

from etl.model.position_key import position_key
from explorer_local.notation.position import parse_position
from tests.games import games

pytestmark = pytest.mark.heavy

PRIVATE_MOVES = "e4 e5 Ke2 Ke7 Ke3 Ke6"


@pytest.mark.parametrize(
    ("options", "has_private_keys"), [((), False), (("--no-games",), False), (("--all-evals",), True)]
)
def test_a_reviewed_game_s_evals_are_exported_only_on_request(bench, new_bench, stockfish, options, has_private_keys):
    bench.index(games("1. e4 e5 2. Nf3 Nc6", times=3))
    bench.run("review", bench.file(games(PRIVATE_MOVES)), "--nodes", 1000, "--workers", 1)
    bench.run("dataset", "export", (exported := new_bench()).root, *options)
    keys = {row["key"] for row in exported.table("evals")}
    public_key, *private_keys = (
        position_key(parse_position(moves=" ".join(PRIVATE_MOVES.split()[:length]))) for length in (1, 3, 4, 5)
    )
    assert public_key in keys
    assert {key in keys for key in private_keys} == {has_private_keys}
    assert exported.json("dataset", "verify")["ok"]
