"""Ways to declare several options at once, and to hand them to a command as one value."""

from collections.abc import Callable
from functools import wraps
from typing import Any, get_type_hints

import click

from jobs.commands.help import Callback, Decorator, Section
from jobs.commands.options.values import POSITIVE, Pawns, Share
from scoring.settings import choices

SHARES = ("min_share", "min_priority")
"""The settings that are shares. Every other fraction is in pawns."""


def together(*options: Decorator) -> Decorator:
    def decorate(command: Callback) -> Callback:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def parsed(name: str, parse: Callable[..., object], **options: Decorator) -> Decorator:
    """Declares options whose values go to `parse`. Its result reaches the command as `name`."""

    def decorate(command: Callback) -> Callback:
        @wraps(command)
        def wrapper(**given: Any) -> None:
            value = parse(**{option: given.pop(option) for option in options})
            command(**given, **{name: value})

        return together(*options.values())(wrapper)

    return decorate


def setting(section: Section, defaults: type, field: str, text: str) -> Decorator:
    """Declares an option for one field of a class of settings, with that field's type and default."""
    name = f"--{field.replace('_', '-')}"
    if get_type_hints(defaults)[field] is bool:
        return section.option(name, is_flag=True, help=text)
    return section.option(
        name,
        type=_values_of(defaults, field),
        default=getattr(defaults, field),
        show_default=True,
        help=text,
    )


def settings(section: Section, name: str, defaults: type, **texts: str) -> Decorator:
    """Declares an option for each of these fields. They reach the command as one instance of the class."""
    options = {field: setting(section, defaults, field, text) for field, text in texts.items()}
    return parsed(name, defaults, **options)


def _values_of(defaults: type, field: str) -> click.ParamType[Any]:
    kind = get_type_hints(defaults)[field]
    if kind in (int, int | None):
        return POSITIVE
    if kind is float:
        return Share() if field in SHARES else Pawns()
    return click.Choice(choices(kind), case_sensitive=False)
