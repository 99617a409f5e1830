"""Finds one person's games among reviews, under any of their names."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from etl.model.errors import InputError
from etl.model.notice import Notice
from explorer_local.tables.names import (
    Account,
    by_player,
    count_by_name,
    describe_ambiguities,
    find_missing_names,
    parse_names,
    suggestion,
)
from scoring.review.record import SIDES, Head


def side_of(head: Head, names: Collection[str]) -> str | None:
    """Returns the side that one of the names played, if any did."""
    player = parse_names(tuple(names))
    return next((side for side in SIDES if player.matches(head.name(side), head.site)), None)


def most_frequent(heads: Iterable[Head]) -> list[tuple[str, int]]:
    """Lists each player, as the name was first spelt, with their number of games. The busiest comes first."""
    return by_player(count_by_name(count_accounts(heads)))


def check_names(game_counts: Mapping[Account, int], names: Collection[str], where: str) -> list[Notice]:
    """Refuses any name that has no game, as a misspelt second account would go unnoticed. Returns any ambiguities."""
    if missing_names := find_missing_names(names, game_counts):
        raise InputError(f"{missing_names[0]} has no games in {where}. {suggestion(count_by_name(game_counts))}")
    return describe_ambiguities(names, game_counts)


def count_accounts(heads: Iterable[Head]) -> Counter[Account]:
    return Counter((name, head.site) for head in heads for side in SIDES if (name := head.name(side)))
