"""A repertoire's lines and coverage."""

from collections.abc import Sequence
from pathlib import Path

from rich.text import Text

from etl.model.words import count
from explorer_local.notation.position import line_of
from jobs.terminal.console import Grid, out, print_json, say, say_written, warn
from jobs.terminal.remedies import for_terminal
from jobs.terminal.suggestions import typed
from scoring.output.synthetic import SYNTHETIC_REPERTOIRE
from scoring.repertoire import Repertoire
from scoring.repertoire.coverage import MoveCoverage
from scoring.repertoire.export.document import summary
from scoring.repertoire.export.remarks import about, caveats, fault, outlook, reach, verdict
from scoring.repertoire.repertoire import Forecast

BAR_WIDTH = 30


def show_repertoire(repertoire: Repertoire, outputs: Sequence[Path], name: str | None, as_json: bool) -> None:
    """`name` is the one that it has in the library, if it was saved."""
    shortfall = for_terminal(repertoire.shortfall_reason) if repertoire.shortfall_reason else None
    for caveat in caveats(repertoire):
        warn(caveat)
    if as_json:
        print_json(summary(repertoire) | {"shortfall": shortfall})
        return
    say(repertoire.title, "bold")
    say(f"From {about(repertoire)}.")
    lines_grid(repertoire).show()
    _replaced(repertoire).show()
    coverage_grid(repertoire.coverage_by_move).show()
    if repertoire.forecast:
        _curve(repertoire.forecast).show()
    out.print()
    size = f"{count(len(repertoire.lines), 'line')}, {count(len(repertoire.moves), 'move')} to learn"
    say(f"{size}. Coverage {repertoire.coverage:.0%}.", "bold")
    say(verdict(repertoire), "bold")
    say(reach(repertoire))
    if repertoire.forecast:
        say(outlook(repertoire.forecast))
    if repertoire.synthetic:
        say(SYNTHETIC_REPERTOIRE, "yellow")
    if usual := repertoire.usual_moves:
        kept = sum(step.move == own.move for _, step, own in usual)
        say(f"It keeps {kept:,} of the {count(len(usual), 'move')} that you play in its positions.")
    if outputs or not name:
        say_written(outputs, "Give --save NAME or -o FILE to keep it.")
    if name:
        say(f"It is in your library. `{typed('drill', name)}` teaches it.")


def _replaced(repertoire: Repertoire) -> Grid:
    grid = Grid("After", "You play", ">Games", "Which", "Play", title="Moves of yours that it replaces")
    for node, step, usual in repertoire.usual_moves:
        if step.move != usual.move:
            board = node.board
            grid.add(line_of(board), board.san(usual.move), usual.games, fault(board, usual), board.san(step.move))
    return grid


def lines_grid(repertoire: Repertoire, most: int | None = None) -> Grid:
    """Shows what a line shares with the one above it in dim letters."""
    grid, above = Grid(">", "Line", ">Eval"), list[str]()
    for number, path in enumerate(repertoire.lines[:most], 1):
        words = line_of(repertoire.board_after(path)).replace(". ", ".").split()
        same = next((at for at, (a, b) in enumerate(zip(words, above, strict=False)) if a != b), 0)
        grid.add(
            number,
            Text.assemble(("".join(f"{word} " for word in words[:same]), "dim"), " ".join(words[same:])),
            path[-1][1].eval,
        )
        above = words
    return grid


def coverage_grid(rows: Sequence[MoveCoverage]) -> Grid:
    grid = Grid(">Move", ">On a line", ">Or past its end", "")
    for row in rows:
        on_line, covered = round(BAR_WIDTH * row.in_book), round(BAR_WIDTH * row.covered)
        grid.add(
            row.move,
            f"{row.in_book:.0%}",
            f"{row.covered:.0%}",
            Text("█" * on_line + "░" * (covered - on_line), "green"),
        )
    return grid


def _curve(forecast: Forecast) -> Grid:
    grid = Grid(">New lines" if forecast.extends else ">Lines", ">Honest score", "")
    for lines, score in forecast.curve.items():
        bar = "█" * round(BAR_WIDTH * forecast.progress(lines))
        grid.add(lines, f"{score:.2%}", Text(bar, "green"), style="bold" if lines == forecast.lines else None)
    return grid
