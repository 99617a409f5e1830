"""The benchmarks' dumps and datasets, made once and kept outside git."""

import re
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import ascii_letters, digits

import zstandard
from tabiya_generator import Model

from benchmarks.measure import TABIYA, Measured, peer, run
from benchmarks.synthetic import LEVEL, learn, write_dump
from etl.indexing.index import index
from etl.model import manifest
from jobs.terminal.console import err

ID_START = re.compile(rb'(\[Site "https?://lichess.org/).')


@dataclass
class Inputs:
    cache: Path
    real: Path
    """The dump whose statistics the synthetic games follow."""
    games: int
    more_real: tuple[Path, ...] = ()

    @cached_property
    def real_dataset(self) -> Path:
        shutil.rmtree(self.cache / "model", ignore_errors=True)
        index(self.cache / "model", [self.real], limit=1_000_000)
        return self.cache / "model"

    @cached_property
    def model(self) -> Model:
        return learn(self.real_dataset)

    def dump(self, games: int, level: int = LEVEL) -> Path:
        path = self.cache / f"synthetic-{games}-2025-01.pgn.zst"
        if not path.exists():
            err.print(f"Generating {path}", style="dim")
            write_dump(self.model, path, games, level=level)
        return path

    def slice(self, games: int) -> Path:
        """The first games of the smaller dump as plain PGN, for the slow peers."""
        path = self.cache / f"slice-{games}.pgn"
        with zstandard.open(self.dump(self.games), "rt") as text, path.open("w") as out:
            for _ in range(2 * games):  # The tags, then the moves: each ends in an empty line.
                out.writelines([*iter(text.readline, "\n"), "\n"])
        return path

    @cached_property
    def tidied(self) -> Path:
        """The real games as plain PGN, tidied by pgn-extract if it is there. Some peers read nothing else."""
        plain, path = self.cache / "plain.pgn", self.cache / "tidied.pgn"
        if not path.exists():
            with zstandard.open(self.real) as text:
                plain.write_bytes(text.read())
            if tidier := peer("pgn-extract"):
                run(tidier, "-s", "--quiet", "-C", "-N", "-V", "-w4000", f"-o{path}", plain)
            else:
                plain.rename(path)
            plain.unlink(missing_ok=True)
        return path

    def repeated(self, least: int) -> Path:
        """The real games again and again, each time with other ids, until there are that many."""
        times = -(-least // manifest.load(self.real_dataset).game_count)
        if not (path := self.cache / f"repeated-{times}.pgn").exists():
            text = self.tidied.read_bytes()
            with path.open("wb") as file:
                for letter in (digits + ascii_letters)[:times]:
                    file.write(ID_START.sub(rb"\g<1>" + letter.encode(), text))
        return path

    def build(self, dump: Path, *options: object) -> Measured:
        """Indexes a dump from nothing, as a user would."""
        shutil.rmtree(self.root(dump), ignore_errors=True)
        return run(*TABIYA, "index", dump, "--dataset", self.root(dump), "--json", *options)

    def root(self, dump: Path) -> Path:
        return self.cache / dump.name.split(".")[0]

    def dataset(self, dump: Path) -> Path:
        if not self.root(dump).exists():
            self.build(dump)
        return self.root(dump)
