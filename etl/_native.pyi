"""The Rust kernel in etl/native. `etl.indexing.spill` describes a spill."""

from collections.abc import Buffer, Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypedDict

import chess
import pyarrow as pa

from etl.model.rules import Rules
from etl.model.schema import Column

class KernelError(ValueError): ...

class Batch:
    """Rows that stay in the kernel, so that pyarrow need not be imported."""

    def __len__(self) -> int: ...
    def slice(self, start: int, length: int) -> Batch: ...
    def arrow(self) -> pa.RecordBatch: ...
    def tuples(self) -> list[tuple[Any, ...]]: ...

type AnyBatch = Batch | pa.RecordBatch
type KeyRange = tuple[int, int]
"""The first and the last key."""

class ParquetFile:
    """Reads the flat columns of one file. Damage raises `DamagedFileError`."""

    def __init__(
        self,
        path: str,
        size: int,
        crc: int,
        rows: int,
        spans: Callable[[int, int], AbstractContextManager[bytes]] | None,
    ) -> None: ...
    def fields(self) -> list[tuple[str, str | None, bool, bool]]:
        """Each column's name, its type if the kernel knows that, whether it is required, and whether nested."""

    def group_sizes(self) -> list[int]: ...
    def group(self, index: int, columns: Sequence[str] | None = None) -> Batch: ...
    def rows_at(self, rows: Sequence[int], columns: Sequence[str]) -> Batch:
        """Some ascending rows of the file."""

    def between(self, keys: Sequence[KeyRange], columns: Sequence[str] | None = None) -> Batch:
        """The rows whose first column, which ascends, is within some ascending ranges."""

def rows_in(wanted: Sequence[tuple[ParquetFile, Sequence[int]]], columns: Sequence[str]) -> list[Batch]:
    """`rows_at` of each of several files."""

class ParquetWriter:
    def __init__(self, columns: Sequence[Column], group_rows: int) -> None: ...
    def add(self, rows: AnyBatch) -> None: ...
    def rows(self) -> int: ...
    def take(self) -> memoryview:
        """The file's bytes since the last call."""

    def finish(self) -> memoryview: ...

class Parser:
    """PGN text, in blocks of any size, to batches of games and whole games, and a spill of evals for `merge`."""

    def __init__(self, rules: Rules, limit: int | None, at_seam: bool) -> None: ...
    def feed(self, block: Buffer) -> None: ...
    def finish(self, truncated: bool) -> None: ...
    def is_full(self) -> bool: ...
    def waiting(self) -> int: ...
    def take_games(self, sketcher: Sketcher | None = None) -> Batch:
        """The games since the last call. A sketcher is given their positions, which saves replaying them."""

    def bytes(self) -> int: ...
    def take(self, bits: int) -> memoryview: ...
    def report(self) -> dict[str, Any]:
        """The kernel's fields of `etl.indexing.ingest.Parsed`."""

class Node(TypedDict):
    line: int
    parent: int | None
    uci: str | None
    key: int
    glyph: str
    nags: list[int]
    remarks: list[str]
    comments: list[str]
    cp: int | None
    mate: int | None
    clock: float | None

class Line(TypedDict):
    after: int | None
    nesting: int
    span: tuple[int, int]

class PlacedFlaw(TypedDict):
    kind: str
    text: str
    line_number: int
    after: int

class Tree(TypedDict):
    """One game, whose nodes and lines refer to each other by index. etl/native/src/pgn/tree.rs describes the fields."""

    text: bytes
    tags: list[tuple[str, str]]
    fen: str | None
    nodes: list[Node]
    lines: list[Line]
    has_movetext: bool
    final_result: str | None
    flaw: PlacedFlaw | None
    variation_flaw: PlacedFlaw | None
    is_cut_off: bool
    doubts: list[tuple[str, str]]

MAX_TREE_NODES: int
"""A game with more moves and variations gets the flaw `too_many_moves` in place of its tree."""

