"""One person's games, from the dataset or from a PGN that is never added to it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import chess
import pyarrow as pa
import pyarrow.compute as pc

from etl.indexing.duplicates import drop_duplicates
from etl.model.bins import RATING_BINS, rating_bin
from etl.model.errors import InputError
from etl.model.filter import Filter
from etl.model.notice import Remedy
from etl.model.progress import Progress
from etl.model.rules import Rules
from etl.model.words import count
from etl.sources.games import GameBatches
from etl.sources.inputs import discover
from explorer_local import Explorer
from explorer_local.player.tree import PlayerTree
from explorer_local.tables.names import Account, count_by_name, describe_ambiguities, find_missing_names, suggestion
from explorer_local.tables.players import is_among
from scoring.repertoire.repertoire import Player

MOST_NAMES = 100_000
PEER_GAMES = 100


def tree_of(explorer: Explorer, player: Player, color: chess.Color, remedy: Remedy, progress: Progress) -> PlayerTree:
    """The remedy is for a player whom the dataset lacks."""
    names, pgn = player.names, Path(player.pgn) if player.pgn else None
    who, column = " or ".join(names), chess.COLOR_NAMES[color]
    if not pgn:
        if not len(tree := explorer.player_tree(names, color)):
            alike = "" if explorer.player_tree(names, not color) else explorer.did_you_mean(names)
            raise InputError(f"{who} has no games as {column.title()} in the dataset.", alike, remedy)
        for notice in explorer.check_players(names):
            progress.warn(notice)
        return tree
    games = read_player_games(pgn, names, explorer.dataset.manifest.settings.max_ply, progress)
    if not len(own_games := games.filter(is_among(games, color, names))):
        raise InputError(
            f"{who} has no games as {column.title()} in {pgn.name}, but {len(games):,} with the other colour."
        )
    return PlayerTree(pa.Table.from_batches([own_games]))


def peers(explorer: Explorer, tree: PlayerTree, color: chess.Color, start: chess.Board, keep: Filter) -> Filter:
    """The filter with the player's rating bin and those beside it, unless it has its own or they have few games."""
    if keep.ratings or not (rating := tree.latest_rating(color)):
        return keep
    at = RATING_BINS.index(rating_bin(rating))
    narrowed = replace(keep, ratings=RATING_BINS[max(at - 1, 0) : at + 2])
    return (
        narrowed if PEER_GAMES <= explorer.lookup(start, narrowed).games < explorer.lookup(start, keep).games else keep
    )


def read_player_games(pgn: Path, names: tuple[str, ...], max_ply: int, progress: Progress) -> pa.RecordBatch:
    """Return the distinct games of `names` in `pgn`, with either colour. Raise `InputError` if there are none."""
    batches, game_counts = [], Counter[Account]()
    for games in _read_batches(pgn, max_ply, progress):
        own_games = games.filter(pc.or_(*(is_among(games, color, names) for color in chess.COLORS)))
        batches.append(own_games)
        counted_games = games if len(game_counts) < MOST_NAMES else own_games
        for column in chess.COLOR_NAMES:
            accounts = zip(counted_games[column].to_pylist(), counted_games["site"].to_pylist(), strict=True)
            game_counts.update(account for account in accounts if account[0])
    if not any(map(len, batches)):
        raise InputError(f"{' or '.join(names)} has no games in {pgn.name}. {suggestion(count_by_name(game_counts))}")
    for name in find_missing_names(names, game_counts):
        progress.warn(f"{name} has no games in {pgn.name}.")
    for notice in describe_ambiguities(names, game_counts):
        progress.warn(notice)
    distinct_games = drop_duplicates(pa.concat_batches(batches))
    if duplicate_count := sum(map(len, batches)) - len(distinct_games):
        progress.warn(f"Left out {count(duplicate_count, 'duplicate game')} in {pgn.name}.")
    return distinct_games


def _read_batches(pgn: Path, max_ply: int, progress: Progress) -> Iterator[pa.RecordBatch]:
    for source in discover([pgn], progress):
        games = GameBatches(source.name, Rules.of(max_ply))
        yield from (batch.arrow() for batch in games.read(source.text()))
        if skipped := games.parser.report()["skipped"]:
            reasons = ", ".join(f"{times} {reason.replace('_', ' ')}" for reason, (times, _) in skipped.items())
            progress.warn(f"Skipped in {source.name}: {reasons}.")
