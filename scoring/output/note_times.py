"""Remembers when each Anki note last changed.

Anki's import replaces a note only with a newer one. A note that has not changed keeps its time, so Anki keeps the
user's own edits of it, and the same deck keeps its bytes.
"""

import sqlite3
import time
from collections.abc import Mapping

from diskcache import Cache, Timeout
from platformdirs import user_cache_path


def change_times(contents: Mapping[str, str]) -> dict[str, int]:
    """Takes a hash of each note by its id, and gives its time in seconds. A note that is not on record is new."""
    now = int(time.time()) + 1  # Rounded up, to be newer than whatever Anki has imported within this second.
    times = {}
    try:
        with Cache(user_cache_path("tabiya") / "notes") as record, record.transact():
            for guid, content in contents.items():
                known, changed_at = record.get(guid, (None, 0))
                times[guid] = changed_at if content == known else max(now, changed_at + 1)
                record[guid] = content, times[guid]
    except OSError, sqlite3.Error, Timeout:
        return dict.fromkeys(contents, now)
    return times
