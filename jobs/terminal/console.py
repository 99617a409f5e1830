"""Prints results on standard output, and progress and warnings on standard error."""

import json
from collections.abc import Sequence
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from etl.model.notice import Part
from jobs.terminal.remedies import for_terminal
from jobs.terminal.text import printable

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def say(text: str, style: str = "") -> None:
    out.print(Text(printable(text), style), soft_wrap=True)


def say_written(outputs: Sequence[Path], otherwise: str) -> None:
    say(f"Wrote {', '.join(map(str, outputs))}." if outputs else otherwise)


def warn(*parts: Part) -> None:
    err.print(Text(printable(for_terminal(*parts)), "yellow"), soft_wrap=True)


def print_json(document: object) -> None:
    click.echo(json.dumps(document))


class Grid(Table):
    """This table's cells are text, never markup. A column whose heading starts with `>` is aligned right."""

    def __init__(self, *headings: str, title: str | None = None) -> None:
        super().__init__(
            title=title and Text(printable(title), "bold"),
            title_justify="left",
            box=box.SIMPLE_HEAD,
            show_edge=False,
            pad_edge=False,
            collapse_padding=True,
        )
        for heading in headings:
            is_number = heading.startswith(">")
            self.add_column(
                heading.lstrip(">"), justify="right" if is_number else "left", no_wrap=is_number, overflow="fold"
            )

    def add(self, *cells: object, style: str | None = None) -> None:
        self.add_row(
            *(c if isinstance(c, Text) else Text("" if c is None else printable(str(c))) for c in cells), style=style
        )

    def show(self) -> None:
        if self.row_count:
            out.print()
            out.print(self)
