"""Which games a search is for."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import chess

from etl._native import Search
from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.notice import Remedy
from etl.model.rules import Rules
from explorer_local.search.pattern import Pattern

RESULTS = {
    "1-0": ("1-0", "white"),
    "0-1": ("0-1", "black"),
    "1/2-1/2": ("1/2-1/2", "1/2", "½-½", "½", "0.5-0.5", "=", "draw"),
}
ECO = re.compile(r"([A-E])(\d{0,2})(?:-([A-E]?)(\d{0,2}))?")


@dataclass(frozen=True)
class Query:
    pattern: Pattern = field(default_factory=Pattern)
    either_color: bool = False
    players: tuple[str, ...] = ()
    opponents: tuple[str, ...] = ()
    color: chess.Color | None = None
    """That of the player, and so not that of the opponent."""
    result: str | None = None
    eco: tuple[str, str] | None = None
    keep: Filter = ALL_GAMES
    others: tuple[Pattern, ...] = ()
    """These are looked for too, and their games are listed apart, under the numbers from 1 on."""

    def __post_init__(self) -> None:
        if self.color is not None and not (self.players or self.opponents):
            raise InputError("A colour says which side a player had, so it needs a name.", Remedy.NAME_PLAYER)

    def compiled(self) -> Search:
        patterns = list(enumerate((self.pattern, *self.others)))
        patterns += [(number, pattern.mirrored()) for number, pattern in patterns if self.either_color]
        passes = [[(number, pattern)] for number, pattern in patterns if pattern]
        return Search(Rules.for_filter(self.keep), self.result, self.eco, passes, None)


def names_of(player: str | Collection[str]) -> tuple[str, ...]:
    return (player,) if isinstance(player, str) else tuple(player)


def parse_optional_names(parameter: str, player: str | Collection[str] | None) -> tuple[str, ...]:
    """Return no names for `None`. An empty collection is an error, since it would silently select everybody."""
    if player is not None and not names_of(player):
        raise InputError(f"{parameter} has no names. Give at least one, or None for all players.")
    return () if player is None else names_of(player)


def result_named(text: str) -> str:
    spelt = _plain(text).lower().replace(":", "-")
    if not (found := [result for result, spellings in RESULTS.items() if spelt in spellings]):
        raise InputError(f"{text[:40]!r} is not a result. Write 1-0, 0-1 or 1/2-1/2.")
    return found[0]


def eco_range(text: str) -> tuple[str, str]:
    """Reads `B90`, `B90-B99` or `B90-99`. A shorter code, like `B9`, stands for all that start with it."""
    if found := ECO.fullmatch(_plain(text).upper()):
        letter, digits, last_letter, last_digits = found.groups()
        first = letter + digits.ljust(2, "0")
        last = (last_letter or letter) + (digits if last_digits is None else last_digits).ljust(2, "9")
        if first <= last:
            return first, last
    raise InputError(f"{text[:40]!r} is not an ECO code or a range of them. Write it like B90 or B90-B99.")


def _plain(text: str) -> str:
    return re.sub(r"\s", "", text).replace("–", "-")
