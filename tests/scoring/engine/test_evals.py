"""The engine pool and the evals table."""

import errno
import json
import os
import resource
import subprocess
import sys

import chess
import psutil
import pytest
import zstandard

from etl.files import locks
from etl.model import manifest
from explorer_local.notation.position import parse_position
from scoring.engine import import_evals, pool, uci
from tests.games import games, random_games

pytestmark = pytest.mark.heavy

QUICK = "--nodes", 3000


def fill(bench, positions, *options):
    return bench.json("evals", "fill", "--positions", positions, *options)


def shown(bench, moves=""):
    found = bench.json("evals", "show", "--moves", moves)
    return tuple(found[name] for name in ("eval", "mate", "best", "source"))


def test_results_do_not_depend_on_the_workers(new_bench, stockfish):
    text, tables = "".join(random_games(8, 30, plies=12)), []
    for workers in 1, 3:
        (bench := new_bench()).index(text)
        assert fill(bench, 40, *QUICK, "--workers", workers) == {"evaluated": 40, "cached": 0}
        tables.append(bench.table("evals"))
    assert tables[0] == tables[1]
    assert not [child for child in psutil.Process().children(recursive=True) if "stockfish" in child.name()]


def test_the_most_played_come_first_and_nothing_is_searched_twice(bench, scripted):
    bench.index(
        games("1. e4 e5", times=5)
        + games("1. e4 c5", times=2)
        + games("1. d4", times=3)
        + games("1. c4", times=9, TimeControl="60+0")
    )
    order = ["", "e4", "e4 e5", "d4", "e4 c5"]
    engine = "--engine", scripted(dict.fromkeys(order, 25)), "--speeds", "rapid", "--workers", 1
    assert fill(bench, 3, *engine) == {"evaluated": 3, "cached": 0}
    assert fill(bench, 99, *engine) == {"evaluated": 2, "cached": 3}
    assert (bench.folder / "engine.log").read_text().splitlines() == [
        parse_position(moves=moves).epd() for moves in order
    ]
    assert shown(bench, "e4")[::3] == (0.25, "Scripted")
    assert len(manifest.load(bench.root).evals) == 1


def test_a_search_serves_requests_for_no_more_nodes_and_most_nodes_wins(bench, stockfish):
    bench.index(games("1. e4"))
    assert [fill(bench, 1, "--nodes", nodes)["evaluated"] for nodes in (2000, 1000, 2000, 9000, 5000)] == [
        1,
        0,
        0,
        1,
        0,
    ]
    assert bench.json("evals", "show")["nodes"] == 9000
    assert len(bench.table("evals")) == 6


@pytest.mark.parametrize(("moves", "mate", "best"), [("f3 e5 g4", -1, "Qh4#"), ("e4 f6 d4 g5", 1, "Qh5#")])
def test_mates_are_from_whites_side(bench, stockfish, moves, mate, best):
    bench.index(games(f"{moves} {best}"))
    assert fill(bench, 5, *QUICK, "--moves", moves) == {"evaluated": 1, "cached": 0}
    assert shown(bench, moves)[:3] == (None, mate, best)
    assert bench.json("candidates", *QUICK, "--moves", moves)["candidates"][0]["san"] == best


@pytest.mark.parametrize("fault", ["die", "hang"])
def test_an_engine_that_fails_is_replaced_and_its_position_retried(bench, scripted, monkeypatch, fault):
    monkeypatch.setattr(pool, "PATIENCE", 1.0)
    bench.index(games("1. e4"))
    assert (
        fill(bench, 2, *QUICK, "--workers", 1, "--engine", scripted({"": 1, "e4": 2}, faults=[None, fault]))[
            "evaluated"
        ]
        == 2
    )
    assert shown(bench, "e4")[0] == 0.02
    assert not [
        p for p in psutil.process_iter(["cmdline"]) if str(bench.folder / "engine.json") in (p.info["cmdline"] or ())
    ]


