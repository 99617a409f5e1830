"""A search's totals, its best or latest games, and a way to all of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from heapq import nlargest
from itertools import batched, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from etl._native import count_values
from etl.dataset.dataset import Dataset
from etl.model.errors import InputError
from etl.model.manifest import Manifest
from etl.model.notice import Notice, Remedy
from etl.model.progress import SILENT, Progress
from etl.model.words import count
from explorer_local.search.pattern import Pattern
from explorer_local.search.query import Query
from explorer_local.search.scan import Part, parts_of, scanned
from explorer_local.tables.counts import Results
from explorer_local.tables.games import COLUMNS, Game, by_file
from explorer_local.tables.players import check_players

if TYPE_CHECKING:
    import chess.pgn
    import pyarrow as pa

    from etl._native import Matches

MOST_LISTED = 100_000
LISTED_BATCH_GAMES = 20_000
ALL_ECO_CODES = ("A00", "E99")


class Listing(NamedTuple):
    limit: int
    latest: bool = False
    keeps_all: bool = False


@dataclass(frozen=True)
class Match(Game):
    number: int
    """Its row in the dataset's games."""
    ply: int
    """So many plies had been played when it first fitted."""
    plies: int
    event: str | None

    @property
    def title(self) -> str:
        """Names the players and the game, like `Anna (1900) – Ben (1850), 1-0, Club Open, 2024`."""
        event = None if self.id else self.event
        return ", ".join(filter(None, (self.players, self.result, event, self.date and self.date[:4])))

    def to_json(self) -> dict[str, Any]:
        names = "site", "id", "white", "black", "white_rating", "black_rating", "speed", "date", "event", "result"
        return {name: getattr(self, name) for name in (*names, "ply", "plies", "number", "url")}


def matches_at(dataset: Dataset, manifest: Manifest, plies: Mapping[int, int]) -> list[Match]:
    """Fetches games by their numbers, each with the ply at which it matched."""
    found = {}
    for file, places in by_file(manifest, plies):
        rows = dataset.games_in(file).read(places, [*COLUMNS, "plies", "event"]).tuples()
        for number, row in zip((file.first_row + place for place in places), rows, strict=True):
            found[number] = Match(
                **dict(zip((*COLUMNS, "plies", "event"), row, strict=True)), number=number, ply=plies[number]
            )
    return [found[number] for number in plies]


def match_at(dataset: Dataset, number: int) -> Match:
    return dataset.read(lambda manifest: matches_at(dataset, manifest, {number: 0}))[0]


@dataclass(frozen=True)
class Found(Results):
    """The totals are of all matches, however few are listed."""

    matches: list[Match]
    searched: int
    """Counts the games that pass the conditions on their tags."""
    cut_short: int
    """Counts those of them that are not stored to their end, so that a match may have been missed."""
    without_eco: int
    """In a search by ECO code, counts the games that meet the other conditions on tags, but have no code."""
    synthetic: bool
    caveats: list[Notice]
    query: Query = field(repr=False)
    _dataset: Dataset = field(repr=False)
    _manifest: Manifest = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        totals = {"games": self.games, "white": self.white, "draws": self.draws, "black": self.black}
        about = {
            "searched": self.searched,
            "cut_short": self.cut_short,
            "without_eco": self.without_eco,
            "filter": self.query.keep.description,
            "synthetic": self.synthetic,
        }
        return {**totals, "matches": [match.to_json() for match in self.matches], **about}

    def batches(self, *, listed_only: bool = False) -> Iterator["pa.RecordBatch"]:
        """Yields all matches in the order of the dataset, each with its `ply` and with all its `moves` in UCI."""
        from explorer_local.tables.whole_games import spelt

        return (spelt(games).append_column("ply", games["ply"]) for games in self.packed(listed_only=listed_only))

    def pgn_games(self, *, listed_only: bool = False) -> Iterator["chess.pgn.Game"]:
        from explorer_local.tables.whole_games import parsed, pgn_texts

        return (parsed(text) for games in self.packed(listed_only=listed_only) for text in pgn_texts(games).to_pylist())

    def packed(self, *, listed_only: bool, progress: Progress = SILENT) -> Iterator["pa.RecordBatch"]:
        """Yields the matches with their moves still packed. It searches again, so that they need not fit in memory."""
        import pyarrow as pa

        from explorer_local.tables.whole_games import stored_batches, stored_games

        dataset = self._dataset
        if listed_only:
            for matches in batched(self.matches, LISTED_BATCH_GAMES, strict=False):
                games = dataset.read(partial(stored_games, dataset, rows=[match.number for match in matches]))
                yield games.append_column("ply", pa.array([match.ply for match in matches], pa.uint16()))
            return
        # A commit may replace files meanwhile, but it keeps the games' numbers. Games that it adds are left out.
        next_row, row_count = 0, self._manifest.game_count

        def generate_batches(manifest: Manifest) -> Iterator[pa.RecordBatch]:
            nonlocal next_row
            for part, found in _scan(
                dataset, manifest, self.query, Listing(0, keeps_all=True), None, progress, "Writing games"
            ):
                plies = {row: ply for row, ply in found["all"] if next_row <= part.file.first_row + row < row_count}
                remaining_plies = iter(plies.values())
                for games in stored_batches(dataset, manifest, part.file, list(plies)):
                    next_row = games["game"][-1].as_py() + 1
                    yield games.append_column("ply", pa.array(list(islice(remaining_plies, len(games))), pa.uint16()))

        yield from dataset.stream(generate_batches)


