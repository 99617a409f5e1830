"""Records which of a user's files Tabiya has read as sources, so that no output replaces one.

Each path has a small file in the user's data directory. It is empty for a source, and for an output it holds the size
and the modification time. An output that is read back unchanged stays an output, and may be written again.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def record_source(path: Path) -> None:
    if _read_record(path) not in ("", _get_version(path)):
        _write_record(path, "")


def record_output(path: Path) -> None:
    _write_record(path, _get_version(path))


def is_recorded_source(path: Path) -> bool:
    return _read_record(path) == ""


def _get_version(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _get_record_path(path: Path) -> Path:
    return user_data_path("tabiya") / "files" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]


def _read_record(path: Path) -> str | None:
    try:
        return _get_record_path(path).read_text(errors="replace")
    except OSError:
        return None


def _write_record(path: Path, text: str) -> None:
    record_path = _get_record_path(path)
    with suppress(OSError):  # A read-only home directory must not prevent the work.
        record_path.parent.mkdir(parents=True, exist_ok=True)
        record_path.write_text(text)
