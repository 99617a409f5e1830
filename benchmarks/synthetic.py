"""Seeded synthetic dumps, in Lichess's form, that follow a dataset's statistics.

python -m benchmarks.synthetic --dataset DIR --games 10000000 OUT.pgn.zst
"""

import struct
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import polars as pl
import zstandard
from tabiya_generator import Model

from benchmarks.novelty import novelty_table
from etl.indexing.index import index
from etl.model.budget import cores
from etl.sources.frames import PZSTD_HEADER
from etl.tasks.threads import in_threads
from jobs.commands import options
from jobs.terminal.console import say

MODEL_GAMES = 1_000_000
BLOCK_GAMES = 5000
FRAME_BYTES, WINDOW_LOG = 32 << 20, 23
"""As `pzstd -19` writes them."""
LEVEL, SAMPLE_LEVEL = 9, 22


def learn(dataset: Path) -> Model:
    games = pl.scan_parquet(dataset / "games/**/*.parquet").filter(pl.col("fen").is_null())
    return Model(games.select("moves", "result").head(MODEL_GAMES).collect().rows())


def pgn_blocks(
    model: Model, games: int, *, seed: int = 0, month: str = "2025-01", short: bool = False
) -> Iterator[bytes]:
    def block(first: int) -> bytes:
        return model.pgn(seed, first, min(BLOCK_GAMES, games - first), games, month, short)

    return in_threads(block, range(0, games, BLOCK_GAMES), cores())


def write_dump(
    model: Model,
    out: Path,
    games: int,
    *,
    seed: int = 0,
    month: str = "2025-01",
    short: bool = False,
    level: int = LEVEL,
) -> None:
    """The same arguments give the same bytes. The file appears only once it is whole."""
    partial_file = out.with_name(out.name + ".part")
    with partial_file.open("wb") as file:
        texts = _frames(pgn_blocks(model, games, seed=seed, month=month, short=short))
        file.writelines(in_threads(partial(pzstd_frame, level=SAMPLE_LEVEL if short else level), texts, cores()))
    partial_file.replace(out)


def pzstd_frame(text: bytes, level: int) -> bytes:
    parameters = zstandard.ZstdCompressionParameters.from_level(level, window_log=WINDOW_LOG, write_checksum=True)
    frame = zstandard.ZstdCompressor(compression_params=parameters).compress(text)
    return PZSTD_HEADER + struct.pack("<I", len(frame)) + frame


def _frames(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Cut without regard to games."""
    text = bytearray()
    for block in blocks:
        text += block
        while len(text) > FRAME_BYTES:
            yield bytes(text[:FRAME_BYTES])
            del text[:FRAME_BYTES]
    yield bytes(text)


@click.command()
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--dataset", type=click.Path(exists=True, path_type=Path), required=True, help="Whose games to follow.")
@click.option("--games", type=options.POSITIVE, required=True)
@click.option("--seed", type=click.IntRange(0, 2**63), default=0)
@click.option("--month", type=click.DateTime(["%Y-%m"]), default="2025-01")
@click.option("--short", is_flag=True, help="Openings alone with few tags, packed tightly, like the bundled sample.")
def main(out: Path, dataset: Path, games: int, seed: int, month: datetime, short: bool) -> None:
    """Write a synthetic dump, and show how soon its games become unique beside the dataset's."""
    write_dump(learn(dataset), out, games, seed=seed, month=f"{month:%Y-%m}", short=short)
    say(f"Wrote {games:,} synthetic games to {out} ({out.stat().st_size:,} bytes).")
    with TemporaryDirectory() as folder:
        index(Path(folder), [out], limit=MODEL_GAMES, min_games=2**40)
        novelty_table(dataset, Path(folder)).show()


if __name__ == "__main__":
    main()