class SelectedGame(TypedDict):
    number: int
    text: bytes
    node_count: int
    is_cut_off: bool

class GameSelector:
    """PGN text to the text of each game that passes the filter and, with `keys`, has a name with such a key."""

    def __init__(self, rules: Rules, keys: Sequence[int] | None) -> None: ...
    def feed(self, block: bytes) -> None: ...
    def finish(self, truncated: bool) -> None: ...
    def take_games(self) -> list[SelectedGame]: ...
    def get_counts(self) -> tuple[int, int, list[tuple[tuple[str, str | None], int]]]:
        """Return the number of all games, of the player's that fail the filter, and of each name's on each site."""

class TreeParser:
    """Reads PGN text as `Parser` does, but keeps every game, with all that is written in it."""

    def __init__(self, rules: Rules) -> None: ...
    def feed(self, block: Buffer) -> None: ...
    def finish(self, truncated: bool) -> None: ...
    def feed_game(self, text: bytes) -> None: ...
    def take_games(self) -> tuple[list[Tree], pa.RecordBatch]:
        """Returns the games since the last call, and their rows of the games table."""

class Identities:
    """Games to a spill for `repeated_games`."""

    @property
    def unidentified_count(self) -> int:
        """How many of the added games have no id on a chess server."""

    def add(self, games: AnyBatch, first_row: int, reading: tuple[int, int] | None) -> None: ...
    def bytes(self) -> int: ...
    def take(self, bits: int) -> memoryview: ...

class Signatures:
    """Games to a spill for `find_copies`."""

    def add(self, games: AnyBatch, whole_games: AnyBatch, first_row: int) -> None: ...
    def bytes(self) -> int: ...
    def take(self, bits: int) -> memoryview: ...

class Sketcher:
    """Games to a spill for `repeated_positions`."""

    def add(self, games: AnyBatch) -> None: ...
    def bytes(self) -> int: ...
    def take(self, bits: int) -> memoryview: ...

class Tally:
    """Games to a spill for `merge`."""

    def __init__(self, rules: Rules) -> None: ...
    def add(self, games: AnyBatch, first_row: int, sketch: Buffer | None, bits: int) -> None: ...
    def bytes(self) -> int: ...
    def take(self, bits: int) -> memoryview: ...

def first_seam(text: Buffer) -> int | None:
    """The first offset at which text from anywhere in a file can be split between two games."""

def repeated_games(parts: list[bytes]) -> list[bytes]:
    """Two arrays of 64-bit numbers: the rows that repeat an earlier game, and the pairs of `Repeats.twin_paths`."""

class NewFiles(Protocol):
    @property
    def first_rows(self) -> Sequence[int]: ...
    @property
    def are_deduplicated(self) -> bool: ...

def find_copies(parts: list[bytes], new_files: NewFiles) -> list[bytes]:
    """Return the same as `repeated_games`, by signature."""

def build_position_filter(parts: list[bytes], word_count: int) -> bytes:
    """Return one bucket of a Bloom filter of all the positions in `parts`."""

def compute_median_evals(parts: list[bytes]) -> pa.RecordBatch:
    """Return a row of the evals table for each position in the spilled `[%eval]` comments."""

def count_values(batch: AnyBatch, column: str) -> int:
    """Return the number of values in `column` that are not null."""

def repeated_positions(parts: list[bytes], words: int) -> bytes:
    """One bucket of the sketch, in that many 64-bit words."""

def merge(
    parts: list[bytes],
    keys: KeyRange,
    min_games: int,
    rules: Rules,
    writer: ParquetWriter,
    eval_parts: list[bytes],
    first_new_game: int,
) -> tuple[int, Batch]:
    """Gives the writer sorted rows of positions. Returns the number of positions, and their rows of the evals table."""

class Players:
    """Games to the players table."""

    def add(self, games: AnyBatch) -> None: ...
    def table(self) -> Batch: ...

