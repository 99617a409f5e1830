"""Games that are held out of the counts."""

import dataclasses
import shutil
import subprocess
import sys
from types import SimpleNamespace

import chess
import pytest
from msgspec.structs import replace
from platformdirs import user_cache_path
from pytest import approx

from etl.dataset.dataset import Dataset
from etl.dataset.location import locate
from etl.model import manifest
from etl.model.errors import InputError, TabiyaError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.progress import Progress
from etl.model.schema import POSITIONS
from explorer_local import Explorer
from explorer_local.tables import temporary_positions
from explorer_local.tables.holdout import HeldOut
from tests.games import games, random_games


@pytest.fixture(params=["spills", "merged"])
def storage(request, monkeypatch):
    """Several spills, which are read as they are, or are merged in steps into groups that split a position's rows."""
    budget = dataclasses.replace(temporary_positions.BUDGET, spill_bytes=1, merge_bytes=2000)
    monkeypatch.setattr(temporary_positions, "BUDGET", budget)
    monkeypatch.setattr(temporary_positions, "SLICE_GAMES", 5)
    monkeypatch.setattr(temporary_positions, "BUCKET_BITS", 6)
    if request.param == "merged":
        monkeypatch.setattr(temporary_positions, "FEW_SPILLS", 0)
        monkeypatch.setattr(temporary_positions, "POSITIONS", dataclasses.replace(POSITIONS, group_rows=3))


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Lists the folders of temporary files."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda: list(user_cache_path("tabiya").glob("scratch/.tabiya-*"))


def boards_of(rows, plies=7):
    for row in rows:
        board = chess.Board()
        for uci in row["moves"].split()[:plies]:
            yield board.copy()
            board.push_uci(uci)


@pytest.mark.parametrize("keep", [ALL_GAMES, Filter("bullet,blitz,rapid", "1400-2200", "2024-01")])
def test_the_rest_count_as_a_dataset_of_those_games_alone_does(bench, new_bench, keep, storage):
    texts = random_games(3, 80, plies=12)
    for part in texts[:50], texts[50:]:
        bench.index("".join(part))
    whole, rows, other = Explorer(bench.root), bench.table("games"), new_bench()
    held = HeldOut(whole.dataset, 0.4, keep)
    other.index("".join(text for row, text in zip(rows, texts, strict=True) if splitmix(int(row["id"], 36)) >= 0.4))
    boards = list({board.epd(): board for board in boards_of(rows)}.values())
    rests = [whole.lookup(board, keep).without(held.counts(board)) for board in boards]
    assert rests == Explorer(other.root).lookup_many(boards, keep)
    assert 0 < rests[0].games < whole.lookup(boards[0], keep).games


def splitmix(number):
    number = (number + 0x9E3779B97F4A7C15) % 2**64
    number = (number ^ number >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    number = (number ^ number >> 27) * 0x94D049BB133111EB % 2**64
    return (number ^ number >> 31) / 2**64


def test_games_without_ids_are_held_out_too(bench):
    bench.index(games("e4 e5", times=2000, Site="?"))
    assert HeldOut(Explorer(bench.root).dataset, 0.3, ALL_GAMES).counts(chess.Board()).games == approx(600, abs=60)


def test_a_position_with_no_held_out_game_has_no_counts(bench, storage):
    bench.index(games("e4 e5", times=40))
    board = chess.Board()
    with HeldOut(Explorer(bench.root).dataset, 0.5, ALL_GAMES) as held:
        for move in chess.Board().legal_moves:
            board.push(move)
            assert bool(held.counts(board).games) == (move.uci() == "e2e4")
            board.pop()


def test_the_files_go_at_the_end_and_another_run_leaves_them_until_then(bench, scratch, storage):
    bench.index(games("e4 e5", times=40))
    dataset = Explorer(bench.root).dataset
    with HeldOut(dataset, 0.5, ALL_GAMES) as held:
        assert HeldOut(dataset, 0.5, ALL_GAMES).counts(chess.Board()) == held.counts(chess.Board())
        assert len(scratch()) == 1
    assert not scratch()


def test_the_files_go_on_an_interruption(bench, scratch, storage):
    class Interrupted(Progress):
        def advance(self, units=1, games=0):
            assert scratch()
            raise KeyboardInterrupt

    bench.index(games("e4 e5", times=40))
    with pytest.raises(KeyboardInterrupt):
        HeldOut(Explorer(bench.root).dataset, 0.5, ALL_GAMES, Interrupted())
    assert not scratch()


def test_the_next_run_removes_the_files_of_a_killed_one(bench, scratch):
    bench.index(games("e4 e5", times=40))
    script = f"""
import os
from etl.model.filter import ALL_GAMES
from etl.model.progress import Progress
from etl.model.schema import POSITIONS
from explorer_local import Explorer
from explorer_local.tables.holdout import HeldOut
held = HeldOut(Explorer({str(bench.root)!r}).dataset, 0.5, ALL_GAMES)
os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -9
    [left] = scratch()
    with HeldOut(Explorer(bench.root).dataset, 0.5, ALL_GAMES):
        assert not left.exists()


def test_too_little_disk_is_refused_before_counting(bench, scratch, monkeypatch):
    bench.index(games("e4 e5", times=40))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(TabiyaError, match=r"about 20 games apart needs .*B of disk in .*scratch"):
        HeldOut(Explorer(bench.root).dataset, 0.5, ALL_GAMES)
    assert not scratch()


def test_without_the_games_table_it_says_so(bench):
    bench.index(games("e4 e5", times=9))
    (bench.root / manifest.MANIFEST).write_bytes(replace(manifest.load(bench.root), games=()).encode())
    shutil.rmtree(bench.root / "games")
    with pytest.raises(InputError, match="needs the games table"):
        HeldOut(Explorer(bench.root).dataset, 0.3, ALL_GAMES)
    assert bench.json("backtest", bench.file("1. e4 e5"), "--side", "black")["games"] == 9


def test_a_file_with_no_held_out_game_leaves_the_others_counted(bench):
    first, second, third = (f"https://lichess.org/held000{digit}" for digit in "023")
    assert [splitmix(int(site[-8:], 36)) < 0.5 for site in (first, second, third)] == [False, True, True]
    bench.index(games("e4 e5", Site=first))
    bench.index(games("c4 e5", Site=second, TimeControl="60+0"))
    bench.index(games("d4 d5", Site=third))
    held = HeldOut(Explorer(bench.root).dataset, 0.5, Filter("rapid")).counts(chess.Board())
    assert [(played.move.uci(), played.games) for played in held.moves] == [("d2d4", 1)]


def test_a_dataset_at_a_url_gives_the_same_counts(bench, site):
    bench.index("".join(random_games(3, 40, plies=4)))
    bench.run("dataset", "export", site.folder / "openings")
    here, there = (HeldOut(Dataset(root), 0.5, ALL_GAMES) for root in (bench.root, locate(f"{site.url}/openings")))
    assert there.counts(chess.Board()) == here.counts(chess.Board())
    assert here.counts(chess.Board()).games
