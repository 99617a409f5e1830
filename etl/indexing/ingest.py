"""The first stage: PGN text to files of games, of whole games and of players."""

import hashlib
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import count

from msgspec import Struct

from etl._native import Batch, Parser, Sketcher
from etl.dataset.games_file import FileOfGames, Written, write_games
from etl.indexing.dump_evals import eval_spills
from etl.indexing.sizing import TEXT_PER_GAME
from etl.indexing.spill import Spills
from etl.model.any_path import AnyPath
from etl.model.bins import month_of_number
from etl.model.budget import grouped
from etl.model.manifest import spanning
from etl.model.rules import Rules
from etl.sources.games import GameBatches
from etl.sources.input import Input, no_games
from etl.sources.pieces import Piece
from etl.sources.split import cut
from etl.tasks.stages import BuildRun

BYTES_PER_BUCKET = 128 << 10
"""Fingerprints are spilled at this size. More costs page faults, and less makes a large build's reads small."""


class Parsed(Struct):
    """The kernel's report on one piece."""

    games: int
    synthetic: int
    recognised: int
    skipped: dict[str, tuple[int, str]]
    doubts: dict[str, tuple[int, str]]
    months: tuple[int, int] | None
    undated: int
    start_hash: str
    truncated: bool
    stopped: bool


@dataclass(frozen=True)
class Ingest:
    out: AnyPath
    pieces: tuple[Piece, ...]
    rules: Rules
    limit: int | None
    evals: Spills
    fingerprints: Spills | None
    spill_bytes: int

    def __call__(self) -> tuple[Written, list[Parsed]]:
        reports: list[Parsed] = []
        return write_games(self.out, self._batches(reports)), reports

    def _batches(self, reports: list[Parsed]) -> Iterator[Batch]:
        left, numbers, sketcher = self.limit, count(), Sketcher()

        def spill(parser: Parser, least_bytes: int) -> None:
            self.evals.add(self.out, numbers, parser, least_bytes)
            if self.fingerprints:
                self.fingerprints.add(
                    self.out, numbers, sketcher, min(least_bytes, BYTES_PER_BUCKET * self.fingerprints.buckets)
                )

        for piece in self.pieces:
            games = GameBatches(piece.input.name, self.rules, left, at_seam=not piece.is_first)
            for batch in games.read(piece.text(), sketcher if self.fingerprints else None):
                spill(games.parser, self.spill_bytes // 2)
                yield batch
            spill(games.parser, 1)
            digest, stopped = hashlib.sha256(games.start).hexdigest()[:16], games.parser.is_full()
            reports.append(
                Parsed(**games.parser.report(), start_hash=digest, truncated=games.is_cut_off, stopped=stopped)
            )
            if stopped:
                return
            left = left and left - reports[-1].games


@dataclass
class Reading:
    """What one input gave."""

    input: Input
    start_hash: str
    games: int = 0
    synthetic: int = 0
    recognised: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    doubts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    cut_off: bool = False
    whole: bool = True

    def add(self, piece: Parsed) -> None:
        self.games += piece.games
        self.synthetic += piece.synthetic
        self.recognised += piece.recognised
        for counts, notes in (self.skipped, piece.skipped), (self.doubts, piece.doubts):
            for reason, (times, example) in notes.items():
                counts[reason] += times
                self.examples.setdefault(reason, example)
        self.cut_off |= piece.truncated or "cut_off" in piece.skipped
        self.whole &= not piece.stopped

    def check(self) -> None:
        if not self.recognised:
            raise no_games(self.input.name, is_cut_off=self.cut_off)


def ingest(
    run: BuildRun, inputs: Sequence[Input], rules: Rules, limit: int | None, fingerprints: Spills | None
) -> tuple[list[FileOfGames], list[Reading]]:
    """The inputs' games in their order, up to `limit`, and a reading for each input that was reached.

    On the way it spills their evals and, if asked, the fingerprints of their positions.
    """
    folder, budget, evals = run.subfolder("games"), run.budget, eval_spills(run)
    text_bytes = sum(item.text_bytes for item in inputs)
    piece_bytes = budget.share(
        min(text_bytes, (limit or text_bytes) * TEXT_PER_GAME), budget.min_piece_bytes, budget.max_piece_bytes
    )
    issued: deque[Ingest] = deque()

    def tasks() -> Iterator[Ingest]:
        groups = grouped(cut(inputs, piece_bytes, budget, folder), lambda piece: piece.text_bytes, piece_bytes)
        for number, pieces in enumerate(groups):
            out = folder / f"{number}.parquet"
            issued.append(Ingest(out, pieces, rules, limit, evals, fingerprints, budget.spill_bytes))
            yield issued[-1]

    files: list[FileOfGames] = []
    readings: list[Reading] = []
    left = limit
    sizes = [item.size or 0 for item in inputs]
    with (
        run.timed("Reading games", limit or (sum(sizes) if all(sizes) else None)),
        closing(run.results(tasks())) as results,
    ):
        for written, reports in results:
            task = issued.popleft()
            if left is not None and written.games.rows >= left and left != limit:
                # Tasks run ahead without knowing what earlier ones found. The last is read again, to the exact game.
                results.close()
                task = replace(task, out=task.out.with_stem("last"), limit=left)
                [(written, reports)] = run.results([task])
            for piece, report in zip(task.pieces, reports, strict=False):
                if piece.source == len(readings):
                    if readings:
                        readings[-1].check()
                    readings.append(Reading(piece.input, report.start_hash))
                readings[-1].add(report)
                piece.release()
            months = spanning(
                r.months and (month_of_number(r.months[0]), month_of_number(r.months[1])) for r in reports
            )
            files.append(FileOfGames.written(task.out, written, months, any(report.undated for report in reports)))
            games = written.games.rows
            run.progress.advance(games if limit else sum(piece.file_bytes for piece in task.pieces), games)
            if left is not None and not (left := left - games):
                break
    readings[-1].check()
    for spills in filter(None, (evals, fingerprints)):
        spills.remove(but={file.path.stem for file in files})
    return files, readings
