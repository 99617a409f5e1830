"""Shows a player's insights."""

from collections.abc import Sequence
from pathlib import Path

from jobs.terminal.console import Grid, out, say, say_written
from jobs.terminal.remedies import for_terminal
from scoring.output.synthetic import SYNTHETIC_GAMES
from scoring.review import Insights
from scoring.review.export.findings import findings
from scoring.review.export.tables import scope, sections


def show_insights(found: Insights, outputs: Sequence[Path]) -> None:
    say(f"{found['player']}: {scope(found)}", "bold")
    if found["synthetic"]:
        say(SYNTHETIC_GAMES, "yellow")
    for section in sections(found).values():
        grid = Grid(*section.headings, title=section.title)
        for row in section.rows:
            grid.add(*row)
        grid.show()
        if not section.rows:
            say(f"\n{section.title}", "bold")
        if note := for_terminal(section.note):
            say(note, "dim")
    if sentences := findings(found):
        say("\nWhat stands out", "bold")
    for sentence in sentences:
        say(f"- {sentence}")
    out.print()
    say_written(outputs, "Give -o report.html for these with charts and diagrams.")
