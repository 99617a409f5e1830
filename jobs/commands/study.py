"""How commands open the dataset."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from etl.model.errors import NoDatasetError
from etl.model.filter import Filter
from explorer_local import Explorer
from jobs.terminal.bar import bar
from scoring.moves.study import Study, studying
from scoring.settings import Engines


@contextmanager
def open_study(root: Path, engines: Engines, keep: Filter, openings: Sequence[Path] = ()) -> Iterator[Study]:
    with bar() as progress, studying(Explorer(root, openings), engines, keep, progress) as study:
        yield study


def explorer_if_any(root: Path, openings: Sequence[Path] = ()) -> Explorer | None:
    """A library works without a dataset, but then has no games to show."""
    try:
        return Explorer(root, openings)
    except NoDatasetError:
        return None
