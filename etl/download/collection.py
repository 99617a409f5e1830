"""The PGN file of one player's games, which downloads add to. The file itself says what is not new."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any

from etl.download.file import lock_download
from etl.files.paths import sync
from etl.files.web import BLOCK_BYTES
from etl.model.any_path import path_exists
from etl.model.progress import Progress
from etl.model.rules import Rules
from etl.sources.games import game_trees

GAME_END = b"\n\n"
ALL_TIME = datetime.min.replace(tzinfo=UTC)
"""This is pending where the note of pending times is damaged, so that everything is asked for again."""
EVENT = re.compile(rb"^\[Event .*", re.MULTILINE)


@dataclass(frozen=True)
class Game:
    text: bytes
    id: str | None
    link: str | None
    start: datetime | None
    result: str | None
    """The one after the moves. A text that is cut off has none."""
    termination: str
    has_moves: bool

    @property
    def identity(self) -> str | bytes:
        """A game without an address is known by its text. `Event` is left out, since Tabiya adds to Chess.com's."""
        return self.id or self.link or b" ".join(EVENT.sub(b"", self.text).split())


def games_in(name: str, blocks: Iterable[bytes]) -> Iterator[Game]:
    """Yields the games as they come, of any variant, without playing their moves."""
    for tree, row in game_trees(name, blocks, Rules.of(max_ply=0)):
        tags = {name.lower(): value for name, value in tree["tags"]}
        yield Game(
            text=tree["text"].strip(),
            id=row["id"],
            link=next((tags[name] for name in ("link", "site") if "/" in tags.get(name, "")), None),
            start=_start(row),
            result=tree["final_result"],
            termination=tags.get("termination", "").lower(),
            has_moves=tree["has_movetext"],
        )


def _start(row: dict[str, Any]) -> datetime | None:
    """Returns when a game began, if its row of the games table has a whole date."""
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(row["date"] or ""), row["time"] or time(), UTC)
    return None


class Collection:
    """Each game is added at once, so an interruption loses nothing. `collecting` opens one."""

    def __init__(self, path: Path, progress: Progress) -> None:
        self.path, self.added, self.added_bytes, self._progress = path, 0, 0, progress
        self.latest: datetime | None = None
        self._known: set[str | bytes] = set()
        self._pending_path = path.with_suffix(".unfinished")
        self.pending = self._read_pending()
        """The times before `latest` that a download must go back to."""
        self._gone_path = path.with_suffix(".gone")
        self.gone_months = (
            set(self._gone_path.read_text(errors="replace").split()) if path_exists(self._gone_path) else set()
        )
        """The months, like `2024-01`, for which the site has answered that it will never have games."""
        if path_exists(path):
            self._read()

    def add(self, game: Game) -> None:
        """Adds a game, unless it is there already or has no result yet."""
        if game.result != "*" and game.identity not in self._known:
            with self.path.open("ab") as file:
                gap = b"\n" if file.tell() else b""
                self.added_bytes += file.write(gap + game.text + GAME_END)
            self._note(game)
            self.added += 1
            self._progress.advance(1, games=1)

    def set_pending(self, times: Iterable[datetime]) -> None:
        """Notes the times beside the file, once the games that they no longer cover are on the disk."""
        if self.added:
            sync(self.path)
        self.pending = sorted(set(times))
        if text := "\n".join(moment.isoformat() for moment in self.pending):
            staged = self._pending_path.with_name(f".{self._pending_path.name}.part")
            staged.write_text(text)
            staged.replace(self._pending_path)
        else:
            self._pending_path.unlink(missing_ok=True)

    def add_gone_month(self, month: str) -> None:
        self.gone_months.add(month)
        with self._gone_path.open("a") as file:
            file.write(f"{month}\n")

    def _read_pending(self) -> list[datetime]:
        try:
            lines = self._pending_path.read_text().strip().split("\n")
            return [datetime.fromisoformat(line).replace(tzinfo=UTC) for line in lines]
        except FileNotFoundError:
            return []
        except ValueError:
            return [ALL_TIME]

    def _read(self) -> None:
        last = None
        with self.path.open("rb") as file:
            for game in games_in(self.path.name, iter(lambda: file.read(BLOCK_BYTES), b"")):
                if last:
                    self._note(last)
                last = game
        if last and not self._removes_torn_end(last):
            self._note(last)

    def _removes_torn_end(self, last: Game) -> bool:
        """Removes the part of a game that a full disk or a crash left, so that it is fetched whole."""
        if last.result or (last.has_moves and not last.id):
            return False
        with self.path.open("r+b") as file:
            start = file.seek(max(0, file.seek(0, os.SEEK_END) - len(last.text) - BLOCK_BYTES))
            before, found, after = file.read().rpartition(last.text)
            if not found or (last.has_moves and after.startswith(GAME_END)):
                return False
            file.truncate(start + len(before))
        return True

    def _note(self, game: Game) -> None:
        if game.result != "*":
            self._known.add(game.identity)
            self.latest = max(filter(None, (self.latest, game.start)), default=None)


@contextmanager
def collecting(path: Path, progress: Progress) -> Iterator[Collection]:
    """Opens the file for one download. Two at once would each add the same games."""
    with lock_download(path):
        yield Collection(path, progress)
