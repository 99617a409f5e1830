"""Writes a release's record: its surface, a dataset, files made from that dataset, and their answers.

It uses whichever checkout Python imports Tabiya from. README.md gives the command.
"""

import gzip
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import jobs
from tests.compatibility import answers, invented
from tests.compatibility.surface import PARTS
from tests.compatibility.surface.example import ONE_WORKER, Example, review_options
from tests.conftest import Bench

RELEASES = Path(__file__).with_name("releases")
PRIVATE_ROUTE = re.compile(r" /api/(?!cloud-eval)")
"""The page's own routes, which docs/serve.md does not promise."""
SOURCES = {
    "online": invented.online_games,
    "club": invented.club_games,
    "twins": invented.twin_games,
    "student": invented.students_games,
}


def main():
    command = ["git", "rev-parse", "--short=7", "HEAD"]
    commit = subprocess.check_output(command, cwd=Path(jobs.__file__).parent, text=True).strip()
    with tempfile.TemporaryDirectory() as scratch:
        release = Path(scratch, commit)
        write_surface(Bench(Path(scratch, "example")), release)
        write_dataset(Bench(Path(scratch, "stored")), release)
        shutil.copytree(release, RELEASES / commit)
    print(f"Wrote {RELEASES / commit}")


def write_surface(bench, release):
    example = Example(bench)
    parts = {name: describe(example).plain() for name, describe in PARTS.items()}
    parts["routes"] = {route: facts for route, facts in parts["routes"].items() if not PRIVATE_ROUTE.search(route)}
    _write_json(release / "surface.json", parts)


def write_dataset(bench, release):
    (sources := release / "sources").mkdir()
    files = {name: sources / f"invented-{name}.pgn.gz" for name in SOURCES}
    for name, path in files.items():
        path.write_bytes(gzip.compress(SOURCES[name]().encode(), mtime=0))

    bench.run("index", files["online"], *ONE_WORKER)
    bench.run("index", files["club"], files["twins"], "--speeds", "rapid,classical", *ONE_WORKER)
    bench.run("evals", "import", bench.file(invented.eval_file(), "evals.jsonl"), "--all")
    bench.run("review", files["student"], *review_options(bench))
    for style in "tree", "lines":
        games = ("--speeds", "rapid,blitz", "--holdout", 0.25)
        bench.run(*answers.REPERTOIRE, *games, "--depth", 12, "--pgn-style", style, "-o", release / f"{style}.pgn")
    bench.run(*answers.deck_command(release), "-o", release / "repertoire.apkg")
    bench.run(*answers.PUZZLES, "-o", release / "puzzles.apkg")

    found = {name: ask(bench) for name, ask in answers.QUESTIONS.items()}
    found["info"] = bench.json("dataset", "info")
    found["backtests"] = {style: answers.backtested(bench, release / f"{style}.pgn") for style in ("tree", "lines")}
    _write_json(release / "answers.json", found)
    shutil.copytree(bench.root, release / "dataset", ignore=shutil.ignore_patterns(".work"))


def _write_json(path, parts):
    """Gives each entry of each part a line, so that the file can be read and compared."""

    def lines(part):
        return ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in part.items())

    path.parent.mkdir(exist_ok=True)
    body = ",\n".join(f" {json.dumps(name)}: {{\n{lines(part)}\n }}" for name, part in parts.items())
    path.write_text(f"{{\n{body}\n}}\n")


if __name__ == "__main__":
    main()