class _Leaders:
    """Keeps the games that rank highest for each pattern."""

    def __init__(self, limit: int) -> None:
        self._limit, self._ranked = limit, defaultdict[int, list[tuple[int, int, int]]](list)

    def add(self, part: Part, found: "Matches") -> None:
        for pattern, listed in found["listed"].items():
            ranked = ((rank, part.file.first_row + row, ply) for rank, row, ply in listed)
            self._ranked[pattern] = nlargest(self._limit, [*self._ranked[pattern], *ranked])

    def plies(self, pattern: int) -> dict[int, int]:
        """Gives each game's number, the best first, with the ply at which it matched."""
        return {number: ply for _, number, ply in self._ranked[pattern]}


def best_of_each(
    dataset: Dataset, query: Query, limit: int, progress: Progress, manifest: Manifest
) -> list[list[Match]]:
    """Lists the highest rated games of a query's pattern, and of each of its others. It reads the games once."""
    leaders = _Leaders(limit)
    for part, found in _scan(dataset, manifest, query, Listing(limit), None, progress, "Searching games"):
        leaders.add(part, found)
    return [matches_at(dataset, manifest, leaders.plies(pattern)) for pattern in range(1 + len(query.others))]


def search(
    dataset: Dataset, query: Query, listing: Listing, workers: int | None, progress: Progress, manifest: Manifest
) -> Found:
    if not 0 <= listing.limit <= MOST_LISTED:
        raise InputError(f"A search lists from 0 to {MOST_LISTED:,} games. A file of its matches can have them all.")
    totals, leaders = [0] * 5, _Leaders(listing.limit)
    for part, found in _scan(dataset, manifest, query, listing, workers, progress, "Searching games"):
        figures = *found["results"], found["searched"], found["cut_short"]
        totals = [total + figure for total, figure in zip(totals, figures, strict=True)]
        leaders.add(part, found)
    white, draws, black, searched, cut_short = totals
    matches = matches_at(dataset, manifest, leaders.plies(0))
    caveats = list(cut_short_notice(manifest, cut_short) if query.pattern else ())
    caveats += (
        notice for names in (query.players, query.opponents) for notice in check_players(dataset, manifest, names)
    )
    if without_eco := _count_without_eco(dataset, manifest, query, workers):
        remedy = "" if all(file.whole for file in manifest.games) else Remedy.MAKE_GAMES_WHOLE
        caveats.append(Notice(f"{count(without_eco, 'game')} without an ECO tag could not be tested.", remedy))
    return Found(
        white,
        draws,
        black,
        matches,
        searched,
        cut_short,
        without_eco,
        manifest.synthetic,
        caveats,
        query,
        dataset,
        manifest,
    )


def _scan(
    dataset: Dataset,
    manifest: Manifest,
    query: Query,
    listing: Listing,
    workers: int | None,
    progress: Progress,
    stage: str,
) -> Iterator[tuple[Part, "Matches"]]:
    parts, compiled = parts_of(dataset, manifest, query), query.compiled()
    progress.stage(stage, sum(len(part.rows) for part in parts))
    return scanned(
        lambda part: compiled.matches(dataset.games_in(part.file), part.rows, listing), parts, workers, progress
    )


def cut_short_notice(manifest: Manifest, games: int) -> Iterator[Notice]:
    if games:
        text = f"{count(games, 'game')} of those searched {'is' if games == 1 else 'are'} not stored to the end."
        yield Notice(text, "" if all(file.whole for file in manifest.games) else Remedy.MAKE_GAMES_WHOLE)


def _count_without_eco(dataset: Dataset, manifest: Manifest, query: Query, workers: int | None) -> int:
    if not query.eco:
        return 0
    unrestricted, with_any_code = (
        replace(query, pattern=Pattern(), eco=eco).compiled() for eco in (None, ALL_ECO_CODES)
    )

    def count_in_part(part: Part) -> int:
        games = dataset.games_in(part.file)
        if part.file.whole and count_values(games.read(part.rows, ["eco"]), "eco") == len(part.rows):
            return 0
        total, with_code = (
            each.matches(games, part.rows, Listing(0))["searched"] for each in (unrestricted, with_any_code)
        )
        return total - with_code

    return sum(
        game_count for _, game_count in scanned(count_in_part, parts_of(dataset, manifest, query), workers, SILENT)
    )
