"""The second stage: new games that the dataset, or the run itself, already has are taken out."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from etl._native import Batch, Identities, Signatures, count_values, find_copies, repeated_games, whole_of_openings
from etl.dataset.games_file import FileOfGames, Written, numbered, tables_of, write_games
from etl.files.parquet import naming_damage
from etl.files.paths import mapped
from etl.indexing.rereading import Rereading
from etl.indexing.spill import OFFSET_BYTES, Spills
from etl.model.any_path import AnyPath
from etl.model.budget import grouped
from etl.model.schema import GAMES
from etl.tasks.stages import BuildRun

if TYPE_CHECKING:
    import pyarrow as pa

STAGE = "Finding duplicates"
TWINS = ".twins"
SIGNATURE_COLUMNS = ("site", "id", "white", "black", "date", "time", "result", "fen", "moves")
WHOLE_SIGNATURE_COLUMNS = ("plies", "cut", "packed_moves", "round")
COUNTED_ROWS = 1 << 18
"""Repeats are counted among this many rows at a time, which bounds the memory."""


def _overlap(a: range, b: range) -> range:
    return range(max(a.start, b.start), min(a.stop, b.stop))


@dataclass(frozen=True)
class NewFiles:
    first_rows: tuple[int, ...]
    """The first row of each new source."""
    are_deduplicated: bool = False
    """Whether the games within each source are known to be distinct, as those of another dataset are."""


@dataclass(frozen=True)
class Identify:
    """The task that spills what identifies each game: its id, or in a file that was read again its content."""

    out: AnyPath
    files: tuple[FileOfGames, ...]
    rereadings: tuple[Rereading, ...]
    spills: Spills
    spill_bytes: int

    def __call__(self) -> tuple[int, int]:
        """Return the bytes spilled, and the number of games without an id on a chess server."""
        identities = Identities()
        spilled_bytes = self.spills.write(self.out, identities, self._add(identities), self.spill_bytes)
        return spilled_bytes, identities.unidentified_count

    def _add(self, identities: Identities) -> Iterator[None]:
        for file in self.files:
            rereadings = [reading for reading in self.rereadings if _overlap(reading.rows, file.rows)]
            for first, batch in file.batches(None if rereadings else ("site", "id")):
                done = first
                for reading in rereadings:
                    if rows := _overlap(reading.rows, range(first, first + len(batch))):
                        identities.add(batch.slice(done - first, rows.start - done), done, None)
                        of_reading = batch.slice(rows.start - first, len(rows))
                        identities.add(of_reading, rows.start, (reading.file, reading.number))
                        done = rows.stop
                identities.add(batch.slice(done - first, len(batch)), done, None)
                yield


@dataclass(frozen=True)
class SpillSignatures:
    """The task that spills the signature of each dated game between named players."""

    out: AnyPath
    files: tuple[FileOfGames, ...]
    max_ply: int
    spills: Spills
    spill_bytes: int

    def __call__(self) -> int:
        signatures = Signatures()
        return self.spills.write(self.out, signatures, self._add_games(signatures), self.spill_bytes)

    def _add_games(self, signatures: Signatures) -> Iterator[None]:
        for file in self.files:
            games_reader, whole_reader, _ = file.open_readers()
            for index in games_reader.groups:
                if not count_values(games_reader.file.group(index, ["white"]), "white"):
                    continue
                games = games_reader.file.group(index, SIGNATURE_COLUMNS)
                with naming_damage(file.path):
                    if whole_reader:
                        whole_games: Batch | pa.RecordBatch = whole_reader.file.group(index, WHOLE_SIGNATURE_COLUMNS)
                    else:
                        whole_games = whole_of_openings(games, self.max_ply)
                    signatures.add(games, whole_games, file.first_row + index * GAMES.group_rows)
                yield


@dataclass(frozen=True)
class FindRepeats:
    """The task that writes the numbers of the rows in some buckets that repeat an earlier game."""

    out: AnyPath
    spills: Spills
    buckets: range
    new_files: NewFiles | None
    """It is given for spills of signatures, and is `None` for those of ids."""

    def __call__(self) -> tuple[int, int]:
        """Returns the bytes of those numbers, and of the pairs that it writes beside them for `Repeats.list_copies`."""
        parts = self.spills.read(self.buckets)
        rows, twins = repeated_games(parts) if self.new_files is None else find_copies(parts, self.new_files)
        self.out.write_bytes(rows)
        self.out.with_suffix(TWINS).write_bytes(twins)
        return len(rows), len(twins)


@dataclass(frozen=True)
class Repeats:
    """The numbers of the repeated rows, in files that each ascend. A row may be in two of them."""

    paths: tuple[AnyPath, ...]
    twin_paths: tuple[AnyPath, ...]
    """These hold pairs of a row and a later one that repeats it, in the order of the former."""

    def list_copies(self, rows: range) -> list[tuple[int, int]]:
        """List each row that repeats one of `rows`, paired with the row that it repeats, in ascending order."""
        copies: set[tuple[int, int]] = set()
        for path in self.twin_paths:
            with mapped(path) as data, memoryview(data).cast("Q") as pairs, pairs[::2] as olds, pairs[1::2] as news:
                some = slice(bisect_left(olds, rows.start), bisect_left(olds, rows.stop))
                copies.update(zip(news[some].tolist(), olds[some].tolist(), strict=True))
        return sorted(copies)

    def among(self, rows: range) -> set[int]:
        found: set[int] = set()
        for path in self.paths:
            with mapped(path) as data, memoryview(data).cast("Q") as numbers:
                found.update(numbers[bisect_left(numbers, rows.start) : bisect_left(numbers, rows.stop)].tolist())
        return found

    def count(self, rows: range) -> int:
        return sum(len(self.among(rows[at : at + COUNTED_ROWS])) for at in range(0, len(rows), COUNTED_ROWS))


@dataclass(frozen=True)
class Prune:
    """The task that writes a file of games again without its repeated rows."""

    out: AnyPath
    file: FileOfGames
    repeats: Repeats
    max_ply: int

    def __call__(self) -> Written:
        repeated = self.repeats.among(self.file.rows)
        kept = (
            batch.filter([row not in repeated for row in range(first, first + batch.num_rows)])
            for first, batch in self.file.whole_batches(self.max_ply)
        )
        return write_games(self.out, kept, tables_of([self.file]))


def find_repeats(
    run: BuildRun,
    name: str,
    stored: Sequence[FileOfGames],
    new: Sequence[FileOfGames],
    rereadings: tuple[Rereading, ...],
    new_files: NewFiles,
    max_ply: int,
) -> Repeats:
    """The rows that repeat an earlier one. The new files' rows are numbered on from the stored."""
    files = [*(file for file in stored if _may_share(file, new, rereadings)), *new]
    games = sum(file.content.rows for file in files)
    spills, budget = Spills.for_games(run.subfolder(name), games // 16), run.budget
    groups = list(grouped(files, lambda file: file.content.rows, budget.share(4 * games, 1, 4_000_000)))
    tasks = [
        Identify(spills.folder / f"{n}", group, rereadings, spills, budget.spill_bytes)
        for n, group in enumerate(groups)
    ]
    results = run.stage(STAGE, tasks)
    by_id = _search_spills(run, spills.listed(sum(spilled_bytes for spilled_bytes, _ in results)), None)
    if not any(unidentified_count for _, unidentified_count in results):
        return by_id

    spills = Spills.for_games(run.subfolder(f"{name}-signatures"), games // 2)
    signature_tasks = [
        SpillSignatures(spills.folder / f"{n}", group, max_ply, spills, budget.spill_bytes)
        for n, group in enumerate(groups)
    ]
    by_signature = _search_spills(run, spills.listed(sum(run.stage(STAGE, signature_tasks))), new_files)
    return Repeats(by_id.paths + by_signature.paths, by_id.twin_paths + by_signature.twin_paths)


def _search_spills(run: BuildRun, spills: Spills, new_files: NewFiles | None) -> Repeats:
    ranges = spills.ranges(run.budget.merge_bytes // 2, run.budget)
    searches = [FindRepeats(spills.folder / f"repeats-{some.start}.rows", spills, some, new_files) for some in ranges]
    results = list(zip(searches, run.stage(STAGE, searches), strict=True))
    spills.remove()
    return Repeats(
        tuple(task.out for task, (rows, _) in results if rows),
        tuple(task.out.with_suffix(TWINS) for task, (_, twins) in results if twins),
    )


def without(
    run: BuildRun, repeats: Repeats, files: Sequence[FileOfGames], first_row: int, max_ply: int
) -> list[FileOfGames]:
    """The files without their repeated rows, numbered anew. Only those that have some are written again."""
    counts = {file: repeats.count(file.rows) for file in files}
    folder = run.subfolder("pruned")
    prunings = [
        Prune(folder / f"{f.first_row}.parquet", f, repeats, max_ply) for f in files if 0 < counts[f] < len(f.rows)
    ]
    pruned = {
        task.file: FileOfGames.written(task.out, written, task.file.months, task.file.undated)
        for task, written in zip(prunings, run.stage(STAGE, prunings), strict=True)
    }
    return numbered((pruned.get(file, file) for file in files if counts[file] < len(file.rows)), first_row)


def _may_share(stored: FileOfGames, new: Sequence[FileOfGames], rereadings: Sequence[Rereading]) -> bool:
    """Whether a stored file may hold one of the new games."""
    is_reread = any(_overlap(reading.rows, stored.rows) for reading in rereadings)
    return is_reread or any(map(stored.may_share_a_date, new))


def drop_duplicates(games: pa.RecordBatch) -> pa.RecordBatch:
    """Return the games of one file, as the parser gives them, without those that repeat an earlier one."""
    identities, signatures = Identities(), Signatures()
    identities.add(games, 0, None)
    signatures.add(games, games, 0)
    header_bytes = 2 * OFFSET_BYTES  # A spill with a single bucket.
    by_id, _ = repeated_games([bytes(identities.take(0)[header_bytes:])])
    by_signature, _ = find_copies([bytes(signatures.take(0)[header_bytes:])], NewFiles((0,)))
    duplicate_rows = set(memoryview(by_id + by_signature).cast("Q"))
    return games.filter([row not in duplicate_rows for row in range(len(games))]) if duplicate_rows else games
