"""What a player wrote about a move, told apart from what Tabiya wrote.

Tabiya starts each of its comments with a command like `[%origin games,3fa2]`, whose last part is a checksum of its own
words. Words that follow those are the player's. If the checksum fits nothing, the player has edited them all.
"""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from explorer_local.notation.writing import COMMAND

ORIGIN = re.compile(r"\[%origin\s+(?P<origin>games|engine|own)(?:,(?P<checksum>[0-9a-f]{4}))?\s*\]")
DRAWING = re.compile(r"\[%c[as]l [A-Za-z1-8, ]+\]")
MAX_REMARK_WORDS = 500


@dataclass(frozen=True)
class Note:
    comments: tuple[str, ...] = ()
    drawings: tuple[str, ...] = ()
    """The commands for arrows and coloured squares."""
    nags: tuple[int, ...] = ()

    @classmethod
    def of(cls, comment: str, nags: Iterable[int] = ()) -> Self:
        """The player's part of a comment."""
        _, words = authors(comment)
        return cls((words,) if words else (), tuple(DRAWING.findall(comment)), tuple(nags))

    @property
    def text(self) -> str:
        return " ".join(self.comments)

    def __bool__(self) -> bool:
        return bool(self.comments or self.drawings or self.nags)

    def __or__(self, other: Note) -> Note:
        """Both notes. Chapters that share a move often repeat its comment, which then stands once."""
        return Note.from_notes([self, other])

    @classmethod
    def from_notes(cls, notes: Sequence[Note]) -> Self:
        """Unite any number of notes in linear time."""
        return cls(
            tuple(dict.fromkeys(comment for note in notes for comment in note.comments)),
            tuple(dict.fromkeys(drawing for note in notes for drawing in note.drawings)),
            tuple(dict.fromkeys(nag for note in notes for nag in note.nags)),
        )


def origin_command(origin: str, remark: str) -> str:
    """The command that stands beside Tabiya's own words."""
    return f"[%origin {origin},{_checksum(remark.split())}]" if remark else f"[%origin {origin}]"


def _checksum(words: list[str]) -> str:
    return f"{zlib.crc32(' '.join(words).encode(errors='replace')) & 0xFFFF:04x}"


def authors(comment: str) -> tuple[str, str]:
    """Splits a comment's words into Tabiya's and the player's."""
    words, split = COMMAND.sub(" ", comment).split(), 0
    if (mark := ORIGIN.search(comment)) and mark["checksum"]:
        sentence_ends = (at for at, word in enumerate(words[:MAX_REMARK_WORDS], 1) if word.endswith("."))
        split = next((end for end in sentence_ends if _checksum(words[:end]) == mark["checksum"]), 0)
    return " ".join(words[:split]), " ".join(words[split:])
