"""Real processes, killed, starved and raced."""

import errno
import json
import os
import pickle
import random
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time
from types import SimpleNamespace
from unittest.mock import Mock

import chess
import psutil
import pyarrow.parquet as pq
import pytest
import zstandard
from msgspec.structs import replace

from etl.dataset import commit
from etl.files import parquet
from etl.indexing.compact import compact
from etl.indexing.index import index
from etl.model import manifest
from etl.model.errors import DamagedFileError, DamageError
from etl.model.manifest import KeyedFile
from etl.model.progress import Progress
from etl.model.schema import POSITIONS
from etl.sources.inputs import SAMPLE
from explorer_local import Explorer
from tests.games import games, pzstd, random_games

pytestmark = pytest.mark.heavy

EARLIER = games("1. e4 e5", times=2, Synthetic="true")


@pytest.fixture(scope="module")
def dump(new_bench):
    with zstandard.open(SAMPLE) as text:
        return new_bench().file(pzstd(text.read(), 1 << 18), "dump.pgn.zst")


def start(bench, *arguments, **options):
    command = [sys.executable, "-m", "jobs", *map(str, arguments), "--dataset", bench.root, "--workers", "2"]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True, **options
    )


def markers(bench):
    return {path: path.stat().st_mtime_ns for path in bench.root.glob(".work/run-*/*/*.done") if path.stat().st_size}


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def interrupt(process, how):
    """Ctrl-C reaches the whole group, and `kill -9` the one process. Neither may leave another behind."""
    children = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    assert "Traceback" not in process.communicate(timeout=30)[1]
    deadline = time.monotonic() + 10
    while any(map(is_alive, children)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def tables(bench):
    return pq.read_table(bench.root / "games"), pq.read_table(bench.root / "positions").combine_chunks()


@pytest.fixture(scope="module")
def clean(new_bench, dump):
    bench = new_bench()
    bench.index(EARLIER)
    bench.index(dump, min_games=2)
    indexed = tables(bench)
    compact(bench.root, min_games=3)
    return {"index": indexed, "compact": tables(bench)}


@pytest.mark.parametrize("seed", range(6))
def test_an_interrupted_build_resumes_and_ends_with_the_same_rows(bench, dump, clean, seed):
    rng, how = random.Random(seed), (signal.SIGKILL, signal.SIGINT)[seed % 2]
    bench.index(EARLIER)
    commands = {"index": ("index", dump, "--min-games", 2), "compact": ("dataset", "compact", "--min-games", 3)}
    for name, command in commands.items():
        before, tasks = bench.moves(), rng.randint(1, 12 if name == "index" else 5)
        wait_for(lambda: len(list(bench.root.glob(".work/run-*/*/*.done"))) >= tasks, process := start(bench, *command))  # noqa: B023
        interrupt(process, how)
        if finished := markers(bench):
            assert bench.moves() == before or manifest.load(bench.root).settings.min_games == command[-1]
        assert bench.json("dataset", "verify")["ok"]
        kept = {path: os.open(path, os.O_RDONLY) for path in finished}
        assert (again := start(bench, *command)).wait() == 0, again.stderr.read()
        assert {path: os.fstat(descriptor).st_mtime_ns for path, descriptor in kept.items()} == finished
        assert tables(bench) == clean[name]
        assert not list(bench.root.glob(".work/run-*"))


@pytest.mark.parametrize("survives", range(7))
def test_a_kill_at_each_step_of_a_commit(bench, new_bench, survives):
    """The process ends itself, without any clean-up, at its nth rename."""
    reference, more = new_bench(), bench.file(games("1. d4 d5", times=3))
    for each in bench, reference:
        each.index(games("1. e4 e5"))
    reference.index(more)
    program = f"""
import itertools, os, sys
renames = itertools.count()
sys.addaudithook(lambda event, _: event == "os.rename" and next(renames) == {survives} and os._exit(9))
from jobs.cli import main
main()"""
    subprocess.run([sys.executable, "-B", "-c", program, "index", more, "--dataset", bench.root], capture_output=True)
    assert bench.moves() in ({"e4": (1, 0, 0)}, reference.moves())
    bench.run("index", more)
    assert bench.rows() == reference.rows()
    assert not list(bench.root.glob(".work/run-*"))


FILL = "evals", "fill", "--positions", 120, "--nodes", 15_000, "--json"


@pytest.fixture(scope="module")
def filled(new_bench, stockfish):
    bench = new_bench()
    bench.index(bench.file("".join(random_games(9, 40, plies=20)), "games.pgn"))
    bench.run(*FILL)
    return bench


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_fill_keeps_its_evals_and_resumes(bench, filled, how):
    bench.index(filled.folder / "games.pgn")
    wait_for(lambda: manifest.load(bench.root).evals, process := start(bench, *FILL))
    interrupt(process, how)
    kept = len({row["key"] for row in bench.table("evals")})
    assert json.loads(bench.run(*FILL).stdout) == {"evaluated": 120 - kept, "cached": kept}
    assert bench.table("evals") == filled.table("evals")


def test_ctrl_c_keeps_every_finished_eval(bench, scripted):
    bench.index(games("1. e4 e5"))
    engine, log = scripted({"": 1, "e4": 2, "e4 e5": 3}, faults=[None, None, "hang"]), bench.folder / "engine.log"
    command = [
        sys.executable,
        "-m",
        "jobs",
        "evals",
        "fill",
        "--workers",
        "1",
        "--engine",
        engine,
        "--dataset",
        bench.root,
    ]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    wait_for(lambda: log.exists() and len(log.read_text().splitlines()) == 3, process)
    interrupt(process, signal.SIGINT)
    assert sorted(row["cp"] for row in bench.table("evals")) == [1, 2]


def test_a_killed_worker_is_an_error_and_a_second_index_is_told_who_holds_the_dataset(bench, dump):
    bench.index(EARLIER)
    before = bench.snapshot()
    wait_for(lambda: list(bench.root.glob(".work/run-*/*/*.done")), process := start(bench, "index", dump))
    psutil.Process(process.pid).children()[-1].suspend()
    assert f"held by `tabiya index` (process {process.pid}" in bench.run("index", dump, status=1).stderr
    for child in psutil.Process(process.pid).children():
        if child.status() == psutil.STATUS_STOPPED:
            child.kill()
    error = process.communicate(timeout=60)[1]
    assert (process.returncode, "A worker (process" in error, "Traceback" in error) == (1, True, False)
    assert bench.snapshot() == before


def test_a_write_that_the_system_refuses_is_an_error_that_loses_nothing(bench, dump):
    bench.index(EARLIER)
    before = bench.snapshot()
    process = start(
        bench, "index", dump, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))
    )
    error = process.communicate(timeout=60)[1]
    assert (process.returncode, "File too large" in error, "Traceback" in error) == (1, True, False)
    assert bench.snapshot() == before
    assert bench.index(dump).games == 50_000


