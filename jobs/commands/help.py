"""The help screens: examples first, then commands or options in sections. Nothing here is slow to import."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from itertools import chain
from typing import Any

import click

type Callback = Callable[..., None]
type Decorator = Callable[[Callback], Callback]
type Examples = Mapping[str, str]
"""A command line for each thing that a user may want to do."""
type Row = tuple[str, str]
"""The name of an option or a command, and its text."""

MAX_OPTION_WIDTH = 22
"""The text of a longer option starts on the next line."""
NO_BREAK = "\N{NO-BREAK SPACE}"


class Section(Enum):
    """The headings under which options are listed, in order. A plain click option goes under the first."""

    OWN = "Options"
    POSITION = "Position"
    FILTER = "Filter (which games count)"
    LINES = "Lines"
    METHOD = "Judging moves"
    BOOK = "Opening book and repertoire"
    NETWORK = "Network"
    ENGINE = "Engine"
    RESOURCES = "Processors and memory"
    OUTPUT = "Output"
    GENERAL = "General"

    def option(self, *names: str, **settings: Any) -> Decorator:
        """Declares an option as `click.option` does, to be listed in this section."""
        return click.option(*names, cls=Option, section=self, **settings)


class Option(click.Option):
    def __init__(self, *arguments: Any, section: Section, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.section = section


class Command(click.Command):
    """A command whose help shows examples, and its options by section."""

    def __init__(self, *arguments: Any, examples: Examples, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.examples = examples

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples" if len(self.examples) > 1 else "Example"):
            for purpose, line in self.examples.items():
                formatter.write_text(f"{purpose}:")
                formatter.write(f"{' ' * (formatter.current_indent + 2)}{line}\n")
        self.format_commands(ctx, formatter)
        rows: dict[Section, list[Row]] = {section: [] for section in Section}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (row := option.get_help_record(ctx)):
                rows[_section_of(option)].append(row)
        width = max(len(name) for name, _ in chain(*rows.values()) if len(name) <= MAX_OPTION_WIDTH)
        for section in Section:
            _write_section(formatter, section.value, rows[section], width)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Only a group has commands to list."""


class Group(Command, click.Group):
    """A group whose help lists its commands under headings, each with the whole first line of its docstring."""

    def __init__(self, *arguments: Any, sections: Mapping[str, Sequence[click.Command]], **settings: Any) -> None:
        commands = [command for section in sections.values() for command in section]
        super().__init__(*arguments, commands=commands, **settings)
        self.sections = sections

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for heading, commands in self.sections.items():
            rows = [(str(command.name), str(command.help).splitlines()[0]) for command in commands]
            _write_section(formatter, heading, rows, width)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_paragraph()
        formatter.write_text(f"`{ctx.command_path} COMMAND --help` shows a command's options and examples.")


def command(name: str | None = None, *, examples: Examples) -> Callable[[Callback], Command]:
    """Declares a command as `click.command` does. It must have an example."""
    return click.command(name, cls=Command, examples=examples)


def _section_of(option: click.Option) -> Section:
    if isinstance(option, Option):
        return option.section
    return Section.GENERAL if option.is_eager else Section.OWN  # --help and --version are eager.


def _write_section(formatter: click.HelpFormatter, heading: str, rows: Sequence[Row], width: int) -> None:
    """Writes names and their texts in two columns.

    Click's own lists would give each section another width, and break an option's name at a hyphen.
    """
    if not rows:
        return
    with formatter.section(heading):
        margin = " " * formatter.current_indent
        text_margin = margin + " " * (width + 2)
        for name, text in rows:
            if len(name) > width:
                formatter.write(f"{margin}{name}\n")
            lines = textwrap.fill(
                text.replace("[default: ", f"[default:{NO_BREAK}"),
                formatter.width,
                initial_indent=text_margin if len(name) > width else f"{margin}{name:{width}}  ",
                subsequent_indent=text_margin,
                break_on_hyphens=False,
            )
            formatter.write(lines.replace(NO_BREAK, " ") + "\n")