def test_an_engine_that_keeps_failing_is_an_error_that_keeps_what_was_finished(bench, scripted):
    bench.index(games("1. e4"))
    engine = scripted({"": 1, "e4": 2}, faults=[None, "die", "die", "die"])
    assert "failed 3 times" in bench.run("evals", "fill", "--workers", 1, "--engine", engine, status=1).stderr
    assert shown(bench)[0] == 0.01


@pytest.mark.parametrize(
    ("program", "message"), [("nowhere", "is not found"), ("true", "not a UCI engine"), ("cat", "not a UCI engine")]
)
def test_what_is_no_engine_is_named_with_the_way_out(bench, monkeypatch, program, message):
    monkeypatch.setattr(uci, "START_SECONDS", 0.3)
    bench.index(games("1. e4"))
    error = bench.run("candidates", "--engine", program, status=2).stderr
    assert message in error
    assert "--no-engine" in error


def test_the_engine_is_found_by_option_then_environment_then_path(bench, scripted, monkeypatch, stockfish):
    engine = scripted({})
    monkeypatch.setenv("TABIYA_ENGINE", str(engine))
    assert (uci.find_engine(stockfish), uci.find_engine()) == (stockfish, str(engine))
    monkeypatch.delenv("TABIYA_ENGINE")
    monkeypatch.setenv("PATH", f"{bench.folder}{os.pathsep}{os.environ['PATH']}")
    assert uci.find_engine() != str(engine.rename(bench.folder / "stockfish")) == uci.find_engine()


def test_a_read_only_dataset_still_works(bench, stockfish, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    bench.index(games("1. e4", times=5))
    monkeypatch.setattr(locks, "committing", refuse)
    result = bench.run("candidates", *QUICK, "--json")
    assert json.loads(result.stdout)["candidates"][0]["eval"] is not None
    assert result.stderr.count("read-only") == 1


def test_index_harvests_the_evals_of_the_positions_that_it_keeps(bench, stockfish):
    line = "1. e4 {{ [%eval {}] [%clk 0:01:00] }} e5 {{ [%eval #-3] }} 2. {} {{ [%eval 9.9] }} a6 {{ [%eval 1] }}"
    text = "".join(games(line.format(value, move)) for value, move in [(0.1, "a3"), (0.9, "b3"), (0.3, "c3")])
    assert bench.index(text + games("1. d4 { [%eval 5] } d5", times=2, UTCDate="2020.07.01"), min_games=2).evals == 2
    assert [shown(bench, moves)[:2] for moves in ("e4", "e4 e5", "e4 e5 a3", "d4")] == [
        (0.3, None),
        (None, -3),
        (None, None),
        (None, None),
    ]
    assert bench.json("explore")["moves"][0]["eval"] == 0.3
    assert "+0.30" in bench.run("explore").stdout
    assert fill(bench, 1, *QUICK, "--moves", "e4")["evaluated"] == 1
    assert shown(bench, "e4")[3].startswith("Stockfish")


def entry(moves, *evals):
    searches = [{"knodes": knodes, "depth": depth, "pvs": pvs} for knodes, depth, pvs in evals]
    return json.dumps({"fen": parse_position(moves=moves).epd(), "evals": searches}) + "\n"


CASTLES = "e4 e5 Nf3 Nf6 Be2 Be7"
FILE = (
    entry(
        "",
        (900, 20, [{"cp": 10, "line": "d2d4"}, {"cp": 5, "line": "c2c4"}]),
        (500, 40, [{"cp": 20, "line": "e2e4 e7e5"}]),
    )
    + entry(CASTLES, (300, 30, [{"cp": -15, "line": "e1h1 e8h8"}]))
    + entry("f3 e5 g4", (1, 99, [{"mate": -1, "line": "d8h4"}]))
)


@pytest.mark.parametrize(
    "content",
    [FILE, zstandard.compress(FILE.encode()), "\ufeff" + FILE.replace("\n", "\r\n\r\n"), FILE.rstrip()],
    ids=range(4),
)
def test_import_keeps_the_datasets_positions(bench, content):
    bench.index(games(f"{CASTLES} O-O"))
    for _ in range(2):
        assert bench.json("evals", "import", bench.file(content)) == {"imported": 2, "passed_over": 1, "broken": 0}
        assert len(bench.table("evals")) == 4
    assert shown(bench) == (0.2, None, "e4", "Lichess eval file")
    assert "e1g1 e8g8" in {row["moves"] for row in bench.table("evals")}
    assert shown(bench, "f3 e5 g4") == (None,) * 4
    assert [c["san"] for c in bench.json("candidates", "--no-engine")["candidates"]][:1] == ["e4"]


def test_an_import_after_more_games_adds_only_the_new_positions(bench):
    for moves, rows, passed in ("e4", 3, "2 positions"), (f"{CASTLES} O-O", 4, "1 position"):
        bench.index(games(moves))
        assert f"Passed over {passed} not in the dataset" in bench.run("evals", "import", bench.file(FILE)).stdout
        assert len(bench.table("evals")) == rows


def test_an_import_that_cannot_write_is_one_line_and_loses_nothing(bench):
    bench.index(games("1. e4"))
    before = bench.snapshot()
    result = subprocess.run(
        [sys.executable, "-B", "-m", "jobs", "evals", "import", bench.file(FILE), "--dataset", bench.root],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)),
    )
    [error] = result.stderr.splitlines()
    assert (result.returncode, error[:6], "File too large" in error) == (1, "Error:", True)
    assert bench.snapshot() == before


