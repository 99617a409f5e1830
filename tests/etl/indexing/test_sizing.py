"""The guess at an input's games."""

import gzip

import pytest

from etl.indexing import sizing
from etl.sources.inputs import discover
from tests.games import pzstd, random_games

GAMES = 60_000


@pytest.mark.parametrize("pack", [bytes, lambda text: gzip.compress(text, 1), lambda text: pzstd(text, 1 << 20)])
def test_a_large_file_is_judged_by_its_start_however_short_its_games(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(sizing, "SAMPLE_BYTES", 1 << 20)
    monkeypatch.setattr(sizing, "LEAST_SAMPLES", 1)
    [game] = random_games(seed=1, count=1, plies=6)
    text = "".join(f'[Note "{hash((n, 1)):x}{hash((n, 2)):x}{hash((n, 3)):x}"]\n{game}' for n in range(GAMES))
    (path := tmp_path / "games").write_bytes(pack(text.encode()))
    [item] = discover([path])
    assert sizing.likely_games(item) == pytest.approx(GAMES, rel=0.2)
