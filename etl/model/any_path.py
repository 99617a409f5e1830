"""The type of a path that may lead to this machine's disk or to a store such as S3."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from upath import UPath  # It is slow to import, and local work never needs it.

type AnyPath = Path | UPath
"""Both kinds have pathlib's methods. `etl.files.paths` does the things that differ between them."""


def path_exists(path: AnyPath) -> bool:
    """Return whether `path` exists. Unlike `Path.exists`, raise `PermissionError` where that cannot be determined."""
    try:
        path.stat()
    except FileNotFoundError, NotADirectoryError:
        return False
    return True
