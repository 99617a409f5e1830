"""What Tabiya has to tell a user, in a form that the terminal and the page can each put in their own words.

A notice states facts. What helps is a `Remedy`, since the terminal would name an option and the page a control.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from enum import Enum, auto


class Remedy(Enum):
    """Something that the user can do about an error or a warning."""

    NAME_NEW_FOLDER = auto()
    MERGE_EVALS_ONLY = auto()
    VERIFY_DATASET = auto()
    PULL_DATASET = auto()
    TRY_OTHER_SITE = auto()
    CHECK_TOKEN = auto()
    GIVE_CONTACT = auto()
    KEEP_RARE_POSITIONS = auto()
    KEEP_MAX_PLY = auto()
    GIVE_CLOCK_UNIT = auto()
    MAKE_DATASET = auto()
    MERGE_DATASETS = auto()
    EXPORT_FEWER_PLIES = auto()
    AGREE_ON_MIN_GAMES = auto()
    FREE_DISK = auto()
    FREE_CACHE_DISK = auto()
    LOWER_MEMORY = auto()
    WIDEN_FILTER = auto()
    RAISE_MAX_PLY = auto()
    DROP_LIMIT = auto()
    GIVE_PLAYER_AND_COLOR = auto()
    EXPORT_WITH_GAMES = auto()
    EXPORT_REVIEWS = auto()
    SWITCH_COLOR = auto()
    CHECK_PLAYER = auto()
    CHECK_OPENINGS = auto()
    CHANGE_HOLDOUT = auto()
    SPLIT_BY_MONTH = auto()
    CHOOSE_TEST_GAMES = auto()
    GIVE_SAME_HOLDOUT = auto()
    TEST_ON_OTHER_GAMES = auto()
    CHECK_SIDE = auto()
    USE_ENGINE = auto()
    SKIP_BROKEN_LINES = auto()
    TRY_OTHER_ENGINE = auto()
    INSTALL_ENGINE = auto()
    WAIT_FOR_ENGINE = auto()
    KEEP_WHOLE_COURSE = auto()
    SPLIT_INTO_CHAPTERS = auto()
    NAME_OPPONENT = auto()
    DROP_HOLDOUT_OR_OPPONENT = auto()
    RAISE_DEPTH = auto()
    LOWER_MIN_PRIORITY = auto()
    LIST_CONFLICTS = auto()
    PICK_OTHER_START = auto()
    ALLOW_MORE_LINES = auto()
    ASK_FOR_LESS = auto()
    GIVE_OPPONENT_GAMES = auto()
    REVIEW_GAMES = auto()
    LIST_IN_JSON = auto()
    GIVE_BOOK = auto()
    GIVE_PEER_RATING = auto()
    NAME_OWN_GAMES = auto()
    GIVE_OWN_GAMES = auto()
    FILL_LIBRARY = auto()
    REPLACE_IN_LIBRARY = auto()
    DROP_HOLDOUT_OR_SAVE = auto()
    MEASURE_LATER = auto()
    CHECK_LIBRARY = auto()
    NAME_PLAYER = auto()
    MAKE_GAMES_WHOLE = auto()
    GIVE_PATTERN = auto()
    SET_OWNER = auto()


class Phrase(ABC):
    """A value that an edge may spell in its own way, as the terminal spells a filter with options."""

    @abstractmethod
    def in_words(self) -> str: ...


type Part = "str | Remedy | Phrase | Notice"


class Notice:
    """Sentences in parts, which are joined by spaces."""

    def __init__(self, *parts: Part) -> None:
        self.parts = tuple(_flattened(parts))

    def worded(self, remedies: Mapping[Remedy, str], spell: Callable[[Phrase], str] | None = None) -> str:
        """The whole text. A remedy that has no words is left out."""
        text = ""
        for part in self.parts:
            if isinstance(part, Remedy):
                words = remedies.get(part, "")
            elif isinstance(part, Phrase):
                words = spell(part) if spell else part.in_words()
            else:
                words = part
            text += f" {words}" if text and words not in ("", ".") else words
        return text

    def __str__(self) -> str:
        """The facts alone, as a Python caller sees them."""
        return self.worded({})


def _flattened(parts: tuple[Part, ...]) -> Iterator[str | Remedy | Phrase]:
    for part in parts:
        yield from part.parts if isinstance(part, Notice) else [part]
