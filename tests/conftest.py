import itertools
import json
import operator
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from etl.indexing.index import index
from etl.model.progress import Progress
from explorer_local import Explorer
from explorer_local.notation.position import parse_position, play
from jobs.cli import main
from jobs.terminal.remedies import for_terminal
from scoring.engine.uci import find_engine
from tests.web import Site

SHARED = Path(__file__).parents[2] / "shared" / "data"

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


HEAVY_FIXTURES = {"shared", "context"}
"""A test that uses real games or the browser is heavy without a marker of its own."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if HEAVY_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.heavy)


class Warnings(Progress, list):
    def warn(self, *parts):
        self.append(for_terminal(*parts))


class Bench:
    """A dataset and the files that go into it, by the API or by the command line."""

    def __init__(self, folder):
        self.folder, self.root = folder, folder / "dataset"
        self.library = folder / "library"
        self.warnings = Warnings()
        self._names = itertools.count()

    def file(self, content, name=None):
        path = self.folder / (name or f"games-{next(self._names)}.pgn")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def index(self, *sources, **options):
        paths = [source if isinstance(source, Path) else self.file(source) for source in sources]
        return index(self.root, paths, progress=self.warnings, **options)

    def table(self, name):
        return [
            row for path in sorted((self.root / name).rglob("*.parquet")) for row in pq.read_table(path).to_pylist()
        ]

    def rows(self):
        """The positions table, in the oracle's form."""
        rows = [tuple(row.values()) for row in self.table("positions")]
        cells = {row[:5]: row[5:] for row in rows}
        assert len(cells) == len(rows)
        return cells

    def sum_rows(self):
        """Return the same as `rows`, with the rows of all builds added up."""
        totals = {}
        for row in (tuple(row.values()) for row in self.table("positions")):
            *sums, last_game = totals.get(row[:5], (0,) * 6)
            totals[row[:5]] = (*map(operator.add, sums, row[5:-1], strict=True), max(last_game, row[-1]))
        return totals

    def moves(self, moves="", fen=None, **question):
        board = parse_position(fen, moves)
        counts = Explorer(self.root).explore(board, **question).counts
        return {board.san(m.move): (m.white, m.draws, m.black) for m in counts.moves}

    def snapshot(self):
        return {
            path: path.read_bytes() for path in self.root.rglob("*") if path.is_file() and ".work" not in path.parts
        }

    def run(self, *arguments, status=0, stdin=None):
        environment = {"TABIYA_DATASET": str(self.root), "TABIYA_LIBRARY": str(self.library), "COLUMNS": "200"}
        result = CliRunner().invoke(
            main, list(map(str, arguments)), input=stdin, env=environment, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """No test reads or writes the user's cache or library, or finds their S3 account."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in "XDG_CACHE_HOME", "XDG_DATA_HOME", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE":
            patch.setenv(name, str(home / name.lower()))
        patch.delenv("TABIYA_LIBRARY", raising=False)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("NO_PROXY", "127.0.0.1")
        yield


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr("etl.files.web.BACK_OFF_SECONDS", 0.001)
    with Site(tmp_path / "site") as site:
        yield site


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture(scope="session")
def new_bench(tmp_path_factory):
    return lambda: Bench(tmp_path_factory.mktemp("bench"))


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the real games in ../shared/data are absent")
    return SHARED


@pytest.fixture(scope="session")
def match_pgn(shared):
    """The six games of Kasparov against Deep Blue in 1997, which have names and a year but no ids."""
    return (shared / "pgn" / "kasparov-deep-blue-1997.pgn").read_text()


@pytest.fixture(scope="session")
def january_dump(shared):
    return shared / "dumps" / "lichess_db_standard_rated_2013-01.pgn.zst"


@pytest.fixture(scope="session")
def january(january_dump, new_bench):
    """All of January 2013, for tests that only read."""
    bench = new_bench()
    bench.index(january_dump)
    return bench


@pytest.fixture(scope="session")
def stockfish():
    return find_engine()


@pytest.fixture
def scripted(bench):
    """Makes an engine from `{moves: White's centipawns}`, or `{moves: {best move: centipawns, ...}}`."""

    def make(evals, fen=None, faults=()):
        script = {"faults": faults}
        for moves, value in evals.items():
            board = parse_position(fen, moves)
            lines = value.items() if isinstance(value, dict) else [(next(iter(board.legal_moves)).uci(), value)]
            script[board.epd()] = [(cp, " ".join(map(str, play(board, line)))) for line, cp in lines]
        data = bench.file(json.dumps(script), "engine.json")
        program = bench.file(
            f'#!/bin/sh\n"{sys.executable}" "{Path(__file__).with_name("scripted_engine.py")}" "{data}"\n', "engine"
        )
        program.chmod(0o755)
        return program

    return make
