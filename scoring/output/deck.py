"""Writes Anki decks whose cards show a position and ask for a move."""

import hashlib
import io
import itertools
import json
import sqlite3
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from html import escape
from pathlib import Path
from tempfile import gettempdir
from typing import NamedTuple

import chess
import genanki

from etl.files.temporary import create_temporary_directory
from scoring.output.diagram import diagram
from scoring.output.note_times import change_times
from scoring.output.note_variants import assign_variants

TIMESTAMP = 1_700_000_000
"""All but the notes have this time, so that the same deck has the same bytes."""
MODEL = genanki.Model(
    1_607_392_417,
    "Tabiya position",
    fields=[{"name": name} for name in ("Line", "Question", "Move", "Answer", "Why", "Note")],
    templates=[
        {
            "name": "Our move",
            "qfmt": "{{Question}}<p>{{Line}}</p><small>{{Note}}</small>",
            "afmt": "{{Answer}}<p>{{Line}}</p><h2>{{Move}}</h2><p>{{Why}}</p><small>{{Note}}</small>",
        }
    ],
    css=".card { font: 18px sans-serif; text-align: center } img { width: min(90vw, 420px) }",
)


class Card(NamedTuple):
    board: chess.Board
    move: chess.Move
    caption: str
    why: str
    synthetic_label: str | None
    """A card that comes from synthetic games shows this sentence, and is kept apart from real ones."""


class _Note(genanki.Note):  # type: ignore[misc]
    """A note with a time of its own. genanki gives all notes of a package the same."""

    changed_at: int

    def write_to_db(self, cursor: sqlite3.Cursor, _: float, deck_id: int, ids: Iterator[int]) -> None:
        super().write_to_db(cursor, self.changed_at, deck_id, ids)


def anki_deck(title: str, about: str, kind: str, cards: Iterable[Card], file_name: str | None = None) -> bytes:
    """Gives an .apkg file. Anki knows a card by its kind and position, so a rebuilt deck keeps what was learnt.

    With `file_name`, a card is kept apart from one with another move in another deck.
    """
    name = title.replace("::", ":")
    deck = genanki.Deck(int(_digest(name)[:8], 16) | 1 << 30, f"Tabiya::{name}", escape(about))
    media: dict[str, str] = {}
    by_guid = {genanki.guid_for(kind, card.board.epd(), bool(card.synthetic_label)): card for card in cards}
    moves = {guid: card.move.uci() for guid, card in by_guid.items()}
    variants = assign_variants(_digest(title), _digest(file_name), moves) if file_name else {}
    notes = [
        _note(card, genanki.guid_for(guid, variants[guid]) if variants.get(guid) else guid, order, media)
        for order, (guid, card) in enumerate(by_guid.items())
    ]
    times = change_times({note.guid: _digest("\x1f".join(note.fields)) for note in notes})
    for note in notes:
        note.changed_at = times[note.guid]
        deck.add_note(note)
    return _pack_deck(deck, media)


def _note(card: Card, guid: str, order: int, media: dict[str, str]) -> _Note:
    board, is_synthetic = card.board, bool(card.synthetic_label)
    fields = [
        escape(card.caption),
        _image(diagram(board, board.turn), media),
        board.variation_san([card.move]),
        _image(diagram(board, board.turn, card.move), media),
        escape(card.why),
        card.synthetic_label or "",
    ]
    return _Note(MODEL, fields, guid=guid, tags=["synthetic"] if is_synthetic else [], due=order)


def _image(svg: str, media: dict[str, str]) -> str:
    """Adds the picture to the deck's media, and gives the HTML that shows it."""
    name = f"tabiya-{_digest(svg)}.svg"
    media[name] = svg
    return f'<img src="{name}">'


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


def _pack_deck(deck: genanki.Deck, media: dict[str, str]) -> bytes:
    """Build the package, without dates. genanki's own writer leaves the collection in `$TMPDIR`."""
    with create_temporary_directory(Path(gettempdir())) as directory:
        with closing(sqlite3.connect(path := directory / "collection.anki2")) as collection, collection:
            genanki.Package(deck).write_to_db(collection.cursor(), TIMESTAMP, itertools.count(1000 * TIMESTAMP))
        members: dict[str, bytes | str] = {path.name: path.read_bytes()}
    media_names = sorted(media)
    members["media"] = json.dumps(dict(enumerate(media_names)))
    members |= {str(index): media[name] for index, name in enumerate(media_names)}
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return package.getvalue()
