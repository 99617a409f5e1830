"""The games in users' files, each either understood or skipped with its number and the reason."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import chess
import msgspec

from etl._native import MAX_TREE_NODES, GameSelector, name_keys
from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.progress import Progress
from etl.model.rules import ClockUnit, Rules
from etl.model.words import count
from etl.sources.decompress import naming_source
from etl.sources.doubts import warn_of_doubts
from etl.sources.input import Input, no_games
from explorer_local.notation.pgn import Game, read_selected_games
from explorer_local.tables.names import Account, parse_names
from scoring.review.players import check_names
from scoring.review.positions import Positions
from scoring.review.record import Head

if TYPE_CHECKING:
    from etl._native import SelectedGame

MAX_TEXT_BYTES, MAX_GAMES, MAX_MOVES = 128 << 20, 20_000, 5_000_000
"""One run may select this much, variations included, since its games and reviews are held in memory."""
MAX_QUOTED = 40


@dataclass(frozen=True)
class Played:
    number: int
    """Its place in its file, from 1, or its number in the dataset."""
    head: Head
    pgn: Game

    @property
    def moves(self) -> list[chess.Move]:
        return self.pgn.main_line.moves

    @property
    def positions(self) -> Positions:
        return Positions(self.fen, self.pgn.main_line.ucis)

    @property
    def is_known_by_id(self) -> bool:
        return _has_own_id(self.pgn)

    @property
    def is_stored_in_part(self) -> bool:
        """A dataset says so, in a tag of its own, of a game that it does not have to the end."""
        return any(word.startswith("cut=") for word in (self.pgn.tag("tabiya") or "").split())

    @property
    def fen(self) -> str | None:
        return self.pgn.fen

    @property
    def start(self) -> chess.Board:
        return chess.Board(self.fen or chess.STARTING_FEN)


@dataclass(frozen=True)
class Skipped:
    file: str
    number: int
    reason: str


@dataclass
class _Totals:
    """What the sources have given so far."""

    game_count: int = 0
    node_count: int = 0
    byte_count: int = 0
    filtered_count: int = 0
    account_counts: Counter[Account] = field(default_factory=Counter)

    def add_games(self, games: Sequence[SelectedGame], source_name: str) -> None:
        self.game_count += len(games)
        self.node_count += sum(game["node_count"] for game in games if game["node_count"] <= MAX_TREE_NODES)
        self.byte_count += sum(len(game["text"]) for game in games)
        for total, limit, description in (
            (self.game_count, MAX_GAMES, f"{MAX_GAMES:,} games"),
            (self.node_count, MAX_MOVES, f"{MAX_MOVES:,} moves"),
            (self.byte_count, MAX_TEXT_BYTES, f"{MAX_TEXT_BYTES >> 20} MB"),
        ):
            if total > limit:
                raise InputError(f"With {source_name}, the PGN is past the limit of {description} for one review.")


def read_games(
    sources: Iterable[Input],
    progress: Progress,
    clock_unit: ClockUnit | None = None,
    names: Collection[str] = (),
    keep: Filter = ALL_GAMES,
) -> Iterator[Played | Skipped]:
    """Yield the games that pass `keep` and may be those of `names`. The limits are checked before any is parsed."""
    rules, totals = Rules.of(0, keep, clock_unit), _Totals()
    keys = [name_keys(spelling)[0] for spelling in parse_names(tuple(names)).sites] if names else None
    selections = [(source, _select_games(source, GameSelector(rules, keys), totals, progress)) for source in sources]
    for notice in check_names(totals.account_counts, names, "this PGN"):
        progress.warn(notice)
    if not totals.game_count:
        raise InputError(f"None of the {count(totals.filtered_count, 'game')} passes", keep, ".")
    for source, games in selections:
        trees = read_selected_games(games, source.name, clock_unit)
        yield from sorted_out(zip((game["number"] for game in games), trees, strict=True), source.name, progress)


def _select_games(source: Input, selector: GameSelector, totals: _Totals, progress: Progress) -> list[SelectedGame]:
    games: list[SelectedGame] = []

    def take_games() -> None:
        totals.add_games(new_games := selector.take_games(), source.name)
        games.extend(new_games)

    is_cut_off = False
    with naming_source(source.name):
        try:
            for block in source.text():
                selector.feed(block)
                take_games()
        except EOFError:
            is_cut_off = True
        selector.finish(is_cut_off)
    take_games()
    game_count, filtered_count, account_counts = selector.get_counts()
    if not game_count:
        raise no_games(source.name, is_cut_off=is_cut_off)
    if is_cut_off:
        progress.warn(f"{source.name} is cut off. The games before the cut are reviewed.")
    totals.filtered_count += filtered_count
    totals.account_counts.update(dict(account_counts))
    return games


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:16]


def sorted_out(numbered_games: Iterable[tuple[int, Game]], file: str, progress: Progress) -> Iterator[Played | Skipped]:
    repeats, doubts, examples = Counter[str](), Counter[str](), dict[str, str]()
    for number, game in numbered_games:
        if game.is_cut_off:
            yield Skipped(file, number, "It is cut off.")
        elif game.flaw:
            yield Skipped(file, number, game.flaw.sentence(with_moves=False))
        else:
            for kind, value in game.doubts.items():
                doubts[kind] += 1
                examples.setdefault(kind, f"{value[:MAX_QUOTED]} in game {number}")
            head = msgspec.convert(game.row | {"game": _identity(game, repeats)}, Head)
            yield Played(number, head, game)
    warn_of_doubts(file, doubts, examples, progress)


def _has_own_id(game: Game) -> bool:
    return bool(game.row["id"]) and game.row["site"] != "broadcast"


def _identity(game: Game, repeats: Counter[str]) -> str:
    """Names a game by its id, or else by its content and by how many equal games its file has before it.

    Stored reviews have these names, so they must never change. That is why a broadcast's game goes by its content.
    """
    row = game.row
    if _has_own_id(game):
        return f"{row['site']}-{row['id'].replace('/', '-')}"
    content = digest(
        row["white"], row["black"], row["date"], row["time"], game.tag("round"), game.fen, row["moves"].split()
    )
    repeats[content] += 1
    return digest(content, repeats[content] - 1)
