"""Importing Lichess's eval file. Threads parse it, sort its rows into runs on disk, and merge those by key."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

import numpy as np
import pyarrow as pa

from etl._native import read_cloud_evals
from etl.dataset.commit import building, commit_change
from etl.dataset.dataset import Dataset
from etl.dataset.evals import without_stored
from etl.files import parquet
from etl.model.budget import MB, Budget, grouped
from etl.model.errors import InputError
from etl.model.limits import MAX_EVAL_LINE_BYTES
from etl.model.manifest import WORK, Content, KeyedFile, Manifest
from etl.model.notice import Remedy
from etl.model.progress import Progress
from etl.model.schema import EVALS
from etl.sources.decompress import naming_source, text_of
from etl.sources.inputs import Input
from etl.tasks.threads import in_threads
from scoring.engine.search import LICHESS_EVALS

TEXT_BYTES = MB
"""A thread parses this much at a time."""
FILE_ROWS = 500_000
ROW_BYTES = 1200
"""A row of a file takes about this much memory while it is read, sorted and written."""
RUNS_PER_SPILL = 12
"""A run is a fraction of a worker's share of memory, since it is gathered, joined and sorted in copies."""


@dataclass
class Imported:
    imported: int = 0
    passed_over: int = 0
    broken: int = 0


def import_evals(
    dataset: Dataset, source: Input, budget: Budget, *, everything: bool, skip_broken: bool, progress: Progress
) -> Imported:
    """Adds the evals of the dataset's positions, or all, in one commit."""
    with building(dataset.root, "evals import"):
        folder = dataset.root / WORK / "run-import"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            result, wanted = Imported(), None if everything else _keys(dataset, folder / "keys")
            runs = _sorted_runs(_batches(source, wanted, skip_broken, result, budget, progress), folder, budget)
            if not result.imported + result.passed_over:
                raise InputError(f"{source.name} holds no evals. Is it Lichess's eval file, with a JSON object a line?")
            staged = _merge(dataset, folder, runs, budget, progress)
            commit_change(
                dataset.root,
                lambda now: now.with_evals_and_reviews_of(Manifest(evals=tuple(staged))),
                {file.path: at for file, at in staged.items()},
            )
        finally:
            shutil.rmtree(folder)
    return result


def _keys(dataset: Dataset, path: Path) -> pa.RecordBatch:
    """The dataset's keys, sorted. They are mapped from a file, so that they need not all be in memory."""
    with path.open("wb") as keys:
        for file in (file for build in dataset.manifest.positions for file in build.files):
            keys.writelines(batch.column(0).unique().to_numpy() for batch in dataset.reader(file).batches(["key"]))
    in_order = np.memmap(path, np.uint64) if path.stat().st_size else np.empty(0, np.uint64)
    in_order.sort()
    return pa.record_batch({"key": in_order})


def _batches(
    source: Input,
    wanted: pa.RecordBatch | None,
    skip_broken: bool,
    result: Imported,
    budget: Budget,
    progress: Progress,
) -> Iterator[pa.RecordBatch]:
    lines, texts = 0, map(b"".join, grouped(_whole_lines(source, progress), len, TEXT_BYTES))
    for rows, report in in_threads(lambda text: read_cloud_evals(text, wanted), texts, budget.workers):
        if (broken := report["first_broken"]) and not result.broken:
            message = f"{source.name}, line {lines + broken[0]:,}, is not an eval as one JSON object: {broken[1]}."
            if not skip_broken:
                raise InputError(f"{message} Nothing was imported.", Remedy.SKIP_BROKEN_LINES)
            progress.warn(f"{message} Such lines are skipped.")
        lines += report["lines"]
        result.imported += report["kept"]
        result.passed_over += report["passed_over"]
        result.broken += report["broken"]
        yield rows


def _whole_lines(source: Input, progress: Progress) -> Iterator[bytes]:
    progress.stage("Reading evals", source.size)
    rest = b""
    with naming_source(source.name), source.open() as stream:
        try:
            for block in text_of(stream):
                text, newline, rest = (rest + block).rpartition(b"\n")
                if len(rest) > MAX_EVAL_LINE_BYTES:
                    raise InputError(f"{source.name} has a line past the limit of {MAX_EVAL_LINE_BYTES >> 20} MB.")
                yield text + newline
                if source.size:
                    progress.reach(stream.tell())
            yield rest
        except EOFError:
            progress.warn(f"{source.name} is cut off. Its whole lines are imported.")


def _sorted_runs(batches: Iterator[pa.RecordBatch], folder: Path, budget: Budget) -> dict[Path, Content]:
    def write(numbered: tuple[int, Sequence[pa.RecordBatch]]) -> tuple[Path, Content]:
        rows, path = _sorted(numbered[1]), folder / f"{numbered[0]}.run"
        rows = rows.append_column("source", pa.repeat(LICHESS_EVALS, len(rows)))
        return path, parquet.write(path, EVALS, [rows.cast(EVALS.schema)])

    runs = grouped(filter(len, batches), attrgetter("nbytes"), budget.spill_bytes // RUNS_PER_SPILL)
    return dict(in_threads(write, enumerate(runs), budget.workers, ahead=budget.workers))


def _sorted(batches: Sequence[pa.RecordBatch]) -> pa.Table:
    """A search's rows keep their order."""
    return pa.Table.from_batches([pa.concat_batches(batches).sort_by("key")])


def _merge(
    dataset: Dataset, folder: Path, runs: dict[Path, Content], budget: Budget, progress: Progress
) -> dict[KeyedFile, Path]:
    """Writes the runs as files of one range of keys each, without the searches that are stored already."""
    rows, readers = sum(run.rows for run in runs.values()), [parquet.Reader(*run).file for run in runs.items()]
    parts = -(-rows // min(FILE_ROWS, budget.spill_bytes // ROW_BYTES))

    def write(part: int) -> tuple[Content, Path, tuple[int, int]] | None:
        keys = (part << 64) // parts, ((part + 1) << 64) // parts - 1
        new = without_stored(dataset, _sorted([run.between([keys]).arrow() for run in readers]).cast(EVALS.schema))
        path = folder / f"{keys[0]:016x}.parquet"
        return (parquet.write(path, EVALS, [new]), path, keys) if len(new) else None

    progress.stage("Sorting evals", parts)
    written = []
    for file in in_threads(write, range(parts), budget.workers):
        written += [file] if file else []
        progress.advance()
    name = hashlib.sha256("".join(content.sha256 for content, _, _ in written).encode()).hexdigest()[:16]
    return {KeyedFile.of(content, f"evals/imported-{name}/{path.name}", *keys): path for content, path, keys in written}
