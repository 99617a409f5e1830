"""Inputs, cut between games into pieces that workers can read apart."""

from collections.abc import Iterator, Sequence
from itertools import count, pairwise

from etl.files.paths import open_exact
from etl.model.any_path import AnyPath
from etl.model.budget import Budget
from etl.sources.decompress import BLOCK_BYTES, naming_source, peeked, text_of
from etl.sources.formats import is_pgn, pgn_of
from etl.sources.frames import pzstd_frames
from etl.sources.input import COMPRESSION_RATIO, Input
from etl.sources.pieces import START, Chunk, Offset, Piece, RowGroups, Span, write_chunk

LEAST_RATIO = 5.5
"""PGN is seldom compressed less than this."""
FRAMES_PER_WORKER = 4
"""With fewer frames than this, the last are each shared by two workers, though both must decompress the start."""


def cut(inputs: Sequence[Input], piece_bytes: int, budget: Budget, folder: AnyPath) -> Iterator[Piece]:
    """Pieces of about `piece_bytes` of text, in order. Streams are read as their pieces are drawn."""
    for source, item in enumerate(inputs):
        if item.url and item.size:
            from etl.sources.resuming import download_chunks  # requests is slow to import.

            with naming_source(item.name):
                yield from download_chunks(source, item, piece_bytes, folder)
        elif item.size is not None and item.text_bytes <= piece_bytes:
            yield Piece(source, item, item.size, item.text_bytes)
        elif item.is_parquet:
            yield from _row_groups(source, item, piece_bytes, budget)
        elif offsets := _offsets(item, piece_bytes, budget):
            for index, (start, end) in enumerate(pairwise(offsets)):
                size = min(end.byte, item.size or 0) - start.byte
                yield Span(source, item, size, piece_bytes, offsets[index:])
        else:
            with naming_source(item.name):
                yield from _chunks(source, item, piece_bytes, budget, folder)


def _row_groups(source: int, item: Input, piece_bytes: int, budget: Budget) -> Iterator[RowGroups]:
    with item.parquet() as games:
        sizes = games.text_bytes()
    total = sum(sizes) or 1
    for groups in list(budget.tapered(range(len(sizes)), sizes.__getitem__, piece_bytes)) or [()]:
        share = sum(sizes[group] for group in groups) / total
        yield RowGroups(source, item, round(share * (item.size or 0)), piece_bytes, groups)


def _offsets(item: Input, piece_bytes: int, budget: Budget) -> tuple[Offset, ...] | None:
    """Where reading can start in a plain or pzstd file of PGN."""
    if item.size is None or item.member:
        return None
    with naming_source(item.name), item.open() as stream:
        start, _ = peeked(text_of(stream))
    if not is_pgn(item.name, start):
        return None
    if item.is_plain:
        return tuple(map(Offset, (*range(0, item.size, piece_bytes), item.size)))
    with open_exact(item.path) as file:
        frames = pzstd_frames(file)
    if not frames or len(frames) <= 2:
        return None
    if len(frames) <= FRAMES_PER_WORKER * budget.workers:
        whole = frames[-1] // (frames[1] * budget.workers) * budget.workers
        halves = (part for start, end in pairwise(frames[whole:]) for part in _parts(start, end, budget))
        return (*map(Offset, frames[:-1][:whole]), *halves, Offset(frames[-1]))
    spans = budget.tapered(list(pairwise(frames)), lambda frame: COMPRESSION_RATIO * (frame[1] - frame[0]), piece_bytes)
    return (START, *(Offset(span[-1][1]) for span in spans))


def _parts(start: int, end: int, budget: Budget) -> list[Offset]:
    """Cuts a frame in two, by a guess at its text. A frame that is shorter than that is one span after all."""
    half = int(LEAST_RATIO * (end - start) / 2)
    is_shared = budget.workers > 1 and half >= budget.min_piece_bytes
    return [Offset(start), *([Offset(start, max(1, half // BLOCK_BYTES))] if is_shared else [])]


def _chunks(source: int, item: Input, piece_bytes: int, budget: Budget, folder: AnyPath) -> Iterator[Chunk]:
    with item.open() as stream:
        blocks, carried, position = pgn_of(stream, item.name), b"", 0
        for number in count():
            # A pipe's length is not known, so its chunks start small and grow.
            target = piece_bytes << (0 if item.size else number // budget.workers)
            path = folder / f"{source}-{number}.pgn"
            carried, is_cut_off = write_chunk(path, carried, blocks, target)
            before, position = position, stream.tell() if item.size and not stream.closed else 0
            yield Chunk(source, item, max(0, position - before), piece_bytes, path, number, is_cut_off)
            if not carried:
                return
