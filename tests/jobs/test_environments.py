"""Commands beside another that commits, under a memory limit, on exFAT and after a kill."""

import os
import resource
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from etl.files import parquet
from etl.indexing.compact import compact
from etl.sources.inputs import SAMPLE
from tests.games import games

pytestmark = pytest.mark.heavy


def run_program(bench, prelude, *arguments, **options):
    program = f"import os, sys\n{prelude}\nfrom jobs.cli import main\nmain()"
    command = [sys.executable, "-B", "-c", program, *map(str, arguments), "--dataset", bench.root]
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.mark.parametrize("opened_file_count", [0, 1, 2, 3])
@pytest.mark.parametrize("command", [("search", "-o", "found.pgn"), ("dataset", "export", "copy", "--workers", 1)])
def test_a_commit_that_replaces_the_files_does_not_stop_a_reader(bench, monkeypatch, command, opened_file_count):
    for moves in "1. e4 e5", "1. d4 d5", "1. c4 c5":
        bench.index(games(moves, times=2))
    open_reader, remaining_counts = parquet.Reader.__init__, iter(range(opened_file_count, -1, -1))

    def commit_and_open(*arguments, **options):
        if next(remaining_counts, None) == 0:
            compact(bench.root)
        open_reader(*arguments, **options)

    monkeypatch.setattr(parquet.Reader, "__init__", commit_and_open)
    monkeypatch.chdir(bench.folder)
    bench.run(*command)
    if "search" in command:
        assert Path("found.pgn").read_text().count("[Event ") == 6
    else:
        assert bench.json("explore", "--dataset", "copy")["white"] == 6


def test_a_killed_export_is_cleaned_up_by_the_next(bench):
    bench.index(games("1. e4 e5", times=2))
    (directory := bench.folder / "exports").mkdir()
    kill = 'sys.addaudithook(lambda event, _: event == "os.rename" and os._exit(9))'
    assert run_program(bench, kill, "dataset", "export", directory / "copy.zip").returncode == 9
    assert any(directory.iterdir())
    bench.run("dataset", "export", directory / "copy.zip")
    assert list(directory.iterdir()) == [directory / "copy.zip"]


def test_the_sidecar_files_of_macos_on_exfat_are_ignored(bench, new_bench):
    sidecar_hook = """
def write_sidecar(event, arguments):
    path = arguments[1] if event == "os.rename" else arguments[0] if event == "open" else None
    if isinstance(path, str | os.PathLike) and "/dataset/" in str(path) and "._" not in str(path):
        directory, name = os.path.split(path)
        if os.path.isdir(directory):
            with open(f"{directory}/._{name}", "wb") as sidecar:
                sidecar.write(b"AppleDouble")
sys.addaudithook(write_sidecar)"""
    options = "--limit", 2000, "--min-games", 2, "--workers", 1
    for command in ("index", "--sample", *options), ("dataset", "compact", "--workers", 1), ("dataset", "verify"):
        result = run_program(bench, sidecar_hook, *command)
        assert result.returncode == 0, result.stderr
    assert any(bench.root.rglob("._*"))
    (reference := new_bench()).index(SAMPLE, limit=2000, min_games=2)
    assert bench.moves("e4") == reference.moves("e4")


def test_insights_run_within_two_gigabytes_of_address_space(bench):
    bench.run("review", bench.file(games("1. e4 {[%eval 0.2]} e5 {[%eval 0.2]}", White="Student")), "--no-engine")
    result = run_program(
        bench,
        "",
        "insights",
        "--player",
        "Student",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)),
    )
    assert (result.returncode, "Student" in result.stdout) == (0, True), result.stderr


def test_an_unreadable_library_is_a_permission_error_and_not_empty(bench, monkeypatch):
    bench.run("library", "import", bench.file("1. e4 *"), "Mine", "--side", "white")
    get_status = os.stat

    def deny_access(path, **options):
        if str(path).startswith(f"{bench.library}/"):
            raise PermissionError(13, "Permission denied", str(path))
        return get_status(path, **options)

    monkeypatch.setattr(os, "stat", deny_access)  # A mode would not stop root.
    assert "Permission denied" in bench.run("library", "list", status=1).stderr


def test_the_library_uses_no_table_name_that_old_sqlite_lacks(bench, monkeypatch):
    statements, connect = [], sqlite3.connect

    def connect_and_trace(*arguments, **options):
        (connection := connect(*arguments, **options)).set_trace_callback(statements.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect_and_trace)
    bench.run("library", "import", bench.file("1. e4 *"), "Mine", "--side", "white")
    bench.run("drill", "Mine", stdin="e4\n")
    assert statements and not [sql for sql in statements if "sqlite_schema" in sql or "RETURNING" in sql]
