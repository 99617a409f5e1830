"""A file of games on its way into a dataset, or already there, with its files of whole games, tags and players."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, Self

from msgspec import Struct, structs

from etl._native import Batch, Players, count_values, whole_of_openings
from etl.files.parquet import Reader, naming_damage, write, writing
from etl.model.any_path import AnyPath
from etl.model.errors import InputError
from etl.model.manifest import Content, File, GamesFile, Manifest, Source
from etl.model.schema import GAMES, PLAYERS, TAGS, WHOLE_GAMES, Table

if TYPE_CHECKING:
    import pyarrow as pa

GAME_TABLES = (GAMES, WHOLE_GAMES, TAGS)
"""The tables that have a row for each game."""


@dataclass(frozen=True)
class Part:
    """A Parquet file that a task may read."""

    path: AnyPath
    content: Content

    @classmethod
    def stored(cls, root: AnyPath, file: File) -> Self:
        return cls(root.absolute() / file.path, Content(file.rows, file.bytes, file.sha256, file.footer_crc32))

    def reader(self) -> Reader:
        return Reader(self.path, self.content)


class Written(Struct, frozen=True):
    """What `write_games` wrote."""

    games: Content
    whole: Content | None
    players: Content | None
    tags: Content | None


def beside(path: AnyPath, table: Table) -> AnyPath:
    """Where another table's file waits beside a staged file of games."""
    return path.with_suffix(f".{table.name}")


def write_games(
    out: AnyPath, batches: Iterable[Batch | pa.RecordBatch], tables: Sequence[Table] = GAME_TABLES
) -> Written:
    """Writes rows that have the columns of `GAME_TABLES` to `tables`. Whole games get a file of their players."""
    players, tag_count = Players(), 0
    with ExitStack() as stack:
        paths = {table: out if table is GAMES else beside(out, table) for table in tables}
        outputs = {table.name: stack.enter_context(writing(path, table)) for table, path in paths.items()}
        for batch in batches:
            players.add(batch)
            tag_count += count_values(batch, "tags")
            for output in outputs.values():
                output.add(batch)
    games = outputs[GAMES.name].content
    if WHOLE_GAMES.name not in outputs:
        return Written(games, None, None, None)
    players_content = write(beside(out, PLAYERS), PLAYERS, [players.table()])
    tags_content = outputs[TAGS.name].content if tag_count else None
    return Written(games, outputs[WHOLE_GAMES.name].content, players_content, tags_content)


def tables_of(files: Iterable[FileOfGames]) -> tuple[Table, ...]:
    """The tables to write these files' games to. Games of format 1 alone stay in format 1."""
    return GAME_TABLES if any(file.whole for file in files) else (GAMES,)


@dataclass(frozen=True)
class FileOfGames(Part):
    months: tuple[str, str] | None = None
    undated: bool = False
    first_row: int = 0
    whole: Part | None = None
    players: Part | None = None
    tags: Part | None = None

    @classmethod
    def listed_as(cls, root: AnyPath, file: GamesFile) -> Self:
        companions = (Part.stored(root, other) if other else None for other in (file.whole, file.players, file.tags))
        own = Part.stored(root, file)
        return cls(own.path, own.content, file.months, file.undated, file.first_row, *companions)

    @classmethod
    def written(cls, out: AnyPath, written: Written, months: tuple[str, str] | None, undated: bool) -> Self:
        whole = Part(beside(out, WHOLE_GAMES), written.whole) if written.whole else None
        players = Part(beside(out, PLAYERS), written.players) if written.players else None
        tags = Part(beside(out, TAGS), written.tags) if written.tags else None
        return cls(out, written.games, months, undated, 0, whole, players, tags)

    @property
    def rows(self) -> range:
        return range(self.first_row, self.first_row + self.content.rows)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[tuple[int, Batch]]:
        """Yields the number of each row group's first row, and the row group for the kernel."""
        row, reader = self.first_row, self.reader()
        for index in reader.groups:
            yield row, (batch := reader.file.group(index, columns))
            row += len(batch)

    def whole_batches(self, max_ply: int) -> Iterator[tuple[int, pa.RecordBatch]]:
        """Yields the same for Arrow, with the columns of `GAME_TABLES`."""
        readers = self.open_readers()
        for index in readers.games.groups:
            yield self.first_row + index * GAMES.group_rows, readers.read_group(index, max_ply)

    def open_readers(self) -> GameReaders:
        whole, tags = (part.reader() if part else None for part in (self.whole, self.tags))
        return GameReaders(self.reader(), whole, tags)

    def may_share_a_date(self, other: Self) -> bool:
        if self.undated or other.undated or not (self.months and other.months):
            return True
        return self.months[0] <= other.months[1] and other.months[0] <= self.months[1]


class GameReaders(NamedTuple):
    """The open files of one `FileOfGames`."""

    games: Reader
    whole: Reader | None
    tags: Reader | None

    def read_group(self, index: int, max_ply: int) -> pa.RecordBatch:
        """Read a row group with the columns of `GAME_TABLES`. Games of format 1 are as whole as their `moves` go."""
        import pyarrow as pa

        games = self.games.group(index)
        with naming_damage(self.games.path):
            whole = (
                self.whole.group(index) if self.whole else whole_of_openings(games, max_ply).cast(WHOLE_GAMES.schema)
            )
        tags = self.tags.group(index).column(0) if self.tags else pa.nulls(len(games), pa.string())
        schema = pa.schema(field for table in GAME_TABLES for field in table.schema)
        return pa.record_batch([*games.columns, *whole.columns, tags], schema=schema)


def listed(file: FileOfGames, commit: int, staged: dict[str, AnyPath]) -> GamesFile:
    """A new file's entry in the manifest. It is added to `staged`, with those that go with it."""
    return stage_games(file, f"{commit:04}", staged)


def stage_games(file: FileOfGames, directory: str, staged: dict[str, AnyPath]) -> GamesFile:
    """Add `file` and its companions to `staged`, in `directory` of each table, and return the manifest's entry."""
    # The name gives the first row, for those who read the files directly.
    name = f"{directory}/{file.first_row:012}.parquet"
    return GamesFile(
        **structs.asdict(_staged(file, GAMES, name, staged)),
        first_row=file.first_row,
        months=file.months,
        undated=file.undated,
        whole=_staged(file.whole, WHOLE_GAMES, name, staged) if file.whole else None,
        players=_staged(file.players, PLAYERS, name, staged) if file.players else None,
        tags=_staged(file.tags, TAGS, name, staged) if file.tags else None,
    )


def _staged(part: Part, table: Table, name: str, staged: dict[str, AnyPath]) -> File:
    staged[path := f"{table.name}/{name}"] = part.path
    return File(**structs.asdict(part.content), path=path)


def numbered(files: Iterable[FileOfGames], first_row: int) -> list[FileOfGames]:
    """The files that hold games, with their rows numbered on from `first_row`."""
    result = []
    for file in files:
        if file.content.rows:
            result.append(replace(file, first_row=first_row))
            first_row += file.content.rows
    return result


def numbered_sources(sources: Iterable[Source], first_row: int) -> list[Source]:
    """The sources, with their games' rows numbered on from `first_row`."""
    result = []
    for source in sources:
        result.append(structs.replace(source, first_row=first_row))
        first_row += source.games
    return result


def check_has_games(manifest: Manifest, name: object, consequence: str) -> None:
    if manifest.lacks_games:
        raise InputError(f"{name} was exported without its games, so {consequence}.")
