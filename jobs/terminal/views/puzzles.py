"""Shows a player's puzzles."""

from collections.abc import Sequence
from pathlib import Path

from etl.model.words import count
from jobs.terminal.console import Grid, out, print_json, say, say_written, warn
from jobs.terminal.suggestions import typed
from scoring.output.synthetic import SYNTHETIC_GAMES
from scoring.review.export.blunders import PUZZLES_NOTE
from scoring.review.insights.puzzles import Puzzles

SHOWN = 10


def show_puzzles(found: Puzzles, outputs: Sequence[Path], name: str | None, as_json: bool) -> None:
    if found.unsolved:
        warn(f"Left out {count(found.unsolved, 'position')} without a known solution. Review with an engine for those.")
    if as_json:
        print_json(found.to_json())
        return
    grid = Grid("Game", "Played", ">Before", ">After", "Solution", ">Times")
    for puzzle in found.puzzles[:SHOWN]:
        review, move = puzzle.review, puzzle.move
        grid.add(review.title, review.numbered(move.ply), move.before, move.after, move.best, puzzle.times)
    grid.show()
    out.print()
    say(PUZZLES_NOTE, "dim")
    if any(puzzle.review.is_synthetic for puzzle in found.puzzles):
        say(SYNTHETIC_GAMES, "yellow")
    say(f"{count(len(found.puzzles), 'puzzle')} from {count(found.games, 'game')} of {found.player}.", "bold")
    if outputs or not name:
        say_written(outputs, "Give --save NAME or -o FILE to keep them.")
    if name:
        say(f"They are in your library. `{typed('drill', name)}` sets them.")