NAME_BITS: int
"""Masks the part of a key of the players table that is not the hash of a word's start."""

def name_keys(name: str) -> list[int]:
    """A name's keys in the players table as Black, one for each word. The first is the one to look it up by."""

type MoveParts = tuple[int, int, int | None]
type MoveSums = list[tuple[int, int, int | None, int, int, int, int, int, int]]
"""For each move, the most played first: white, draws, black, rated games and the two sums."""
type RowExample = tuple[MoveParts, int, str | None]
"""A row's move, game and month."""

class PositionRows:
    """Rows of the positions table."""

    @staticmethod
    def look_up(wanted: Sequence[tuple[ParquetFile, Sequence[KeyRange]]], rules: Rules) -> PositionRows: ...
    @staticmethod
    def of_games(games: AnyBatch, rules: Rules) -> PositionRows:
        """A row for each position of each game, sorted by key and then by game."""

    @staticmethod
    def of_spills(parts: list[bytes], first_key: int, last_key: int) -> PositionRows: ...
    def __len__(self) -> int: ...
    def at(self, key: int) -> PositionRows:
        """One key's rows among sorted ones."""

    def last(self, count: int) -> PositionRows: ...
    def passing(self, rules: Rules) -> PositionRows: ...
    def legal_in(self, board: chess.Board) -> PositionRows: ...
    def of_some_games(self, is_kept: list[bool]) -> PositionRows: ...
    def sums(self) -> MoveSums: ...
    def sums_by_key(self) -> dict[int, MoveSums]: ...
    def sums_by_month(self) -> dict[int, MoveSums]: ...
    def sums_by_bin(self) -> dict[int, MoveSums]: ...
    def strongest(self, count: int) -> list[RowExample]: ...
    def latest(self, count: int) -> list[RowExample]: ...
    def with_moves(self, moves: Sequence[chess.Move]) -> list[RowExample]: ...
    def tuples(self, rules: Rules) -> list[tuple[Any, ...]]: ...
    def part(self) -> bytes:
        """Sorted rows as a part for `merge`."""

class StoredGames:
    """One file of games and its whole games, read as one table of their flat columns."""

    def __init__(self, games: ParquetFile, whole: ParquetFile | None, max_ply: int) -> None: ...
    def read(self, rows: Sequence[int], columns: Sequence[str]) -> Batch: ...

def whole_of_openings(games: AnyBatch, max_ply: int) -> pa.RecordBatch:
    """The rows of whole games for games of format 1."""

def whole_moves(games: AnyBatch) -> pa.RecordBatch:
    """All `moves` of each game in UCI, from its `fen` and `packed_moves`."""

def write_pgn(games: AnyBatch, rules: Rules) -> pa.RecordBatch:
    """Each game's `pgn`, from the columns of both tables."""

def position_key(board: chess.Board) -> int: ...
def keys_after(board: chess.Board, moves: Sequence[chess.Move]) -> list[int]:
    """The key after each of the moves, all played from the board."""

def keys_along(board: chess.Board, moves: Sequence[chess.Move]) -> list[int]:
    """The key before each move of a line."""

def spell_moves(board: chess.Board, moves: Sequence[chess.Move]) -> list[tuple[str, str]]:
    """Each legal move in SAN, and in Lichess's UCI, where a king castles by taking its rook."""

class Replay:
    """The positions of a line of legal moves in UCI: one before each move, and one after the last."""

    def __init__(self, start: chess.Board, line: str) -> None: ...
    def positions(self) -> list[tuple[int, bool, int, bool, int]]:
        """The fields of `scoring.review.positions.Position`."""

    def sans(self) -> list[str]: ...
    def captures(self) -> list[bool]: ...
    def read(self, at: int, word: str) -> tuple[str, str] | None:
        """The legal move that a word names in one of the positions, in UCI and in SAN."""

