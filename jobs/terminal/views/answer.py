"""Shows the explorer's answer."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

import chess
from rich.text import Text

from etl.model.filter import Filter
from etl.model.words import count
from explorer_local import Answer, Game
from explorer_local.tables.counts import Results
from jobs.terminal.console import Grid, out, print_json, say, warn
from jobs.terminal.remedies import for_terminal
from jobs.terminal.text import printable
from jobs.terminal.views.board import caption, describe_filter, show_board
from scoring.engine.search import Search, get_search_fields

BAR_WIDTH = 22
SEGMENTS = (("#000000 on #eeeeee", "#"), ("#ffffff on #888888", "="), ("#ffffff on #333333", "."))
"""White's wins, draws and Black's wins each have a style, and a character for terminals without colours."""
SHOWN_EXAMPLES = 3

Evals = Mapping[chess.Move | None, Search]
"""This maps a move to the eval after it, and `None` to the eval of the position itself."""


def print_answer(answer: Answer, evals: Evals) -> None:
    """Prints the answer as JSON, with an eval on the position and on each move that has one."""
    if answer.empty_reason:
        warn(answer.empty_reason)
    document = answer.to_json()
    if None in evals:
        document |= get_search_fields(evals[None])
    for played, fields in zip(answer.counts.moves, document["moves"], strict=True):
        if played.move in evals:
            fields |= get_search_fields(evals[played.move])
    print_json(document)


def show_answer(answer: Answer, evals: Evals, keep: Filter, players: Sequence[str], color: chess.Color | None) -> None:
    whose = "" if color is None else f" of {', '.join(players)} as {chess.COLOR_NAMES[color].title()}"
    facts = (
        count(answer.counts.games, "game") + whose,
        describe_filter(keep),
        _describe_eval(evals[None]) if None in evals else "",
    )
    show_board(
        answer.board, caption(answer.board, answer.opening, facts, answer.synthetic), bottom=color is not chess.BLACK
    )
    if answer.empty_reason:
        out.print()
        say(for_terminal(answer.empty_reason), "yellow")
        return
    _moves(answer, evals).show()
    _examples(answer).show()


def _describe_eval(search: Search) -> str:
    return f"Eval {search.best.eval}" + (f" at depth {search.depth}" if search.depth else " from the games' comments")


def _moves(answer: Answer, evals: Evals) -> Grid:
    has_evals = any(evals)
    ratings = (">Rating",) if answer.performances is None else (">Opponent", ">Perf.")
    has_depths = any(search.depth for move, search in evals.items() if move)
    eval_heading = [">Eval", ">Depth"][: has_evals + has_depths]
    grid = Grid("Move", ">Games", ">Share", "White / draw / Black", *ratings, *eval_heading, "Opening")
    grid.columns[0].no_wrap = grid.columns[3].no_wrap = True
    for counts in answer.counts.moves:
        move, opening = counts.move, answer.move_openings[counts.move]
        played = answer.performances and answer.performances[move]
        figures = (played.average_opponent_rating, played.rating) if played else (counts.average_rating,)
        search = evals.get(move)
        share = counts.games / answer.counts.games
        family = answer.opening and answer.opening.name.split(":")[0]
        name = opening and opening.name.removeprefix(f"{family}: ")
        grid.add(
            answer.board.san(move),
            f"{counts.games:,}",
            f"{share:.1%}",
            result_bar(counts),
            *figures,
            *((search.best.eval, search.depth) if search else (None, None))[: len(eval_heading)],
            name,
        )
    if len(answer.counts.moves) > 1:
        grid.add("All", f"{answer.counts.games:,}", None, result_bar(answer.counts), style="bold")
    return grid


def result_bar(results: Results) -> Text:
    numbers = results.white, results.draws, results.black
    edges = [round(BAR_WIDTH * total / results.games) for total in accumulate(numbers, initial=0)]
    has_colors = out.color_system and not out.no_color
    bar = Text()
    for number, (start, end), (style, filling) in zip(numbers, pairwise(edges), SEGMENTS, strict=True):
        label, width = f"{number / results.games:.0%}", end - start
        if len(label) > width:
            label = ""
        bar.append(label.center(width, " " if has_colors else filling), style)
    return bar


def _examples(answer: Answer) -> Grid:
    top = answer.examples.top[:SHOWN_EXAMPLES]
    recent = [example for example in answer.examples.recent if example not in top][:SHOWN_EXAMPLES]
    grid = Grid("Game", ">No.", "Move", "Players", "Result", "Month")
    for kind, examples in ("Top", top), ("Recent", recent):
        for move, game in examples:
            result, month = game.result.replace("1/2", "½"), game.date and game.date[:7]
            grid.add(
                kind,
                answer.examples.numbers.get((move, game)),
                answer.board.san(move),
                players_cell(game),
                result,
                month,
            )
    return grid


def players_cell(game: Game, event: str | None = None) -> Text:
    """The players, above the game's address or else its event."""
    below = game.url or event
    return Text(printable(game.players)).append(f"\n{printable(below)}" if below else "", "dim")
