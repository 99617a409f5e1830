"""Every command and program in the manual runs, in the order of its page.

Each page gets a folder of its own. All games are invented, and every server is on loopback. The output that the manual
shows comes from real games, and is not compared.
"""

import json
import logging
import os
import re
import subprocess
import sys
import tomllib
from contextlib import ExitStack, chdir
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from shutil import copytree

import duckdb
import httpx
import pytest
from click.testing import CliRunner
from distributed import LocalCluster
from distributed.cli import dask_scheduler, dask_worker

from jobs.cli import main
from tests.docs import invented
from tests.docs.pages import PAGES, ROOT, blocks, commands, options_of
from tests.web import Site

pytestmark = pytest.mark.heavy

ADDED = {"--nodes": "500", "--workers": "1", "--base-url": "{0.mirror}", "--port": "0"}
"""These options are added to every command that takes them."""

REPLACED = {
    "nodes=20_000": "nodes=500, workers=1",
    "--open": "",
    "https://example.org": "{0.mirror}",
    "http://127.0.0.1:9002": "{0.server}",
    "tcp://head:8786": "{0.scheduler}",
    "s3://bucket/": "{0.folder}/bucket/",
    "../shared/data/dumps/": "{0.folder}/shared/dumps/",
    "/shared/": "{0.folder}/shared/",
}

NOT_RUN = {
    "make": "It installs, or runs these very tests. A dry run shows that its targets exist.",
    "pip": "It installs. Its extras must exist.",
    ".": "It activates an environment like the one that the tests run in.",
    "dask": "It opens ports to the network, and runs until it is stopped. Its options are parsed.",
    "cargo": "It fuzzes for minutes. Its target must exist.",
    ".venv/bin/python": "It is a benchmark or a fuzzer, which takes minutes. Its module must exist.",
}

WITHOUT_DATASET = {"README.md", "walkthrough.md", "downloading.md", "indexing.md"}
"""The other pages start with a dataset, as the walk-through leaves one."""

LANGUAGES = {"sh", "python", "sql"}


class Reader:
    """Someone who types the examples of one page."""

    def __init__(self, folder, mirror, stack):
        self.folder, self.mirror, self.stack = folder, mirror, stack

    @cached_property
    def scheduler(self):
        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
        return self.stack.enter_context(LocalCluster(n_workers=1, threads_per_worker=1, **options)).scheduler_address

    def substituted(self, text):
        text = re.sub("|".join(map(re.escape, REPLACED)), lambda found: REPLACED[found[0]].format(self), text)
        assert set(re.findall(r"://([^:/\s]*)", text)) <= {"127.0.0.1"}, f"{text} needs a row in REPLACED"
        return text

    def sh(self, script):
        for program, *words in commands(script):
            if program not in NOT_RUN:
                {"tabiya": self.tabiya, "curl": self.curl}[program](*filter(None, map(self.substituted, words)))

    def tabiya(self, *words):
        arguments = [expanded for word in words for expanded in _expanded(word)]
        for option in sorted(ADDED.keys() & options_of(words)):
            arguments += [option, ADDED[option].format(self)]
        if "--from-games" in words:
            arguments += ["--nodes", "20000"]  # Later commands rely on 1...e5, which the shortest search may replace.
        if words[0] == "serve":
            self.serve(arguments)
        else:
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert result.exit_code == 0, f"tabiya {' '.join(words)}\n{result.output}"

    def serve(self, arguments):
        command = [sys.executable, "-m", "jobs", *arguments, "--json"]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"PYTHONPATH": str(ROOT)})
        self.stack.enter_context(process)
        self.stack.callback(process.terminate)
        self.server = json.loads(process.stdout.readline())["url"]
        self.curl(f"{self.server}/lichess")

    def curl(self, url):
        assert httpx.get(url, trust_env=False, timeout=60).raise_for_status().json()["moves"]

    def python(self, program):
        exec(self.substituted(program), {})

    def sql(self, query):
        with chdir("." if "data/dataset" in query else "data/dataset"):
            assert duckdb.sql(self.substituted(query)).fetchall()


def _expanded(word):
    """The files that a shell would put in place of a pattern."""
    path = Path(word)
    return sorted(map(str, path.parent.glob(path.name))) if "*" in word else [word]


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("mirror")) as site:
        invented.fill_mirror(site)
        yield site


@pytest.fixture(scope="module")
def dataset(new_bench, mirror):
    """A dataset with reviews, which the mirror also shares."""
    bench = new_bench()
    bench.index(invented.month("2013-01"))
    bench.run("review", bench.file(invented.player("Student")), "--nodes", ADDED["--nodes"], "--workers", 1)
    bench.run("dataset", "export", mirror.folder / "openings")
    return bench.root


@pytest.fixture
def reader(tmp_path, monkeypatch, mirror, stockfish):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TABIYA_DATASET", raising=False)
    monkeypatch.setenv("TABIYA_LIBRARY", str(tmp_path / "library"))
    invented.fill_folder(tmp_path)
    with ExitStack() as stack:
        yield Reader(tmp_path, mirror.url, stack)


@pytest.fixture
def with_dataset(reader, dataset, mirror):
    copytree(dataset, "data/dataset")
    copytree(mirror.folder / "openings", "bucket/2024-06")
    reader.tabiya("download", "player", "Student")


def examples(name, language):
    return [text for kind, text in blocks(ROOT / "docs" / name) if kind == language]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, reader, request):
    if page.name not in WITHOUT_DATASET:
        request.getfixturevalue("with_dataset")
    for language, text in blocks(page):
        assert language in {*LANGUAGES, "text"}
        if language in LANGUAGES:
            getattr(reader, language)(text)


def test_the_python_example_prints_the_commonest_reply_and_saves_a_repertoire(reader, with_dataset, capsys):
    reader.python(*examples("python.md", "python"))
    assert capsys.readouterr().out.startswith("e5 ")
    assert "1. e4" in Path("e4.pgn").read_text()


def test_the_sql_of_the_manual_and_of_the_datasets_card_finds_the_commonest_move(with_dataset):
    assert duckdb.sql(examples("dataset.md", "sql")[0]).fetchall()[0][0] == "e2e4"
    with chdir("data/dataset"):
        assert duckdb.sql(dict(blocks(Path("README.md")))["sql"]).fetchall()[0][0] == "e2e4"


def not_run():
    scripts = [text for page in PAGES for language, text in blocks(page) if language == "sh"]
    return sorted({tuple(words) for script in scripts for words in commands(script) if words[0] in NOT_RUN})


def toml(path):
    return tomllib.loads((ROOT / path).read_text())


@pytest.mark.parametrize("words", not_run(), ids=" ".join)
def test_a_command_that_is_not_run_names_what_exists(words):
    match words:
        case ["make", *arguments]:
            subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True, capture_output=True)
        case ["pip", "install", project]:
            assert set(re.findall(r"\w+", project)) <= set(toml("pyproject.toml")["project"]["optional-dependencies"])
        case [".", script]:
            assert f"VENV ?= {script.removesuffix('/bin/activate')}\n" in (ROOT / "Makefile").read_text()
        case ["dask", name, *arguments]:
            {"scheduler": dask_scheduler, "worker": dask_worker}[name].main.make_context(name, arguments)
        case ["cargo", "+nightly", "fuzz", "run", "--fuzz-dir", folder, target, *_]:
            assert target in [program["name"] for program in toml(f"{folder}/Cargo.toml")["bin"]]
        case [".venv/bin/python", "-m", module, *_]:
            assert find_spec(module)
        case _:
            pytest.fail("Nothing checks this command.")
