"""Gives the end of each line its plans and a model game."""

from collections.abc import Sequence

import chess

from etl.model.filter import ALL_GAMES
from etl.model.progress import SILENT, Progress
from explorer_local import Explorer
from explorer_local.tables.ratings import USUAL_SLOPE
from scoring.plans.line_ends import Sequel, sequels
from scoring.repertoire.repertoire import Repertoire


def add_sequels(repertoire: Repertoire, explorer: Explorer, progress: Progress = SILENT) -> None:
    ends = {path[-1][1].to: repertoire.board_after(path) for path in repertoire.lines}
    for node, sequel in zip(ends, sequels_in(repertoire, list(ends.values()), explorer, progress), strict=True):
        node.sequel = sequel


def sequels_in(
    repertoire: Repertoire, boards: Sequence[chess.Board], explorer: Explorer, progress: Progress = SILENT
) -> list[Sequel | None]:
    """They come from the games of the repertoire's own filter."""
    keep = repertoire.basis.filter if repertoire.basis else ALL_GAMES
    slope = repertoire.prospects.ratings.slope if repertoire.prospects else USUAL_SLOPE
    return sequels(explorer.dataset, boards, repertoire.side, keep, slope, progress)
