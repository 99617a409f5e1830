"""One player's rows of the games table, and the names that are like one which is not there.

The players table narrows each question to a few rows. A file of format 1 has none, so its names are scanned.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from heapq import nlargest
from itertools import pairwise, product
from typing import TYPE_CHECKING

import chess

from etl._native import NAME_BITS, name_keys
from etl.dataset.dataset import Dataset
from etl.model.manifest import GamesFile, Manifest
from etl.model.notice import Notice
from etl.model.schema import GAMES
from explorer_local.tables.names import (
    SUGGESTED_NAMES,
    Account,
    by_player,
    describe_ambiguities,
    find_missing_names,
    normalize_player,
    parse_names,
    split_site,
    words_of,
)

if TYPE_CHECKING:
    import pyarrow as pa

SUGGESTING_FILES = 24
"""Suggestions are drawn from this many files, spread over the dataset."""
CROWD = 50_000
"""No further file is read once so many names have a word that starts as the one asked for does."""
COMPARED_NAMES = 2000
LEAST_LIKENESS = 0.75


def rows_of(dataset: Dataset, file: GamesFile, names: Collection[str], color: chess.Color) -> list[int]:
    """Returns the places in a file of the games in which any of the names, however it is spelt, had that colour."""
    reader, column, player = dataset.reader(file), chess.COLOR_NAMES[color], parse_names(tuple(names))
    if not file.players:
        is_theirs = (is_among(batch, color, names).to_numpy(False) for batch in reader.batches([column, "site"]))
        return [
            GAMES.group_rows * at + row for at, flags in enumerate(is_theirs) for row in flags.nonzero()[0].tolist()
        ]
    keys = sorted({name_keys(spelling)[0] | color for spelling in player.sites})
    entries = dataset.reader(file.players).file.between([(key, key) for key in keys], ["row"])
    rows = sorted({row for (row,) in entries.tuples()})
    accounts = reader.file.rows_at(rows, [column, "site"]).tuples()
    own_accounts = {account for account in set(accounts) if player.matches(*account)}
    return [row for row, account in zip(rows, accounts, strict=True) if account in own_accounts]


def check_players(
    dataset: Dataset, manifest: Manifest, names: Collection[str], *, with_reviews: bool = False
) -> list[Notice]:
    """Report each of `names` that has no games or is ambiguous, and other spellings that may be the same player."""
    game_counts = Counter[Account]()
    for file, color in product(manifest.games if names else (), chess.COLORS):
        if rows := rows_of(dataset, file, names, color):
            game_counts.update(dataset.reader(file).file.rows_at(rows, [chess.COLOR_NAMES[color], "site"]).tuples())
    missing_names = find_missing_names(names, game_counts)
    if with_reviews and manifest.reviews and missing_names:
        from etl.dataset.reviews import review_heads  # It needs pyarrow, which is slow to import.

        heads = review_heads(dataset, ["white", "black", "site"]).to_pylist()
        reviewed = {(head[side], head["site"]) for head in heads for side in ("white", "black")}
        missing_names = find_missing_names(missing_names, reviewed)
    notices = [
        Notice(f"{name} has no games in this dataset.", did_you_mean(dataset, manifest, [name]))
        for name in missing_names
    ]
    surnames = {name.partition(",")[0] for name in parse_names(tuple(names)).sites if "," in name}
    if surnames and game_counts:
        own_spellings = {normalize_player(name) for name, _ in game_counts}
        for name, game_count in _count_similar_names(dataset, manifest, surnames).items():
            if normalize_player(name) not in own_spellings:
                game_counts[name, None] += game_count
    return notices + describe_ambiguities(names, game_counts)


def _count_similar_names(dataset: Dataset, manifest: Manifest, words: Collection[str]) -> Counter[str]:
    """Count the games of each name with a word that starts like one of `words`, in a sample of the files."""
    game_counts = Counter[str]()
    for file in manifest.games[:: len(manifest.games) // SUGGESTING_FILES + 1]:
        for name, count in _with_a_word_like(dataset, file, words):
            game_counts[name] += count
        if len(game_counts) >= CROWD:
            break
    return game_counts


def games_of(dataset: Dataset, manifest: Manifest, names: Collection[str], color: chess.Color) -> pa.Table:
    """Returns their rows of the games table, each with its number as `game`."""
    import pyarrow as pa

    found = [(file, rows) for file in manifest.games if (rows := rows_of(dataset, file, names, color))]
    batches = (dataset.games_in(file).read(rows, GAMES.names).arrow().cast(GAMES.schema) for file, rows in found)
    numbers = pa.array([file.first_row + row for file, rows in found for row in rows], pa.uint64())
    return pa.Table.from_batches(batches, GAMES.schema).append_column("game", numbers)


def did_you_mean(dataset: Dataset, manifest: Manifest, names: Collection[str]) -> str:
    """Returns a sentence with the names that are most like these, which is empty if none is."""
    asked = [words_of(split_site(name)[1]) for name in names]
    all_words = [word for words in asked for word in words]
    games = _count_similar_names(dataset, manifest, all_words)
    likeliest = _likeliest([name for name, _ in by_player(games)], all_words)
    likeness = {name: max(_likeness(words, words_of(name)) for words in asked) for name in likeliest}
    alike = sorted((name for name in likeness if likeness[name] >= LEAST_LIKENESS), key=lambda name: -likeness[name])
    return f"Did you mean {' or '.join(map(repr, alike[:SUGGESTED_NAMES]))}?" if alike else ""


def _with_a_word_like(dataset: Dataset, file: GamesFile, words: Collection[str]) -> Iterator[tuple[str, int]]:
    """Yields the names with a word that may start as one of these does, each with its games of one colour."""
    reader, starts = dataset.reader(file), sorted({name_keys(word)[0] & ~NAME_BITS for word in words})
    if not file.players:
        for column in (column for batch in reader.batches(["white", "black"]) for column in batch.columns):
            for name, count in zip(
                *(part.to_pylist() for part in column.drop_null().value_counts().flatten()), strict=True
            ):
                if any(key & ~NAME_BITS in starts for key in name_keys(name)):
                    yield name, count
        return
    entries = dataset.reader(file.players).file.between([(start, start | NAME_BITS) for start in starts]).tuples()
    games, one_row = Counter(key for key, _ in entries), dict(entries)
    for color in chess.COLORS:
        keys = {row: key for key, row in one_row.items() if key & 1 == color}
        spellings = reader.file.rows_at(sorted(keys), [chess.COLOR_NAMES[color]]).tuples()
        yield from ((name or "", games[keys[row]]) for row, (name,) in zip(sorted(keys), spellings, strict=True))


def _likeliest(names: list[str], words: Collection[str]) -> list[str]:
    """Keeps, in their order, the names with most of the words' pairs of letters. `_likeness` is too slow for all."""
    pairs = {a + b for word in words for a, b in pairwise(word)}
    kept = set(nlargest(COMPARED_NAMES, names, key=lambda name: sum(map(name.casefold().__contains__, pairs))))
    return [name for name in names if name in kept]


