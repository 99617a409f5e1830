"""Reviewed games beside the library's repertoires. Nothing of this is stored in the dataset, which may be shared."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import chess
import msgspec

from etl.model.any_path import path_exists
from etl.model.errors import InputError
from etl.model.notice import Remedy
from etl.model.position_key import position_key
from etl.model.progress import Progress
from explorer_local.notation.position import sans_of
from scoring.library import records
from scoring.library.memory import Memory
from scoring.library.owner import get_owner, is_other_player, set_owner
from scoring.library.saved import Saved
from scoring.library.store import Library
from scoring.review.departure import Prepared
from scoring.review.players import side_of
from scoring.review.record import SIDES, Departure, Review
from scoring.review.run import Reviewed


class Compared(NamedTuple):
    review: Review
    side: str
    left: Departure
    departures: Sequence[Departure] = ()
    """Every departure, since a game may return to the repertoire and leave it again."""


class Leaving(NamedTuple):
    """A move by which some games left a repertoire."""

    board: chess.Board
    played: str
    expected: str | None
    games: int

    def to_json(self) -> dict[str, object]:
        return {"moves": sans_of(self.board), "played": self.played, "expected": self.expected, "games": self.games}


class Lesson(NamedTuple):
    """What some games show of one repertoire. The moves that happened most come first."""

    name: str
    games: int
    forgotten: list[Leaving]
    lacking: list[Leaving]
    made_due: int
    """The cards that these games have made due, which an earlier review of them had not."""

    def to_json(self) -> dict[str, object]:
        moves = {name: [each.to_json() for each in getattr(self, name)] for name in ("forgotten", "lacking")}
        return self._asdict() | moves


def repertoires_in(library: Library, names: Collection[str]) -> list[Saved]:
    """Return the library's repertoires, or none if it belongs to another player than `names`."""
    if is_other_player(get_owner(library), names):
        return []
    return list(map(library.read, sorted(library.names(homework=False))))


def files_and_kept(
    library: Library, given: Mapping[str, Path], names: Collection[str], progress: Progress
) -> tuple[dict[str, Path], list[Saved]]:
    """Tells the files among each colour's repertoire from the library's names.

    For a colour that has none, the library's owner gets all the library's.
    """
    files = {side: path for side, path in given.items() if path_exists(path) or str(path) not in library}
    kept = [s for s in repertoires_in(library, names) if chess.COLOR_NAMES[s.side] not in given] if names else []
    if names and is_other_player(owner := get_owner(library), names):
        progress.warn(f"The library belongs to {' / '.join(owner)}, so these games do not change it.", Remedy.SET_OWNER)
    for side in given.keys() - files.keys():
        if chess.COLOR_NAMES[(saved := library.read(str(given[side]))).side] != side:
            raise InputError(f"{saved.name} is a repertoire for {chess.COLOR_NAMES[saved.side].title()}.")
        kept.append(saved)
    return files, kept


def compared(
    repertoires: Sequence[Saved], games: Iterable[tuple[Review, str]], keys_of_games: Iterable[Sequence[int]]
) -> dict[Saved, list[Compared]]:
    """A game belongs to the repertoire of its colour in which it has most positions, or to all that tie."""
    prepared = {saved: Prepared(saved.graph) for saved in repertoires}
    found: dict[Saved, list[Compared]] = {saved: [] for saved in repertoires}
    for (review, side), keys in zip(games, keys_of_games, strict=True):
        own = (saved for saved in repertoires if chess.COLOR_NAMES[saved.side] == side)
        shared = {saved: len(saved.graph.nodes.keys() & keys) for saved in own}
        for saved in (saved for saved, positions in shared.items() if positions == max(shared.values()) > 0):
            last = [position_key(review.board(len(keys) + 1))] if keys[-1] in saved.graph.nodes else []
            if left := prepared[saved].departure(all_keys := [*keys, *last]):
                found[saved].append(Compared(review, side, left, prepared[saved].list_departures(all_keys)))
    return {saved: games for saved, games in found.items() if games}


def learn_from(
    library: Library, done: Reviewed, names: Sequence[str], repertoires: Sequence[Saved], progress: Progress
) -> tuple[Reviewed, list[Lesson]]:
    """Makes forgotten moves due, and notes the replies that were lacking. The reviews come back with their departures.

    Without `names`, both sides of each game are compared. Only the owner's games change the library, and the first
    player whose games are compared becomes its owner.
    """
    if not repertoires:
        return done, []
    reviews = (review for _, review in done.games)
    games = [(review, side) for review in reviews for side in SIDES if side_of(review, names) in (side, None)]
    found = compared(repertoires, games, ([move.key for move in review.moves] for review, _ in games))
    fields: dict[str, dict[str, Departure]] = defaultdict(dict)
    for review, side, left, _ in (each for games in found.values() for each in games):
        fields[review.game].setdefault(f"{side}_repertoire", left)
    shown = [(game, msgspec.structs.replace(review, **fields[review.game])) for game, review in done.games]
    owner = _update_owner(library, names, progress) if found else []
    return replace(done, games=shown), [_lesson(library, saved, games, owner) for saved, games in found.items()]


def _update_owner(library: Library, names: Sequence[str], progress: Progress) -> list[str]:
    """Return the owner's names, after adding `names` if there is no owner yet or one of them is the owner."""
    owner = get_owner(library)
    if is_other_player(owner, names):
        return owner
    if added_names := [name for name in names if not owner or is_other_player(owner, [name])]:
        set_owner(library, owner := [*owner, *added_names])
        progress.warn(
            f"The library now belongs to {' / '.join(owner)}, whose games alone make cards due.", Remedy.SET_OWNER
        )
    return owner


def _lesson(library: Library, saved: Saved, games: Sequence[Compared], owner: Sequence[str]) -> Lesson:
    departures, own_departures = {}, {}
    for review, side, _, game_departures in games:
        for ordinal, left in enumerate(game_departures):
            assert left.ply
            key = f"{review.game}#{ordinal}" if ordinal else review.game
            departures[key] = _record(saved, review, left.ply)
            if not owner or side_of(review, owner) == side:
                own_departures[key] = departures[key]
    due = Memory(library, saved.name).note_departures(own_departures, datetime.now(UTC)) if own_departures else ()
    leavings = [_leaving(left, times) for left, times in records.most_common(departures.values())]
    forgotten, lacking = [each for each in leavings if each.expected], [each for each in leavings if not each.expected]
    return Lesson(saved.name, len(games), forgotten, lacking, len(due))


def _record(saved: Saved, review: Review, ply: int) -> records.Departure:
    move = review.moves[ply - 1]
    ours = saved.chosen(move.key) if saved.positions[move.key].is_ours else None
    return records.Departure(move.key, records.Place.of(review.board(ply)), move.uci, ours.uci if ours else None)


def _leaving(left: records.Departure, games: int) -> Leaving:
    board = left.place.board()
    expected = board.san(chess.Move.from_uci(left.expected)) if left.expected else None
    return Leaving(board, board.san(chess.Move.from_uci(left.played)), expected, games)
