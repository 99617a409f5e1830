"""Shows the gist of a dossier."""

from collections.abc import Sequence
from pathlib import Path

import chess

from explorer_local.notation.position import line_of
from jobs.terminal.console import Grid, out, print_json, say, say_written
from scoring.dossier import Dossier, words
from scoring.dossier.export import to_json


def show_dossier(dossier: Dossier, outputs: Sequence[Path], as_json: bool) -> None:
    if as_json:
        return print_json(to_json(dossier))
    rating = f" ({dossier.rating})" if dossier.rating else ""
    say(words.title(dossier) + rating, "bold")
    say(words.about(dossier))
    if not dossier.weaknesses:
        say(words.NO_WEAKNESS)
    out.print()
    say("Lines to look at tonight", "bold")
    for number, line in enumerate(dossier.tonight, 1):
        say(f"{number}) {line_of(line.board)}", "bold")
        for text in filter(None, (words.claim(line.reason), words.advice(line))):
            say(f"   {text}")
    grid = Grid(
        "After",
        "They play",
        ">Games",
        ">Their results",
        title=f"Lately as {chess.COLOR_NAMES[not dossier.side].title()}",
    )
    for habit in dossier.habits[not dossier.side]:
        for at, choice in enumerate(habit.choices):
            games, move = f"{len(choice.games)} of {habit.games}", habit.board.san(choice.move)
            grid.add(None if at else line_of(habit.board), move, games, words.results(choice.games))
    grid.show()
    out.print()
    return say_written(outputs, "-o dossier.html writes the whole page, with the games behind each claim.")
