"""manifest.json: what a dataset holds. A file is part of the dataset when, and only when, it is listed here."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import accumulate, groupby, pairwise
from typing import Annotated, Self

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from etl.model.any_path import AnyPath, path_exists
from etl.model.errors import DamageError, NoDatasetError, TabiyaError
from etl.model.filter import Filter
from etl.model.limits import MAX_MANIFEST_BYTES, MAX_PLY, read_bounded
from etl.model.notice import Remedy

FORMAT = 3
"""The newest format. A dataset has the lowest that covers its tables: 2 adds whole games, and 3 adds tags."""
MANIFEST = "manifest.json"
WORK = ".work"
"""The folder for locks and staged files. Nothing in it is part of the dataset."""
TABLES = ("games", "whole_games", "tags", "players", "positions", "evals", "reviews")
DEFAULT_MAX_PLY = 50

Month = Annotated[str, Meta(pattern=r"\A\d{4}-\d\d\Z")]
Count = Annotated[int, Meta(ge=0, le=2**53)]


class Content(Struct, frozen=True):
    """What a Parquet file holds, and how to tell that it still does."""

    rows: Count
    bytes: Count
    sha256: str
    footer_crc32: int


class File(Content, frozen=True):
    path: str

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]


class GamesFile(File, frozen=True, omit_defaults=True):
    first_row: int
    months: tuple[Month, Month] | None
    """No dated game of the file lies outside these."""
    undated: bool
    whole: File | None = None
    """The same games in the table of whole games. A file of format 1 has neither this nor `players`."""
    players: File | None = None
    tags: File | None = None
    """The same games in the table of tags, unless none of them has any."""

    def may_have(self, keep: Filter) -> bool:
        """Whether any of its games may be of the filter's months."""
        return not self.months or (self.months[1] >= (keep.since or "") and self.months[0] <= (keep.until or "9999"))


class KeyedFile(File, frozen=True):
    """A file that is sorted by key."""

    first_key: int
    last_key: int

    @classmethod
    def of(cls, content: Content, path: str, first_key: int, last_key: int) -> Self:
        return cls(**asdict(content), path=path, first_key=first_key, last_key=last_key)


class Build(Struct, frozen=True):
    """Positions that were counted together. The files' key ranges ascend and do not overlap."""

    games: Count
    min_games: Count
    positions: Count
    files: tuple[KeyedFile, ...]
    months: tuple[Month, Month] | None = None
    """The first and the last month. They are stated only where there are no files of games to state them."""
    parts: Count = 1
    """How many of the builds merged into this one applied `min_games` without regard to earlier games."""

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)


class Detail(IntEnum):
    """How much of each game a reading kept."""

    OPENING = 0
    WHOLE = 1
    ANNOTATED = 2


class Source(Struct, frozen=True, omit_defaults=True):
    """One reading of one file. Its games stand together in the games table."""

    name: str
    fingerprint: str | None
    """A hash of the file's bytes. A pipe has none."""
    start_hash: Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")] = msgspec.field(name="opening")
    """A hash of the text's start, which the same file keeps when it is cut off, recompressed or added to."""
    filter: str
    """The stored form of `keep`."""
    whole: bool
    """Whether it was read to its end, and not stopped by a limit."""
    cut_off: bool
    synthetic: bool
    first_row: Count
    games: Count
    skipped: dict[str, int]
    detail: Detail = Detail.OPENING
    size: Count | None = None
    """The file's size in bytes, if that was known."""
    clock_unit: Count | None = None
    """The seconds in one unit of an ambiguous time control, if the user gave that."""

    @property
    def keep(self) -> Filter:
        """The filter that its games passed."""
        return Filter.from_options(self.filter)

    @property
    def rows(self) -> range:
        return range(self.first_row, self.first_row + self.games)


class Settings(Struct, frozen=True):
    max_ply: Annotated[int, Meta(ge=1, le=MAX_PLY)] = DEFAULT_MAX_PLY
    min_games: Count | None = None