@pytest.mark.parametrize("damage", [os.unlink, lambda path: os.truncate(path, path.stat().st_size - 1)])
@pytest.mark.parametrize("stage", ["Counting positions", "Writing positions"])
def test_a_scratch_file_that_goes_missing_is_never_counted_as_nothing(bench, damage, stage):
    """The spills are listed between the end of the one stage and the start of the other."""

    class Saboteur(Progress):
        def stage(self, name, *_, **__):
            self.is_due = name == stage
            self.advance()

        def advance(self, *_, **__):
            if self.is_due and (spill := next(bench.root.glob(".work/*/tallies/*.spill"), None)):
                damage(spill)
                self.is_due = False

    with pytest.raises(DamageError, match="missing or damaged"):
        index(bench.root, [path := bench.file(EARLIER)], progress=Saboteur())
    assert bench.index(path).games == 2


def test_a_build_that_is_stopped_after_its_spills_are_removed_resumes(bench, monkeypatch):
    path = bench.file(EARLIER)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("etl.indexing.index.commit_change", Mock(side_effect=KeyboardInterrupt))
        bench.index(path)
    assert bench.index(path).games == 2
    assert bench.warnings == ["Resuming an interrupted run."]


def test_a_full_disk_is_named(bench, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "The disk is full" in bench.run("index", bench.file(EARLIER), status=1).stderr


def test_too_little_disk_is_found_before_the_work(bench, dump, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    assert "MB of disk" in bench.run("index", dump, status=1).stderr
    assert not markers(bench)


def test_a_reader_sees_the_old_or_the_new_while_others_write(bench):
    bench.index(games("1. e4") + games("1. d4"))
    explorer, done, seen = Explorer(bench.root), threading.Event(), []

    def write():
        try:
            for _ in range(25):
                bench.index(games("1. e4") + games("1. d4"))
                compact(bench.root)
        finally:
            done.set()

    threading.Thread(target=write).start()
    while not done.is_set():
        seen.append([move.games for move in explorer.explore(chess.Board()).counts.moves])
    assert all(e4 == d4 for e4, d4 in seen)
    assert seen == sorted(seen)
    assert explorer.lookup(chess.Board()).games == 52


def test_a_reader_that_misses_a_file_tries_the_next_manifest(bench):
    for move in "e4", "d4":
        bench.index(games(move))
    explorer, asked = Explorer(bench.root), []

    def question(current):
        if not asked:
            asked.append(compact(bench.root))
        return sum(explorer.dataset.reader(file).metadata.num_rows for file in current.games)

    assert explorer.dataset.read(question) == 2


@pytest.mark.parametrize("table", ["positions", "games"])
def test_any_flipped_byte_is_found_and_never_changes_an_answer(bench, table):
    bench.index("".join(random_games(10, 20, plies=3)))
    [path] = (bench.root / table).rglob("*.parquet")
    data, right = path.read_bytes(), Explorer(bench.root).explore(chess.Board())
    for at in range(0, len(data), 3):
        path.write_bytes(data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :])
        try:
            assert Explorer(bench.root).explore(chess.Board()) == right, at
        except DamageError as error:
            assert path.name in str(error)
    assert f"{path} fails its SHA-256" in bench.run("dataset", "verify", status=1).stderr


def test_a_missing_file_is_named_and_positions_can_be_rebuilt(bench):
    bench.index(games("1. e4"))
    (path := next((bench.root / "positions").rglob("*.parquet"))).unlink()
    for command in ["explore"], ["dataset", "verify"]:
        assert f"{path} is missing" in bench.run(*command, status=1).stderr
    bench.run("dataset", "compact")
    assert bench.moves() == {"e4": (1, 0, 0)}


def test_a_file_that_goes_missing_after_its_footer_was_read_is_named(bench):
    bench.index(games("1. e4 e5"))
    explorer = Explorer(bench.root)
    explorer.lookup(board := chess.Board())
    (path := next((bench.root / "positions").rglob("*.parquet"))).unlink()
    board.push_san("e4")
    with pytest.raises(DamageError) as error:
        explorer.lookup(board)
    assert str(error.value) == f"{path} is missing."


def test_another_missing_file_is_not_taken_for_the_datasets(bench):
    bench.index(games("1. e4"))
    with pytest.raises(FileNotFoundError):
        Explorer(bench.root).dataset.read(lambda now: (bench.folder / "copy" / now.games[0].path).read_bytes())


def test_damage_that_a_worker_finds_reaches_the_parent_whole():
    error = pickle.loads(pickle.dumps(DamagedFileError("a.parquet", "has no rows")))
    assert (str(error), error.fault) == ("a.parquet has no rows.", "has no rows")


def test_verify_finds_unsorted_keys(bench):
    bench.index(games("1. e4 e5 2. Nf3"))
    [build] = manifest.load(bench.root).positions
    [file] = build.files
    rows = pq.read_table(bench.root / file.path).take([2, 0, 1])
    file = KeyedFile.of(
        parquet.write(bench.root / file.path, POSITIONS, [rows]), file.path, file.first_key, file.last_key
    )
    commit.commit_change(bench.root, lambda now: replace(now, positions=(replace(build, files=(file,)),)), {})
    assert "unsorted keys" in bench.json("dataset", "verify", status=1)["damaged"][file.path]
