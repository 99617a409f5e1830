"""Which names are one player's: those that differ only in letter case, spacing or Unicode form.

`Holm, Maria` is also `Maria Holm` and `Holm Maria`. A prefix like `lichess:` restricts a name to one site.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import starmap
from unicodedata import normalize

from etl.model.notice import Notice
from etl.model.words import count

SUGGESTED_NAMES = 5
CACHED_NAMES = 1024
SITES = {"lichess": "Lichess", "chesscom": "Chess.com"}
MAX_REORDERED_WORDS = 6

type Account = tuple[str, str | None]
"""A name as a game spells it, and the game's site."""


def one_line(typed: str) -> str:
    """Returns what a user typed, with single spaces."""
    # Under an ASCII locale, the command line gives other letters as escaped bytes.
    return " ".join(typed.encode(errors="surrogateescape").decode(errors="replace").split())


@lru_cache(CACHED_NAMES)
def folded(name: str) -> str:
    """Returns the form that all spellings of a name share."""
    return normalize("NFKC", one_line(name)).casefold()


@lru_cache(CACHED_NAMES)
def normalize_player(name: str) -> str:
    """Fold a player's name. In one with a comma, the spaces around that and the points of initials go too."""
    surname, comma, given_names = folded(name).partition(",")
    return f"{surname.strip()},{' '.join(given_names.replace('.', ' ').split())}" if comma else surname


def list_spellings(name: str) -> set[str]:
    """Return the normalized names that stand for the same player as `name`. A blank name stands for nobody."""
    surname, comma, given_names = (normalized := normalize_player(name)).partition(",")
    if comma:
        return {normalized, f"{given_names} {surname}".strip(), f"{surname} {given_names}".strip()} - {"", ","}
    words = normalized.split()
    splits = range(1, len(words) if len(words) <= MAX_REORDERED_WORDS else 0)
    halves = [(" ".join(words[:index]), " ".join(words[index:])) for index in splits]
    return {normalized, *(f"{a},{b}" for first, last in halves for a, b in ((first, last), (last, first)))} - {""}


def split_site(name: str) -> tuple[str | None, str]:
    """Return the site that a prefix like `lichess:` or `chess.com:` names, if any, and the rest of `name`."""
    prefix, colon, rest = name.partition(":")
    site = folded(prefix).replace(".", "")
    return (site, rest) if colon and site in SITES else (None, name)


class PlayerNames:
    """The names that a user gave for one player."""

    def __init__(self, names: Iterable[str]) -> None:
        self.sites: dict[str, set[str | None]] = {}
        """The sites on which each normalized spelling counts. `None` stands for all."""
        for site, name in map(split_site, names):
            for spelling in list_spellings(name):
                self.sites.setdefault(spelling, set()).add(site)

    def matches(self, name: str | None, site: str | None) -> bool:
        sites = self.sites.get(normalize_player(name or ""), ())
        return None in sites or site in sites

    def matches_on_any_site(self, name: str) -> bool:
        return normalize_player(name) in self.sites


@lru_cache(CACHED_NAMES)
def parse_names(names: tuple[str, ...]) -> PlayerNames:
    return PlayerNames(names)


def find_missing_names(names: Iterable[str], accounts: Collection[Account]) -> list[str]:
    """Return those of `names` that match none of `accounts`."""
    return [name for name in names if not any(starmap(parse_names((name,)).matches, accounts))]


def describe_ambiguities(names: Collection[str], game_counts: Mapping[Account, int]) -> list[Notice]:
    """Report each name that matches players on several sites, and other spellings that may be the same player."""
    notices, player = [], parse_names(tuple(names))
    for name in names:
        matches = parse_names((name,)).matches
        site_counts = Counter[str]()
        for (spelling, site), game_count in game_counts.items():
            if site in SITES and matches(spelling, site):
                site_counts[site] += game_count
        if len(site_counts) > 1:
            shares = " and ".join(f"{count(site_counts[site], 'game')} on {title}" for site, title in SITES.items())
            choices = " or ".join(f"{site}:{name}" for site in SITES)
            notices.append(Notice(f"{name} has {shares}, which count as one player's. For one site, write {choices}."))
    similar_counts = Counter[str]()
    for (spelling, site), game_count in game_counts.items():
        if not player.matches(spelling, site) and any(_is_abbreviation(spelling, own) for own in player.sites):
            similar_counts[spelling] += game_count
    if similar_counts:
        listed = "; ".join(
            f"{name} ({count(total, 'game')})" for name, total in by_player(similar_counts)[:SUGGESTED_NAMES]
        )
        notices.append(Notice(f"These names may be the same player's, and are not included: {listed}."))
    return notices


def _is_abbreviation(name: str, normalized_name: str) -> bool:
    """Whether both names have one surname before a comma, and the given names of one abbreviate the other's."""
    if "," not in name or "," not in normalized_name:
        return False
    (surname, given_names), (other_surname, other_given_names) = (
        text.split(",", 1) for text in (normalize_player(name), normalized_name)
    )
    pairs = zip(given_names.split(), other_given_names.split(), strict=False)
    return surname == other_surname and all(a.startswith(b) or b.startswith(a) for a, b in pairs)


def words_of(name: str) -> list[str]:
    """Returns the words of a folded name, without accents or punctuation."""
    words = ("".join(filter(str.isalnum, word)) for word in normalize("NFKD", folded(name)).replace(",", " ").split())
    return list(filter(None, words))


def by_player(games: Mapping[str, int]) -> list[tuple[str, int]]:
    """Adds up the games of each player's spellings under the first spelling, and lists the busiest player first."""
    first_spellings: dict[str, str] = {}
    totals = Counter[str]()
    for name, game_count in games.items():
        if key := normalize_player(name):
            totals[first_spellings.setdefault(key, name)] += game_count
    return totals.most_common()


def suggestion(games: Mapping[str, int]) -> str:
    """Names the players with the most games, for a user whose name was not found. `games` counts each spelling's."""
    listed = "; ".join(f"{name} ({total:,})" for name, total in by_player(games)[:SUGGESTED_NAMES])
    return f"Those with the most: {listed or 'nobody has a name'}."


def count_by_name(game_counts: Mapping[Account, int]) -> Counter[str]:
    """Add up the games of each spelling over all sites."""
    totals = Counter[str]()
    for (name, _), game_count in game_counts.items():
        totals[name] += game_count
    return totals
