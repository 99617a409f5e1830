"""Searching real games on one core, beside scoutfish."""

import json
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import pyarrow.parquet as pq

from benchmarks.inputs import Inputs
from benchmarks.measure import TABIYA, interleaved, peer, run, seconds_of
from etl.model.schema import WHOLE_GAMES
from explorer_local import Explorer
from explorer_local.notation.position import parse_position
from jobs.terminal.console import Grid, say

POSITION_PLY = 20
ISOLATED_PAWN = "8/pp3ppp/4p3/8/3P4/8/PP3PPP/8"
KINGS_IN_CORNERS = "K7/8/8/8/8/8/8/7k"
"""Any game may yet come to this, so every move must be replayed."""


class Question(NamedTuple):
    option: str
    value: str
    target: int

    @property
    def arguments(self) -> dict[str, Any]:
        return {"board": parse_position(self.value)} if self.option == "fen" else {self.option: self.value}

    @property
    def for_scoutfish(self) -> str:
        return json.dumps({"material" if self.option == "material" else "sub-fen": self.value.split()[0]})


def bench_search(inputs: Inputs, rounds: int) -> None:
    games, scoutfish = inputs.repeated(inputs.games), peer("scoutfish")
    root, index = inputs.dataset(games), games.with_suffix(".scout")
    if scoutfish and not index.exists():
        run(scoutfish, "make", games, keep_output=False)
    questions = {
        "Pieces": Question("pieces", ISOLATED_PAWN, 10),
        "Material": Question("material", "KRPKR", 10),
        f"A position at ply {POSITION_PLY}": Question("fen", _commonest_position(root), 10),
        "Nothing can be skipped": Question("pieces", KINGS_IN_CORNERS, 5),
    }
    plies, total = _plies(root), Explorer(root).search(limit=0).games
    grid = Grid(
        *("", ">Matches", ">ms", ">M moves/s", ">Command ms", ">Its matches", ">Its ms", ">Times its", ">Target"),
        title=f"Searching {total:,} games of {plies:,} plies on one core, beside scoutfish",
    )
    for name, question in questions.items():
        figures = _figures(root, question, (scoutfish, "scout", index) if scoutfish else None, rounds)
        ours, theirs = figures["ms"], figures.get("its ms")
        beside = (f"{figures['its matches']:,}", f"{theirs:,}", f"{theirs / ours:.1f}") if theirs else [None] * 3
        own = f"{figures['matches']:,}", f"{ours:,.0f}", f"{plies / ours / 1000:,.0f}", f"{figures['command ms']:,.0f}"
        grid.add(name, *own, *beside, question.target)
    grid.show()
    say(f"The moves of the unrepeated games take {_bytes_a_move(inputs.real_dataset):.2f} bytes each.")


def _figures(root: Path, question: Question, scout: tuple[object, ...] | None, rounds: int) -> dict[str, float]:
    """Each program's time is that of the search itself. Ours includes opening the dataset and listing 20 games."""

    def ours() -> dict[str, float]:
        ms = 1000 * seconds_of(lambda: Explorer(root).search(**question.arguments, workers=1))
        done = run(
            *TABIYA, "search", f"--{question.option}", question.value, "--dataset", root, "--workers=1", "--json"
        )
        return {"ms": ms, "command ms": 1000 * done.seconds, "matches": json.loads(done.output)["games"]}

    def theirs(*command: object) -> dict[str, float]:
        report = json.loads(run(*command, question.for_scoutfish).output)
        return {"its ms": report["processing time (ms)"], "its matches": report["match count"]}

    runs = interleaved(rounds, {"Tabiya": ours} | ({"scoutfish": partial(theirs, *scout)} if scout else {}))
    return {name: min(each[name] for each in figures) for figures in runs.values() for name in figures[0]}


def _commonest_position(root: Path) -> str:
    moves = pl.scan_parquet(root / "games/**/*.parquet").select(pl.col("moves").str.split(" ").list.head(POSITION_PLY))
    lines = moves.filter(pl.col("moves").list.len() == POSITION_PLY).select(pl.col("moves").list.join(" "))
    return parse_position(moves=lines.select(pl.col("moves").mode().min()).collect().item()).fen()


def _plies(root: Path) -> int:
    return int(pl.read_parquet(root / "whole_games/**/*.parquet", columns=["plies"])["plies"].cast(pl.Int64).sum())


def _bytes_a_move(root: Path) -> float:
    column, footers = WHOLE_GAMES.names.index("packed_moves"), map(pq.read_metadata, root.glob("whole_games/*/*"))
    groups = (footer.row_group(group) for footer in footers for group in range(footer.num_row_groups))
    return int(sum(group.column(column).total_compressed_size for group in groups)) / _plies(root)