def _likeness(asked: list[str], known: list[str]) -> float:
    """Is 1 if each word that was asked for is in the name. A word counts almost as much if it starts the other."""

    def of_words(a: str, b: str) -> float:
        return max(SequenceMatcher(None, a, b).ratio(), 0.9 if a.startswith(b) or b.startswith(a) else 0.0)

    return sum(max((of_words(word, other) for other in known), default=0.0) for word in asked) / max(len(asked), 1)


def is_among(games: pa.RecordBatch | pa.Table, color: chess.Color, names: Collection[str]) -> pa.BooleanArray:
    """Says for each of `games` whether its player with `color` has a spelling of one of the names."""
    import pyarrow as pa
    import pyarrow.compute as pc

    player, players = parse_names(tuple(names)), games[chess.COLOR_NAMES[color]]
    # Normalizing changes only the case, spaces and points of printable ASCII, so Arrow can rule out nearly all names.
    letters = pc.ascii_lower(pc.replace_substring(pc.replace_substring(players, " ", ""), ".", ""))
    expected_letters = pa.array([spelling.replace(" ", "").replace(".", "") for spelling in player.sites], pa.string())
    is_candidate = pc.or_(pc.is_in(letters, expected_letters), pc.invert(pc.ascii_is_printable(players)))
    candidates = players.filter(is_candidate).unique().to_pylist()

    def is_player_on(site: str | None) -> pa.BooleanArray:
        return pc.is_in(players, pa.array([name for name in candidates if player.matches(name, site)], pa.string()))

    is_player = is_player_on(None)
    for site in set().union(*player.sites.values()) - {None}:
        is_player = pc.or_(is_player, pc.and_(is_player_on(site), pc.equal(games["site"], site).fill_null(False)))
    return is_player.combine_chunks() if isinstance(is_player, pa.ChunkedArray) else is_player
