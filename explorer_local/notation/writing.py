"""The parts of a PGN, written so that no text in them can end them."""

import re
from collections.abc import Sequence

GLYPHS = {1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!"}
"""The marks that the first six NAGs stand for."""
COMMAND = re.compile(r"\[%[^\[\]]*\]")
EVAL_COMMAND = re.compile(r"\[%eval\s[^\[\]]*\]")


def tag_line(name: str, value: str) -> str:
    escaped = re.sub(r"[\r\n]+", " ", value).replace("\\", "\\\\").replace('"', '\\"')
    return f'[{name} "{escaped}"]\n'


def date_tag(date: str | None) -> str:
    """Returns the value of a `Date` tag for a date of the games table, which may be partly or wholly unknown."""
    year, month, day, *_ = [*(date or "????").split("-"), "??", "??"]
    return f"{year}.{month}.{day}"


def braced(comment: str) -> str:
    """Writes a comment on one line, without any braces of its own."""
    words = comment.replace("{", " ").replace("}", " ").split()
    return " ".join(["{", *words, "}"])


def with_eval(comments: Sequence[str], value: str) -> list[str]:
    """Returns a move's comments with this as their only `[%eval]`. It goes beside any clock, as Lichess writes it."""
    others = [EVAL_COMMAND.sub("", comment).strip() for comment in comments] or [""]
    at = next((at for at, comment in enumerate(others) if "[%clk" in comment), 0)
    others[at] = f"[%eval {value}] {others[at]}".strip()
    return others
