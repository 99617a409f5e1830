"""The fields of what the commands print and write. Each is run in every way that adds a field."""

import csv
import json
import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

from tests.compatibility import invented
from tests.compatibility.surface.example import ENGINE, ONE_WORKER
from tests.compatibility.surface.facts import Surface

AGAINST_E4 = ("--side", "black", "--moves", "1. e4")
SMALL_PLAN = ("--lines", 2, "--depth", 4)
BEFORE_MATE = ("--moves", invented.SCHOLARS)


def describe(example):
    output = Output(example)
    output.surface.update(example.printed)
    parts = explore, evals, judge, repertoires, reviews, datasets, downloads
    for part in *parts, describe_searches, describe_dossier, describe_library:
        part(output)
    return output.surface


class Output:
    def __init__(self, example):
        self.example, self.bench, self.folder, self.surface = example, example.bench, example.bench.folder, Surface()

    def printed(self, command, *arguments, **options):
        self.surface.add_document(f"{command} --json", self.bench.json(*command.split(), *arguments, **options))

    def written(self, command, name):
        self.surface.add_document(f"{command} -o .json", json.loads((self.folder / name).read_text()))


def explore(output):
    output.printed("explore")
    output.printed("explore", "--moves", "1. e4")
    output.printed("explore", "--moves", "1. e4", "--player", "Student", "--color", "black")
    output.printed("explore", "--dataset", output.example.synthetic)


def evals(output):
    output.printed("evals show")
    output.printed("evals show", *BEFORE_MATE)
    with mock.patch.dict(os.environ, TABIYA_ENGINE="no-such-engine"):
        refusal = output.bench.run("evals", "fill", "--moves", "1. e4 c5", "--positions", 1, status=2)
    if "no-such-engine" in refusal.stderr:
        output.surface["evals fill"].add("reads $TABIYA_ENGINE")


def judge(output):
    synthetic = ("--dataset", output.example.synthetic, "--no-engine")
    for command, *arguments in ["complexity"], ["candidates"], ["traps", "--side", "white"]:
        output.printed(command, *arguments, "--moves", "1. e4 e5 2. Nf3", *ENGINE)
        output.printed(command, *arguments, *synthetic)


def repertoires(output):
    tree, pgn = output.folder / "tree.json", output.folder / "tree.pgn"
    for plan in ("--strategy", "popular", "--lines", 200, "--depth", 6), ("--strategy", "optimal", *SMALL_PLAN):
        output.printed("repertoire", *AGAINST_E4, *plan, *ENGINE, "-o", tree, "-o", pgn)
        output.written("repertoire", tree.name)
    output.printed("backtest", pgn, "--side", "black")
    output.printed("backtest", output.example.course, "--side", "black", "--check", *ENGINE)
    output.printed("compare", *AGAINST_E4, *SMALL_PLAN, *ENGINE)


def reviews(output):
    output.written("review", "review.json")
    output.printed("insights", "--player", "Student", "-o", output.folder / "insights.json")
    output.written("insights", "insights.json")
    table = output.folder / "puzzles.csv"
    output.printed("puzzles", "--player", "Student", "-o", output.folder / "puzzles.json", "-o", table)
    output.written("puzzles", "puzzles.json")
    output.surface["puzzles -o .csv"] = set(next(csv.reader(table.read_text(encoding="utf-8-sig").splitlines())))


def datasets(output):
    exported, pulled = output.folder / "exported", output.folder / "pulled"
    output.printed("dataset info")
    output.printed("dataset export", exported, *ONE_WORKER)
    output.printed("dataset pull", exported, "--dataset", pulled)
    output.printed("dataset merge", output.bench.root, "--dataset", pulled, *ONE_WORKER)
    output.printed("dataset compact", "--dataset", pulled, *ONE_WORKER)
    shutil.rmtree(pulled / "positions")
    output.printed("dataset verify", "--dataset", pulled, status=1)


def downloads(output):
    game = invented.new_games().split("\n\n[")[0]
    months = {"archives": ["https://api.chess.com/pub/player/student/games/2024/03"]}
    output.bench.file(json.dumps(months), "mirror/pub/player/student/games/archives")
    output.bench.file(json.dumps({"games": [{"pgn": game}]}), "mirror/pub/player/student/games/2024/03")
    with _mirror(output.folder / "mirror") as mirror, mock.patch.dict(os.environ, TABIYA_CONTACT="a-contact"):
        url = f"http://127.0.0.1:{mirror.server_port}"
        output.printed("download", "player", "Student", "--site", "chesscom", "--base-url", url, "--to", output.folder)
    if "a-contact" in mirror.user_agent:
        output.surface["download"].add("reads $TABIYA_CONTACT")


def describe_searches(output):
    table = output.folder / "matches.csv"
    output.printed("search", "--moves", "1. e4 e5", "-o", table)
    output.surface["search -o .csv"] = set(next(csv.reader(table.read_text(encoding="utf-8-sig").splitlines())))
    output.printed("game", 0)
    output.printed("plans", "--moves", "1. e4")


def describe_dossier(output):
    output.printed("dossier", "--opponent", "Student", "--side", "white", *ENGINE)


def describe_library(output):
    after_nf3 = ("--moves", "1. e4 e5 2. Nf3")
    output.bench.run("puzzles", "--player", "Student", "--save", "Homework")
    output.printed("library import", output.example.course, "Course", "--side", "black")
    output.printed("library list")
    output.printed("library show", "Course")
    output.printed("library show", "Course", *after_nf3)
    output.printed("drill", "Course")
    output.printed("library set", "Course", "Nc6", *after_nf3, *ENGINE)
    output.printed("library ban", "Course", "Qg5", *after_nf3, *ENGINE)
    output.printed("library note", "Course", "Defends e5.", *after_nf3)
    output.printed("library undo", "Course")
    output.bench.run("repertoire", *AGAINST_E4, *SMALL_PLAN, *ENGINE, "--save", "Built")
    output.printed("library rebuild", "Built", "--lines", 3, *ENGINE)
    output.printed("library export", "Course", "-o", output.folder / "exported.pgn")
    output.printed("library delete", "Course")


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.user_agent = self.headers["User-Agent"]


@contextmanager
def _mirror(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
