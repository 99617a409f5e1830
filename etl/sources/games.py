"""The games in an input's text, as the kernel reads them."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from etl._native import Batch, Parser, Sketcher, TreeParser
from etl.model.budget import grouped
from etl.model.errors import InputError
from etl.model.rules import Rules
from etl.sources.decompress import BLOCK_BYTES, START_BYTES, naming_source
from etl.sources.input import Input

if TYPE_CHECKING:
    from etl._native import Tree

WAITING_GAMES = 2048
"""A batch is given once it has this many games."""


class GameBatches:
    """Reads one input, or one piece of it, into batches with the columns of games and of whole games."""

    def __init__(self, name: str, rules: Rules, limit: int | None = None, *, at_seam: bool = False) -> None:
        self.name = name
        self.parser = Parser(rules, limit, at_seam)
        self.start = b""
        self.is_cut_off = False
        """Whether the text stopped short before the limit of games was reached."""

    def read(self, blocks: Iterable[bytes], sketcher: Sketcher | None = None) -> Iterator[Batch]:
        """Yields the games, up to the limit. A sketcher is given their positions."""
        parser, is_truncated = self.parser, False
        with naming_source(self.name):
            try:
                for block in blocks:
                    self.start += block[: START_BYTES - len(self.start)]
                    parser.feed(block)
                    if parser.is_full() and len(self.start) == START_BYTES:
                        break
                    if parser.waiting() >= WAITING_GAMES:
                        yield parser.take_games(sketcher)
            except EOFError:
                is_truncated = True
            parser.finish(is_truncated)
        self.is_cut_off = is_truncated and not parser.is_full()
        yield parser.take_games(sketcher)


def game_trees(
    name: str, blocks: Iterable[bytes], rules: Rules, *, is_cut_off: bool = False
) -> Iterator[tuple[Tree, dict[str, Any]]]:
    """Yields every game, sound or not, with all that is written in it and with its row of the games table."""
    parser = TreeParser(rules)

    def taken() -> Iterator[tuple[Tree, dict[str, Any]]]:
        trees, rows = parser.take_games()
        return zip(trees, rows.to_pylist(), strict=True)

    for block in blocks:
        with naming_source(name):
            parser.feed(block)
        yield from taken()
    with naming_source(name):
        parser.finish(is_cut_off)
    yield from taken()


def parse_games(name: str, texts: Iterable[bytes], rules: Rules) -> Iterator[tuple[Tree, dict[str, Any]]]:
    """Yield the same as `game_trees`, for `texts` that are each one game."""
    parser = TreeParser(rules)
    for batch in grouped(texts, len, BLOCK_BYTES):
        with naming_source(name):
            for text in batch:
                parser.feed_game(text)
        trees, rows = parser.take_games()
        yield from zip(trees, rows.to_pylist(), strict=True)


def whole_texts(sources: Iterable[Input], limit: int, purpose: str) -> Iterator[tuple[Input, bytearray, bool]]:
    """Yields each source with its text and whether that is cut off. Together they may have `limit` bytes."""
    room = limit
    for source in sources:
        data, is_cut_off = source.read(room)
        room -= len(data)
        if room < 0:
            raise InputError(f"With {source.name}, the PGN is past the limit of {limit >> 20} MB for {purpose}.")
        yield source, data, is_cut_off
