"""About how many games an input holds, before it is read. That sizes the scratch, and the disk that is asked for."""

from itertools import takewhile

from etl.model.budget import MB
from etl.model.rules import Rules
from etl.sources.decompress import naming_source, peeked, text_of
from etl.sources.formats import is_pgn
from etl.sources.games import GameBatches
from etl.sources.input import Input

TEXT_PER_GAME = 2300
"""A modern game with clocks has about this many bytes."""
SAMPLE_BYTES = 8 * MB
LEAST_SAMPLES = 100
"""PGN of this many times the sample is judged by its start, as a guess by size can be wrong several times over."""


def likely_games(item: Input) -> int:
    """A pipe gives 0."""
    if item.size and item.size >= LEAST_SAMPLES * SAMPLE_BYTES:
        with naming_source(item.name), item.open() as stream:
            start, blocks = peeked(text_of(stream))
            if is_pgn(item.name, start):
                sample = takewhile(lambda _: stream.tell() <= SAMPLE_BYTES, blocks)
                games = sum(map(len, GameBatches(item.name, Rules.of(max_ply=1)).read(sample)))
                return games * item.size // SAMPLE_BYTES
    return item.text_bytes // TEXT_PER_GAME
