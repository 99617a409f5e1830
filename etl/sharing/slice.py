"""A slice of a dataset: what indexing its sources with a filter or other settings would have given."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from msgspec.structs import replace

from etl._native import within
from etl.dataset.commit import Change
from etl.dataset.games_file import FileOfGames, Written, listed, numbered, numbered_sources, tables_of, write_games
from etl.indexing.counting import count_positions
from etl.model.any_path import AnyPath
from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.manifest import Manifest, Settings
from etl.model.rules import Rules
from etl.tasks.stages import BuildRun


@dataclass(frozen=True)
class ChooseGames:
    """The task that writes the games of one file that pass a filter. Their `moves` are cut to the plies that count."""

    out: AnyPath
    file: FileOfGames
    rules: Rules
    sources: tuple[range, ...]
    stored_plies: int

    def __call__(self) -> tuple[Written, list[int]]:
        """Returns what was written, and how many games of each source it has."""
        counts = [0] * len(self.sources)

        def chosen(first: int, batch: pa.RecordBatch) -> pa.RecordBatch:
            kept, moves = within(batch, self.rules).columns
            for index, rows in enumerate(self.sources):
                counts[index] += kept[max(0, rows.start - first) : max(0, rows.stop - first)].true_count
            return batch.drop_columns("moves").append_column("moves", moves).filter(kept)

        batches = (chosen(first, batch) for first, batch in self.file.whole_batches(self.stored_plies))
        return write_games(self.out, batches, tables_of([self.file])), counts


def count_slice(run: BuildRun, root: Path, whole: Manifest, keep: Filter, settings: Settings) -> Change:
    """Chooses the slice's games from those in `root`, and counts their positions."""
    rules, commit = Rules.of(settings.max_ply, keep), whole.commit + 1
    ranges = tuple(source.rows for source in whole.sources)
    stored = [FileOfGames.listed_as(root, file) for file in whole.games]
    tasks = [
        ChooseGames(run.subfolder("games") / f"{file.first_row}.parquet", file, rules, ranges, whole.settings.max_ply)
        for file in stored
    ]
    results = run.stage("Choosing games", tasks)
    files = numbered((_written(task, written, keep) for task, (written, _) in zip(tasks, results, strict=True)), 0)
    if not files:
        raise InputError("No game of the dataset passes", keep, ".")
    min_games = settings.min_games or whole.min_games
    counted = count_positions(run, files, rules, min_games, commit)

    sources = []
    for number, source in enumerate(whole.sources):
        games = sum(counts[number] for _, counts in results)
        if games or keep == ALL_GAMES:
            sources.append(replace(source, filter=(source.keep & keep).options, games=games))
    sliced = replace(
        whole,
        settings=settings,
        commit=commit,
        sources=tuple(numbered_sources(sources, 0)),
        games=tuple(listed(file, commit, counted.staged) for file in files),
        positions=(counted.build,),
    )
    return Change(sliced, counted.staged)


def _written(task: ChooseGames, written: Written, keep: Filter) -> FileOfGames:
    """The file that a task wrote, whose months lie within the filter's."""
    months = task.file.months
    if months:
        first, last = months
        months = max(first, keep.since or first), min(last, keep.until or last)
    return FileOfGames.written(task.out, written, months, task.file.undated and not (keep.since or keep.until))