class Manifest(Struct, frozen=True):
    settings: Settings = Settings()
    commit: Count = 0
    """Counts the changes to games and positions. The files of each change are in folders of that number."""
    sources: tuple[Source, ...] = ()
    games: tuple[GamesFile, ...] = ()
    positions: tuple[Build, ...] = ()
    evals: tuple[KeyedFile, ...] = ()
    reviews: tuple[File, ...] = ()

    @property
    def files(self) -> list[File]:
        return [file for files in self.tables.values() for file in files]

    @property
    def tables(self) -> dict[str, Sequence[File]]:
        positions = [file for build in self.positions for file in build.files]
        whole = [file.whole for file in self.games if file.whole]
        players = [file.players for file in self.games if file.players]
        tags = [file.tags for file in self.games if file.tags]
        return dict(zip(TABLES, (self.games, whole, tags, players, positions, self.evals, self.reviews), strict=True))

    @property
    def format(self) -> int:
        if any(file.tags for file in self.games):
            return 3
        return 2 if any(file.whole or file.players for file in self.games) else 1

    @property
    def game_count(self) -> int:
        return sum(file.rows for file in self.games)

    @property
    def counted_games(self) -> int:
        return sum(build.games for build in self.positions)

    @property
    def months(self) -> tuple[str, str] | None:
        return spanning([*(file.months for file in self.games), *(build.months for build in self.positions)])

    @property
    def lacks_games(self) -> bool:
        """Whether it was exported without its games table."""
        return bool(self.positions) and not self.games

    @property
    def synthetic(self) -> bool:
        return any(source.synthetic for source in self.sources)

    @property
    def min_games(self) -> int:
        """The highest threshold that any build applied."""
        return max((build.min_games for build in self.positions), default=1)

    def is_counted_with(self, min_games: int) -> bool:
        """Whether the builds add up to exactly the rows of one count of all games with `min_games`."""
        is_one_count = min_games == 1 or sum(build.parts for build in self.positions) <= 1
        return is_one_count and all(build.min_games == min_games for build in self.positions)

    def with_evals_and_reviews_of(self, other: Manifest) -> Manifest:
        """This manifest with the other's evals and reviews added. An entry that both have is listed once."""
        evals, reviews = dict.fromkeys((*self.evals, *other.evals)), dict.fromkeys((*self.reviews, *other.reviews))
        return replace(self, evals=tuple(evals), reviews=tuple(reviews))

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode({"format": self.format, **asdict(self)}), indent=1) + b"\n"


def spanning(ranges: Iterable[tuple[str, str] | None]) -> tuple[str, str] | None:
    """The first and the last month of all these ranges."""
    months = [month for ends in ranges if ends for month in ends]
    return (min(months), max(months)) if months else None


class _Version(Struct):
    format: int


def load(root: AnyPath) -> Manifest:
    try:
        with (root / MANIFEST).open("rb") as file:
            return decode(read_bounded(file, MAX_MANIFEST_BYTES + 1), str(root))
    except FileNotFoundError, NotADirectoryError:
        raise NoDatasetError(f"There is no dataset in {root}.", Remedy.MAKE_DATASET) from None


def current(root: AnyPath) -> Manifest:
    """The manifest, or an empty one before the first commit."""
    return load(root) if path_exists(root / MANIFEST) else Manifest()


def decode(text: bytes, dataset: str, refusal: type[TabiyaError] = DamageError) -> Manifest:
    """Reads a manifest. It may be a stranger's, so all that the code takes for granted of one is checked here."""
    try:
        if len(text) > MAX_MANIFEST_BYTES:
            raise ValueError(f"it is past the limit of {MAX_MANIFEST_BYTES >> 20} MB")
        text = text.removeprefix(codecs.BOM_UTF8)
        if (version := msgspec.json.decode(text, type=_Version).format) > FORMAT:
            raise NoDatasetError(
                f"{dataset} has dataset format {version}; this Tabiya knows format {FORMAT}. Upgrade it."
            )
        manifest = msgspec.json.decode(text, type=Manifest)
        if fault := next(_faults(manifest), None):
            raise ValueError(fault)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise refusal(f"{dataset}/{MANIFEST} is damaged, or is not Tabiya's: {error}") from None
    return manifest


def _faults(manifest: Manifest) -> Iterator[str]:
    seen = set()
    for table, files in manifest.tables.items():
        inside = re.compile(rf"{table}(/[0-9a-z-]+)+\.parquet")
        for file in files:
            if not inside.fullmatch(file.path):
                yield f"{file.path!r} is not a path within the folder {table}"
            if file.path in seen:
                yield f"{file.path} is listed twice"
            seen.add(file.path)
    for games, row in zip(manifest.games, accumulate((file.rows for file in manifest.games), initial=0), strict=False):
        if games.first_row != row:
            yield f"{games.path} does not start at the row where the file before it ends"
        for companion in filter(None, (games.whole, games.tags)):
            if companion.rows != games.rows:
                yield f"{companion.path} does not have as many rows as {games.path}"
    folders = (tuple(files) for _, files in groupby(manifest.evals, key=lambda file: file.folder))
    for keyed in (*(build.files for build in manifest.positions), *folders):
        yield from (
            f"the keys of {b.path} overlap those before" for a, b in pairwise(keyed) if a.last_key >= b.first_key
        )
