"""An opponent's games with one colour, and the positions that they came to."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import chess
import pyarrow as pa

from etl._native import game_facts, keys_along, whole_moves
from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.manifest import Manifest
from etl.model.notice import Remedy
from etl.model.position_key import position_key
from etl.model.progress import Progress
from etl.model.rules import Rules
from etl.model.words import count
from explorer_local import Explorer, Game
from explorer_local.search.query import Query
from explorer_local.search.scan import parts_of
from explorer_local.tables.games import COLUMNS, WHITE_POINTS
from explorer_local.tables.players import is_among
from explorer_local.tables.pre_game import with_pre_game_ratings
from explorer_local.tables.whole_games import pgn_texts, stored_batches
from scoring.repertoire.builders.players import read_player_games

MOST_GAMES = 5000
"""Only so many of their latest games with each colour are looked at."""
OPENING_PLIES = 30


@dataclass(frozen=True, eq=False)
class Played:
    """One of their games."""

    game: Game
    number: int | None
    """Its number in the dataset, if it is from there."""
    points: float
    """What they scored."""
    moves: list[chess.Move]
    """Its opening."""
    row: pa.RecordBatch

    @property
    def pgn(self) -> str:
        return str(pgn_texts(self.row)[0])

    def board(self, ply: int) -> chess.Board:
        board = chess.Board()
        for move in self.moves[:ply]:
            board.push(move)
        return board


class Visit(NamedTuple):
    played: Played
    ply: int

    @property
    def move(self) -> chess.Move:
        return self.played.moves[self.ply]


class Record:
    """Holds their games with one colour, the oldest first. A game counts once in a position, as in the dataset."""

    def __init__(self, color: chess.Color, table: pa.Table) -> None:
        self.color, self.games = color, list(_played(color, table))
        self.visits: dict[int, list[Visit]] = defaultdict(list)
        for played in self.games:
            for key, ply in {key: ply for ply, key in enumerate(keys_along(chess.Board(), played.moves))}.items():
                self.visits[key].append(Visit(played, ply))

    def at(self, board: chess.Board) -> list[Visit]:
        return self.visits.get(position_key(board), [])

    def is_their_turn(self, visit: Visit) -> bool:
        return (visit.ply % 2 == 0) == self.color


def usual_way(visits: Sequence[Visit]) -> chess.Board:
    """The position of some visits, by the order of moves that most of them took."""
    ways = Counter(tuple(visit.played.moves[: visit.ply]) for visit in reversed(visits))
    board = chess.Board()
    for move in ways.most_common(1)[0][0]:
        board.push(move)
    return board


def by_move(visits: Sequence[Visit]) -> list[tuple[chess.Move, list[Played]]]:
    """Each move with its games. The most played comes first, and of equals the latest."""
    games: dict[chess.Move, list[Played]] = defaultdict(list)
    for visit in reversed(visits):
        games[visit.move].insert(0, visit.played)
    return sorted(games.items(), key=lambda pair: -len(pair[1]))


def records_of(
    explorer: Explorer, names: tuple[str, ...], pgn: Path | None, keep: Filter, progress: Progress
) -> dict[chess.Color, Record]:
    """Takes the games that pass the filter and start as usual, from a file or else from the dataset."""
    who = " or ".join(names)
    if pgn:
        own_games = read_player_games(pgn, names, OPENING_PLIES, progress)
        batches = [own_games.append_column("game", pa.nulls(len(own_games), pa.uint64()))]
    elif not (batches := explorer.dataset.read(lambda manifest: _in_dataset(explorer, manifest, names))):
        raise InputError(
            f"{who} has no games in the dataset.", explorer.did_you_mean(names), Remedy.GIVE_OPPONENT_GAMES
        )
    else:
        for notice in explorer.check_players(names):
            progress.warn(notice)
    passing = [games.filter(game_facts(games, Rules.for_filter(keep))["kept"]) for games in batches]
    if keep != ALL_GAMES and not any(map(len, passing)):
        raise InputError(f"None of the {count(sum(map(len, batches)), 'game')} of {who} passes", keep, ".")
    table = pa.Table.from_batches(passing)
    if set_up_count := len(table) - table["fen"].null_count:
        if set_up_count == len(table):
            raise InputError(f"Every game of {who} starts from a set-up position, and a dossier needs the usual start.")
        progress.warn(f"Left out {count(set_up_count, 'game')} from a set-up position.")
    table = table.filter(table["fen"].is_null()).sort_by([(name, "ascending", "at_start") for name in ("date", "time")])
    table = with_pre_game_ratings(table)
    return {color: Record(color, table.filter(is_among(table, color, names))) for color in chess.COLORS}


def _in_dataset(explorer: Explorer, manifest: Manifest, names: tuple[str, ...]) -> list[pa.RecordBatch]:
    parts = parts_of(explorer.dataset, manifest, Query(players=names))
    batches = [games for part in parts for games in stored_batches(explorer.dataset, manifest, *part)]
    return [games.cast(pa.schema(field.with_nullable(True) for field in batches[0].schema)) for games in batches]


def _played(color: chess.Color, table: pa.Table) -> Iterator[Played]:
    for games in table.slice(max(0, len(table) - MOST_GAMES)).combine_chunks().to_batches():
        lines, numbers = whole_moves(games)["moves"].to_pylist(), games["game"].to_pylist()
        for at, fields in enumerate(games.select(COLUMNS).to_pylist()):
            white_points, moves = WHITE_POINTS[fields["result"]], lines[at].split()[:OPENING_PLIES]
            points = white_points if color == chess.WHITE else 1 - white_points
            yield Played(Game(**fields), numbers[at], points, list(map(chess.Move.from_uci, moves)), games.slice(at, 1))
