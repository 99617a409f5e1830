"""Shows the games that a search found, the plans that follow a pattern, and one whole game."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import chess
from rich.text import Text

from etl.dataset.dataset import Dataset
from etl.model.filter import ALL_GAMES, Filter
from etl.model.words import count
from explorer_local import Found, Match, Opening
from explorer_local.search.found import match_at
from explorer_local.search.pattern import Pattern
from jobs.terminal.console import Grid, out, print_json, say, say_written, warn
from jobs.terminal.text import printable
from jobs.terminal.views.answer import players_cell, result_bar
from jobs.terminal.views.board import caption, describe_filter, show_board
from scoring.output.figures import HANDFUL_GAMES, score_text
from scoring.output.synthetic import SYNTHETIC_GAMES

if TYPE_CHECKING:
    from scoring.plans import Plans

MAX_ROWS_WITH_OUTPUT = 100
"""Where the matches are saved, only this many are shown too."""
KINDS = {"break": "Pawn breaks", "manoeuvre": "Manoeuvres", "advance": "Other pawn moves", "move": "Piece moves"}


def show_found(found: Found, latest: bool, outputs: Sequence[Path], written: int, as_json: bool) -> None:
    for caveat in found.caveats:
        warn(caveat)
    if as_json:
        return print_json(found.to_json())
    noun = "synthetic game" if found.synthetic else "game"
    of_all = f" of {found.searched:,}" if found.query.pattern else ""
    conditions = "" if found.query.keep == ALL_GAMES else f" ({found.query.keep.description})"
    say(f"Found {count(found.games, noun)}{of_all}{conditions}.", "bold")
    if found.games:
        totals = f"White won {found.white:,}, drew {found.draws:,} and lost {found.black:,}. "
        out.print(Text(totals).append(result_bar(found)), soft_wrap=True)
    matches = found.matches[:MAX_ROWS_WITH_OUTPUT] if outputs else found.matches
    title = None if len(matches) == found.games else "The latest" if latest else "The highest rated"
    grid = Grid(">No.", "Players", "Result", "Date", *([">Ply"] if found.query.pattern else []), ">Moves", title=title)
    for match in matches:
        grid.add(*_cells(match), *([match.ply] if found.query.pattern else []), (match.plies + 1) // 2)
    grid.show()
    if outputs:
        out.print()
        say(f"Wrote {count(written, noun)} to {', '.join(map(str, outputs))}.")
    return None


def _cells(match: Match) -> tuple[object, ...]:
    return match.number, players_cell(match, match.event), match.result.replace("1/2", "½"), match.date


def show_plans(plans: Plans, pattern: Pattern, opening: Opening | None, keep: Filter, as_json: bool) -> None:
    for caveat in plans.caveats:
        warn(caveat)
    if as_json:
        return print_json(plans.to_json())
    has_score = plans.score and plans.games >= HANDFUL_GAMES
    score = (
        f"White scores {score_text(plans.score)}, once ratings are allowed for." if plans.score and has_score else ""
    )
    facts = count(plans.games, "game"), describe_filter(keep), score
    if pattern.position:
        show_board(pattern.board, caption(pattern.board, opening, facts, plans.synthetic))
    else:
        lines = [Text("Exactly these pawns\n", "bold"), *(Text(fact) for fact in facts if fact)]
        show_board(pattern.board, [*lines, *([Text(SYNTHETIC_GAMES, "yellow")] if plans.synthetic else [])])
    if not plans.games:
        out.print()
        say("No game comes to this. Try an earlier position, its pawns alone, or a wider filter.", "yellow")
    for side in chess.COLORS:
        name = chess.COLOR_NAMES[side].title()
        grid = Grid("", "Plan", ">Share", ">Games", f">{name} scores", title=f"{name}'s next ten moves")
        for kind, heading in KINDS.items():
            for at, route in enumerate(route for route in plans.of(side) if route.kind == kind):
                share, scores = plans.figures(route)
                grid.add(None if at else heading, route.text, share, f"{route.games:,}", scores)
        grid.show()
    models = Grid(">No.", "Players", "Result", "Date", "Shows", title="Model games")
    for model in plans.model_games:
        models.add(*_cells(model.game), model.shows and model.shows.text)
    return models.show()


def show_game(dataset: Dataset, number: int, pgn: str, ply: int | None, outputs: Sequence[Path], as_json: bool) -> None:
    from explorer_local.tables.whole_games import parsed

    match, game = match_at(dataset, number), parsed(pgn)
    moves, board = list(game.mainline_moves()), game.board()
    if as_json:
        fields = {name: value for name, value in match.to_json().items() if name != "ply"}
        return print_json(fields | {"fen": board.fen(), "moves": [move.uci() for move in moves], "pgn": pgn})
    for move in moves[:ply]:
        board.push(move)
    before = board.copy()
    shown = f"After {before.variation_san([before.pop()])}" if board.move_stack else "At the start"
    ending = ", ".join(filter(None, (match.result, game.headers.get("Termination", "").lower(), match.speed)))
    facts = match.event, match.date, ending, match.url, f"\n{shown}"
    lines = [
        Text(printable(match.players), "bold"),
        *(Text("\n".join(map(printable, fact.split("\n")))) for fact in facts if fact),
    ]
    show_board(board, [*lines, *([Text(SYNTHETIC_GAMES, "yellow")] if match.site == "synthetic" else [])])
    out.print()
    for line in pgn.partition("\n\n")[2].strip().splitlines():
        say(line)
    return say_written(outputs, "") if outputs else None
