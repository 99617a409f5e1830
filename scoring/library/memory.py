"""What the player remembers: a card for each move, scheduled by FSRS, and the games that left a repertoire.

A card goes by its position and its move. So it outlasts a rebuild, and comes back with a move that is restored.
"""

import sqlite3
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta

import fsrs
import msgspec
from msgspec.structs import replace

from explorer_local.tables.names import folded
from scoring.library.database import encoded
from scoring.library.records import Card, Departure
from scoring.library.store import Library

DAILY = 10
"""New cards a day, unless the player says otherwise."""
SCHEDULER = fsrs.Scheduler(learning_steps=[timedelta()], relearning_steps=[timedelta()], enable_fuzzing=False)
"""A missed card is due at once, and stays so until it is answered."""

CardId = tuple[int, str]
"""A position's key, and our move there in UCI."""

_card = msgspec.json.Decoder(Card).decode


def get_local_day(moment: datetime) -> date:
    return moment.astimezone().date()


def get_day_start(day: date) -> datetime:
    """Return the start of a local day, in UTC."""
    return datetime.combine(day, time()).astimezone(UTC)


def is_due(card: Card, now: datetime) -> bool:
    """A card is due from the start of its local day. So is one that a wrong clock has dated in the future."""
    today = get_local_day(now)
    is_from_future = card.last_review is not None and get_local_day(card.last_review) > today
    return card.is_missed or is_from_future or get_local_day(card.due) <= today


def answered(card: Card | None, now: datetime, *, is_right: bool) -> Card:
    """A right answer counts only for a card that is new or due, and a miss always does."""
    card = card or Card(due=now, started=now)
    if is_right and not is_due(card, now):
        return card
    # FSRS floors the elapsed time to whole days, so it is given local days as midnights in UTC.
    today = get_local_day(now)
    last_day = card.last_review and min(get_local_day(card.last_review), today)
    midnight = datetime.combine(today, time(), UTC)
    last_midnight = datetime.combine(last_day, time(), UTC) if last_day else None
    known = fsrs.Card(0, fsrs.State(card.state), card.step, card.stability, card.difficulty, midnight, last_midnight)
    new, _ = SCHEDULER.review_card(known, fsrs.Rating.Good if is_right else fsrs.Rating.Again, midnight)
    due = max(get_day_start(new.due.date()), now)
    return Card(due, new.state.value, new.step, new.stability, new.difficulty, now, card.started, not is_right)


class Memory:
    def __init__(self, library: Library, name: str) -> None:
        self._library, self._entry = library, folded(name)

    def cards(self) -> dict[CardId, Card]:
        with self._library.reading() as database:
            rows = database.execute("SELECT key, uci, record FROM cards WHERE entry = ?", (self._entry,))
            return {(int(key), uci): _card(record) for key, uci, record in rows}

    def answer(self, card: CardId, now: datetime, *, is_right: bool) -> None:
        with self._library.writing() as database:
            self._put(database, card, answered(self._get(database, card), now, is_right=is_right))

    def daily(self) -> int:
        with self._library.reading() as database:
            query = "SELECT coalesce(daily, ?) FROM entries WHERE id = ?"
            return int(database.execute(query, (DAILY, self._entry)).fetchone()[0])

    def set_daily(self, cards: int) -> None:
        with self._library.writing() as database:
            database.execute("UPDATE entries SET daily = ? WHERE id = ?", (cards, self._entry))

    def departures(self) -> list[Departure]:
        with self._library.reading() as database:
            rows = database.execute("SELECT record FROM departures WHERE entry = ?", (self._entry,))
            return [msgspec.json.decode(record, type=Departure) for (record,) in rows]

    def note_departures(self, by_game: Mapping[str, Departure], now: datetime) -> set[CardId]:
        """Makes the forgotten moves due, and returns those. A game does that once, however often it is reviewed."""
        with self._library.writing() as database:
            seen = {game for (game,) in database.execute("SELECT game FROM departures WHERE entry = ?", (self._entry,))}
            forgotten = {
                (left.key, left.expected) for game, left in by_game.items() if left.expected and game not in seen
            }
            for card in forgotten:
                self._put(database, card, replace(self._get(database, card) or Card(now), due=now, is_missed=True))
            rows = ((self._entry, game, encoded(left)) for game, left in by_game.items())
            database.executemany("INSERT OR REPLACE INTO departures VALUES (?, ?, ?)", rows)
        return forgotten

    def _get(self, database: sqlite3.Connection, card: CardId) -> Card | None:
        query = "SELECT record FROM cards WHERE entry = ? AND key = ? AND uci = ?"
        return next((_card(record) for (record,) in database.execute(query, (self._entry, *map(str, card)))), None)

    def _put(self, database: sqlite3.Connection, card: CardId, state: Card) -> None:
        database.execute(
            "INSERT OR REPLACE INTO cards VALUES (?, ?, ?, ?)", (self._entry, *map(str, card), encoded(state))
        )