def test_import_of_everything_sorts_many_runs(bench, monkeypatch):
    monkeypatch.setattr(import_evals, "FILE_ROWS", 50)
    monkeypatch.setattr(import_evals, "TEXT_BYTES", 2000)
    monkeypatch.setattr(import_evals, "RUNS_PER_SPILL", 1 << 18)
    monkeypatch.setattr("etl.sources.decompress.BLOCK_BYTES", 2000)
    bench.index(games("1. e4"))
    lines = {
        f"{a} {b}": n
        for n, (a, b) in enumerate(
            (a, b) for a in chess.Board().legal_moves for b in ("a6", "b6", "c6", "d6", "e6", "f6", "g6")
        )
    }
    text = "".join(
        entry(moves, (1, 1, [{"cp": cp, "line": str(next(iter(parse_position(moves=moves).legal_moves)))}]))
        for moves, cp in lines.items()
    )
    assert bench.json("evals", "import", "-", "--all", stdin=text)["imported"] == len(lines)
    assert len(manifest.load(bench.root).evals) == 3
    assert all(shown(bench, moves)[0] == cp / 100 for moves, cp in lines.items())
    assert bench.json("dataset", "verify")["ok"]


@pytest.mark.parametrize(
    "broken",
    [
        "{not json",
        '{"fen": "banana", "evals": []}',
        '{"evals": []}',
        entry("", (1, 1, [{"line": "e2e4"}])),
        entry("", (1, 1, [{"cp": 1, "line": "e2e5"}])),
    ],
)
def test_a_broken_line_is_named_and_nothing_is_imported(bench, broken):
    bench.index(games("1. e4"))
    before, file = bench.snapshot(), bench.file(FILE + broken.strip() + "\n" + FILE, "evals.jsonl")
    error = bench.run("evals", "import", file, status=2).stderr
    assert "evals.jsonl, line 4" in error
    assert "--skip-broken" in error
    assert bench.snapshot() == before
    assert bench.json("evals", "import", file, "--skip-broken")["broken"] == 1


def test_chess960_positions_are_passed_over(bench):
    fens = "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq -", "1r2k1r1/pppppppp/8/8/8/8/PPPPPPPP/1R2K1R1 w KQkq -"
    evals = [{"knodes": 1, "depth": 20, "pvs": [{"cp": 10, "line": "e2e4"}]}]
    text = "".join(json.dumps({"fen": fen, "evals": evals}) + "\n" for fen in (*fens, chess.Board().epd()))
    bench.index(games("1. e4"))
    assert bench.json("evals", "import", bench.file(text), "--all") == {"imported": 1, "passed_over": 2, "broken": 0}