class SearchPattern(Protocol):
    """A piece is coded as its type in python-chess, plus 8 for White."""

    @property
    def position(self) -> chess.Board | None: ...
    @property
    def piece_codes(self) -> Sequence[int] | None: ...
    @property
    def pawn_codes(self) -> Sequence[int] | None: ...
    @property
    def material_counts(self) -> Sequence[int] | None: ...

class SearchListing(Protocol):
    @property
    def limit(self) -> int: ...
    @property
    def latest(self) -> bool: ...
    @property
    def keeps_all(self) -> bool: ...

class Matches(TypedDict):
    """etl/native/src/search/matches.rs describes the fields."""

    searched: int
    cut_short: int
    results: list[int]
    listed: dict[int, list[tuple[int, int, int]]]
    all: list[tuple[int, int]]

class Search:
    """Each pass replays a game for patterns with the same parts, each given with the number to report it by."""

    def __init__(
        self,
        rules: Rules,
        result: str | None,
        eco: tuple[str, str] | None,
        passes: Sequence[Sequence[tuple[int, SearchPattern]]],
        last_ply: int | None,
    ) -> None: ...
    def matches(self, games: StoredGames, rows: Sequence[int], listing: SearchListing) -> Matches: ...

class RouteTally(TypedDict):
    """etl/native/src/search/plans.rs describes the fields."""

    results: list[int]
    lead: int
    breaks: int
    model: tuple[bool, int, int, int] | None

class Route(TypedDict):
    """One without squares stands for all of a side's games, and the role 7 for a king that castles."""

    pattern: int
    is_white: bool
    role: int
    squares: list[int]
    tally: RouteTally

class Routes:
    """Counts what is played in so many plies after a search's patterns. Threads may add to it at once."""

    def __init__(self, plies: int) -> None: ...
    def add(self, search: Search, games: StoredGames, rows: Sequence[int], first_row: int) -> None: ...
    def common(self, least_share: float) -> list[Route]: ...

class CloudReport(TypedDict):
    lines: int
    kept: int
    passed_over: int
    broken: int
    first_broken: tuple[int, str] | None

def read_cloud_evals(text: bytes, wanted: pa.RecordBatch | None) -> tuple[pa.RecordBatch, CloudReport]:
    """Whole lines of Lichess's eval file as rows of the evals table, less `source`. `wanted` has a sorted `key`."""

def within(games: AnyBatch, rules: Rules) -> pa.RecordBatch:
    """For each game, whether it is `kept` by the rules' filter, and its `moves` up to their last ply."""

def game_facts(games: AnyBatch, rules: Rules) -> pa.RecordBatch:
    """For each game, whether it is `kept` by the rules' filter, and its bins: `speed`, `rating` and `month`.

    With them comes what it adds to the counts of its positions: `white`, `draws`, `black`, `rated_games`,
    `white_rating_sum`, `black_rating_sum` and `expected_sum`.
    """

def visits(games: AnyBatch) -> pa.RecordBatch:
    """Each position that counts in each game: `key`, `uci`, and the game's `row` in the batch."""

class Played(TypedDict):
    fen: str
    moves: str
    key: int
    flaw: tuple[str, str] | None
    rest: str

def read_line(fen: str | None, text: str, rules: Rules) -> Played:
    """Plays one game's main line, from `fen` or else from where its tags say.

    Returns the start as FEN, the moves in UCI, the last key, the kind and text of any flaw, and the remaining text.
    """

def game_id(address: str) -> str | None:
    """The id in the address of a game on Lichess or Chess.com."""

def is_standard(variant: str) -> bool:
    """Says whether the value of a `Variant` tag names standard chess."""

def tidy_movetext(movetext: Buffer) -> str:
    """Returns movetext on one line, with one space between its tokens and every comment in braces."""

def decode_lines(data: Buffer) -> str:
    """Reads each line as UTF-8, or else as Windows-1252, as the parsers read tags and comments."""
