"""The games of a course, each as the moves of all its lines. A move that cannot be played is an error."""

from dataclasses import dataclass
from pathlib import Path

import chess

from etl._native import decode_lines
from etl.model.errors import InputError
from etl.model.limits import MAX_GAME_BYTES
from etl.model.progress import SILENT, Progress
from etl.sources.games import whole_texts
from etl.sources.inputs import discover
from explorer_local.notation.flaw import FlawKind
from explorer_local.notation.pgn import Game, Node, read_pgn
from explorer_local.notation.writing import GLYPHS
from scoring.repertoire.stripped import restore_origins


@dataclass(frozen=True)
class Entry:
    """One move as a chapter writes it."""

    before: Node
    after: Node

    @property
    def move(self) -> chess.Move:
        return self.after.move

    @property
    def nesting(self) -> int:
        return self.after.nesting

    @property
    def comment(self) -> str:
        return " ".join(self.after.comments)

    @property
    def introduction(self) -> str:
        """What is written before the move, if it starts a line."""
        return "" if self.before.uci else " ".join(self.before.comments)

    @property
    def nags(self) -> list[int]:
        return [*(nag for nag, glyph in GLYPHS.items() if glyph == self.after.glyph), *self.after.nags]


@dataclass(frozen=True)
class Chapter:
    tags: dict[str, str]
    """The values of its tags, by their names in lower case."""
    entries: list[Entry]
    """Its moves in the order of the text. A null move, and what follows it in its line, is left out."""
    has_result: bool


def read_chapters(text: str, name: str) -> list[Chapter]:
    """Returns the chapters that have moves."""
    chapters = (_chapter(game, name) for game in read_pgn(text, name))
    return [chapter for chapter in chapters if chapter.entries]


def read_text(path: Path, progress: Progress = SILENT) -> str:
    texts = []
    for source, data, is_cut_off in whole_texts(discover([path], progress), MAX_GAME_BYTES, "a repertoire"):
        if is_cut_off:
            raise InputError(f"{source.name} is cut off.")
        texts.append(decode_lines(data))
    return restore_origins("\n\n".join(texts))


def _chapter(game: Game, name: str) -> Chapter:
    for flaw in filter(None, [game.flaw, game.variation_flaw]):
        # Authors show a threat with a null move, and put an introduction beside any diagram at all.
        is_introduction = flaw.kind is FlawKind.BAD_FEN and not game.has_movetext
        if flaw.kind is not FlawKind.NULL_MOVE and not is_introduction:
            raise InputError(f"{name}: {flaw.sentence()} That is in line {flaw.line_number:,}.")
    return Chapter(
        {key: value for key, (_, value) in game.tags.items()},
        [Entry(node.parent, node) for node in game.nodes if node.parent and node.move],
        has_result=game.final_result not in (None, "*"),
    )
