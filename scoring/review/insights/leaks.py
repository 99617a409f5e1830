"""Finds the groups of one colour's games that went worse than the player's other games, by more than luck explains."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np

from scoring.estimate import Estimate

OTHER_GAMES = 5
"""The player's level is not known from fewer games than this."""
SAME_GAMES = 0.8
"""A group that has this share of a leak's games, and no others, is the same leak."""


@dataclass(frozen=True, eq=False)
class Group:
    """These games reached one position, or had one move there."""

    games: frozenset[int]
    turn: int
    """The player had made this many moves before."""
    surplus: float
    """Their points, less what the ratings predict and less what the position adds for peers."""
    peer_error: float
    """The standard error of what the position adds for peers."""


class Shortfall(NamedTuple):
    group: Group
    gap: Estimate
    """The group's surplus in a game, less that of the other games."""
    level_error: float
    """The standard error of what was to be expected of the group."""

    @property
    def errors(self) -> float:
        """The standard errors by which it falls short. Results come in whole points, so half of one is forgiven."""
        return -(self.gap.value + 0.5 / len(self.group.games)) / self.gap.error


class Form:
    """Holds each game's surplus as it stands at each of the player's turns, in a row for each game."""

    def __init__(self, surpluses: np.ndarray, variance: float) -> None:
        self._surpluses, self._variance = surpluses, variance
        self._totals, self._leaking = surpluses.sum(axis=0), set[int]()

    def leaks(self, groups: Sequence[Group], needed: float) -> list[list[Shortfall]]:
        """Gives each leak once, as all the groups that show it. Each is measured against the games that are in none."""
        found = list(self._search(groups, needed))
        return [[self._shortfall(each.group) or each for each in leak] for leak in found]

    def _search(self, groups: Sequence[Group], needed: float) -> Iterator[list[Shortfall]]:
        """Takes the surest leak, sets its games aside, and looks again."""
        while clear := self._clear(groups, needed):
            worst = self._narrowed(clear, needed).group.games
            yield [
                each for each in clear if each.group.games <= worst and len(each.group.games) >= SAME_GAMES * len(worst)
            ]
            self._totals = self._totals - self._surpluses[list(worst - self._leaking)].sum(axis=0)
            self._leaking |= worst
            groups = [group for group in groups if not _overlap(group.games, worst)]

    def _clear(self, groups: Sequence[Group], needed: float) -> list[Shortfall]:
        measured = filter(None, map(self._shortfall, groups))
        return sorted((each for each in measured if each.errors >= needed), key=lambda each: -each.errors)

    def _shortfall(self, group: Group) -> Shortfall | None:
        """The player's level comes from the games that are neither in the group nor in a leak already found."""
        own = list(group.games - self._leaking)
        if (others := len(self._surpluses) - len(self._leaking) - len(own)) < OTHER_GAMES:
            return None
        level = float(self._totals[group.turn] - self._surpluses[:, group.turn].take(own).sum()) / others
        games, doubt = len(group.games), self._variance / others + group.peer_error**2
        gap = Estimate(group.surplus / games - level, sqrt(self._variance / games + doubt))
        return Shortfall(group, gap, sqrt(doubt))

    def _narrowed(self, clear: Sequence[Shortfall], needed: float) -> Shortfall:
        """Several leaks can add up to a seeming one in the position that leads to them all. This takes one of them."""
        whole, parts = clear[0], list[Shortfall]()
        for each in clear:
            games = each.group.games
            is_part = games < whole.group.games and len(games) < SAME_GAMES * len(whole.group.games)
            if is_part and all(games.isdisjoint(part.group.games) for part in parts):
                parts.append(each)
        if len(parts) < 2:
            return whole
        joined = Group(
            frozenset[int]().union(*(part.group.games for part in parts)),
            parts[0].group.turn,
            sum(part.group.surplus for part in parts),
            parts[0].group.peer_error,
        )
        together = self._shortfall(joined)
        explains_more = together and together.errors**2 - (len(parts) - 1) * needed**2 > whole.errors**2
        return parts[0] if explains_more else whole


def _overlap(games: frozenset[int], others: frozenset[int]) -> bool:
    return 2 * len(games & others) > min(len(games), len(others))
