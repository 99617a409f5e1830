"""Type checks of the public functions' arguments, where a wrong type would give a wrong answer or a traceback."""

from collections.abc import Callable
from functools import wraps

import chess

from etl.model.errors import InputError
from etl.model.filter import Filter

EXPECTED_TYPES: dict[str, tuple[Callable[[object], bool], str]] = {
    "board": (lambda value: isinstance(value, chess.Board), "a chess.Board, like chess.Board(fen)"),
    "move": (lambda value: isinstance(value, chess.Move), "a chess.Move, like board.parse_san(text)"),
    "filter": (lambda value: isinstance(value, Filter), "a Filter, like Filter(speeds='blitz')"),
    **dict.fromkeys(("side", "color"), (lambda value: value in chess.COLORS, "chess.WHITE or chess.BLACK")),
}
"""For each parameter name, the test of a value and the description of a valid one."""


def check_argument(name: str, value: object) -> None:
    is_valid, expected = EXPECTED_TYPES[name]
    if not is_valid(value):
        raise InputError(f"{name} must be {expected}, got {value!r:.80}.")


def check_arguments[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Check each argument that is named in `EXPECTED_TYPES`, unless it has the parameter's default."""
    code = function.__code__
    positional_names = code.co_varnames[: code.co_argcount]
    defaults = dict(zip(reversed(positional_names), reversed(function.__defaults__ or ()), strict=False))
    defaults |= function.__kwdefaults__ or {}

    @wraps(function)
    def call_checked(*args: P.args, **kwargs: P.kwargs) -> R:
        for name, value in (*zip(positional_names, args, strict=False), *kwargs.items()):
            if name in EXPECTED_TYPES and value is not defaults.get(name, ...):
                check_argument(name, value)
        return function(*args, **kwargs)

    return call_checked
