"""Writes a repertoire as one HTML page: its figures, its coverage, and each line with a diagram."""

import pathlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from explorer_local.notation.position import line_of
from scoring.engine.search import Eval
from scoring.output.chart import Chart, Series
from scoring.output.diagram import diagram_uri
from scoring.output.page import render
from scoring.output.synthetic import SYNTHETIC_REPERTOIRE
from scoring.plans.line_ends import Sequel
from scoring.repertoire.coverage import MoveCoverage
from scoring.repertoire.export.remarks import (
    about,
    caveats,
    honest_text,
    numbered,
    outlook,
    reach,
    remark_with_note,
    verdict,
)
from scoring.repertoire.graph import Step
from scoring.repertoire.repertoire import Repertoire, transposes

TEMPLATE = pathlib.Path(__file__).with_name("report.html")


class ShownMove(NamedTuple):
    is_ours: bool
    numbered: str
    eval: Eval | None
    remark: str


class ShownLine(NamedTuple):
    name: str
    chance: float
    text: str
    diagram: str
    new_moves: list[ShownMove]
    """These are the moves that no earlier line has explained."""
    sequel: Sequel | None


def report(repertoire: Repertoire) -> str:
    warnings = [SYNTHETIC_REPERTOIRE if repertoire.synthetic else None, *map(str, caveats(repertoire))]
    return render(
        TEMPLATE,
        title=repertoire.title,
        warnings=[warning for warning in warnings if warning],
        about=about(repertoire),
        moves_to_learn=len(repertoire.moves),
        coverage=repertoire.coverage,
        score=honest_text(repertoire),
        summary=f"{verdict(repertoire)} {reach(repertoire)}",
        coverage_chart=_coverage_chart(repertoire.coverage_by_move),
        forecast=repertoire.forecast,
        outlook=outlook(repertoire.forecast) if repertoire.forecast else None,
        lines=list(_lines(repertoire)),
        transpositions=list(_transpositions(repertoire)),
    )


def _coverage_chart(rows: Sequence[MoveCoverage]) -> Chart:
    return Chart(
        kind="columns",
        labels=[str(row.move) for row in rows],
        label_name="After the opponent's move number",
        series=[
            Series("Still on a line", "main", [row.in_book for row in rows]),
            Series("Came to the end of one", "pale", [row.covered - row.in_book for row in rows]),
        ],
        value_name="Share of games",
        percent=True,
        least_top=1.0,
    )


def _lines(repertoire: Repertoire) -> Iterator[ShownLine]:
    side = repertoire.side
    explained: set[Step] = set()
    for path in repertoire.lines:
        board = repertoire.board_after(path)
        new_moves = [
            ShownMove(node.is_ours, numbered(node, step), step.eval, remark_with_note(node, step, side))
            for node, step in path
            if step not in explained
        ]
        explained.update(step for _, step in path)
        name, chance = repertoire.name_of(path), repertoire.chance_of(path)
        yield ShownLine(name, chance, line_of(board), diagram_uri(board, side), new_moves, path[-1][1].to.sequel)


def _transpositions(repertoire: Repertoire) -> Iterator[tuple[str, str]]:
    """Gives each line that transposes, with the line that it joins."""
    for path in filter(transposes, repertoire.paths):
        joined = next(step.to for _, step in path if step.transposes)
        yield line_of(repertoire.board_after(path)), line_of(joined.board)
