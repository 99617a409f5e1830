"""The `tabiya` command. Commands import what they need when they run, so that `--help` is instant."""

import errno
import gc
import io
import sys
from typing import Any

import click

from etl.model.errors import InputError, TabiyaError
from jobs.commands.backtest import backtest, compare
from jobs.commands.dataset import dataset
from jobs.commands.dossier import dossier
from jobs.commands.download import download
from jobs.commands.drill import drill
from jobs.commands.evals import evals
from jobs.commands.explore import explore
from jobs.commands.help import Group
from jobs.commands.index import index
from jobs.commands.judge import candidates, complexity, traps
from jobs.commands.library import library
from jobs.commands.repertoire import repertoire
from jobs.commands.review import insights, puzzles, review
from jobs.commands.search import game, plans, search
from jobs.commands.serve import serve
from jobs.terminal.address_space import reduce_reservations
from jobs.terminal.remedies import for_terminal
from jobs.terminal.text import printable

EXTRAS = {"distributed": "dask", "cachetools": "serve", "fastapi": "serve", "uvicorn": "serve"}
"""The extra that installs each optional module."""
COLLECTED_AFTER = 200_000
"""So many new objects set off the garbage collector. At Python's 700, it doubles the time to load games or a course."""


class Tabiya(Group):
    """The one place where an error becomes a message and an exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TabiyaError as error:
            message, status = for_terminal(error.notice), 2 if isinstance(error, InputError) else 1
        except BrokenPipeError:
            raise
        except OSError as error:
            message, status = _describe(error), 1
        except MemoryError:
            message, status = "Out of memory. Raise the memory limit, or give a smaller input.", 1
        except ModuleNotFoundError as error:
            if not (extra := EXTRAS.get(str(error.name))):
                raise
            message, status = f'This needs the extra `{extra}`. In a clone: pip install ".[{extra}]"', 1
        except Exception as error:
            if not type(error).__module__.startswith("botocore"):  # s3fs lets these through.
                raise
            message, status = f"S3 cannot be used: {error}", 1
        click.echo(f"Error: {printable(message)}", err=True)
        raise click.exceptions.Exit(status)


def _describe(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Nothing is lost: free some space, and the same command resumes."
    return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."


@click.group(
    cls=Tabiya,
    sections={
        "Get games": [download, index],
        "Look at openings": [explore, serve, candidates, complexity, traps],
        "Look at whole games": [search, plans, game, dossier],
        "Build and test a repertoire": [repertoire, backtest, compare],
        "Keep and learn it": [library, drill],
        "Learn from your own games": [review, insights, puzzles],
        "Look after your data": [dataset, evals],
    },
    examples={
        "Start with the bundled synthetic games": "tabiya index --sample",
        "See what is played after 1. e4": 'tabiya explore --moves "1. e4"',
        "Build an answer to it": 'tabiya repertoire --side black --moves "1. e4" -o e4.pgn',
    },
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="tabiya")
def main() -> None:
    """Tabiya explores openings offline, builds repertoires from Lichess's games, and reviews your own."""
    gc.set_threshold(COLLECTED_AFTER)
    reduce_reservations()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Names may be in any alphabet, and the terminal in ASCII.
