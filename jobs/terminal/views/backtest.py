"""A back-test: the score beside the baseline, and what to mend."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import chess

from etl.model.words import count
from explorer_local.notation.position import after, line_of, sans_of
from jobs.terminal.console import Grid, out, print_json, say
from jobs.terminal.views.repertoire import coverage_grid
from scoring.backtest import Backtest, Estimate
from scoring.engine.search import eval_fields
from scoring.estimate import clamped
from scoring.output.figures import HANDFUL_GAMES, points_text, score_text
from scoring.output.synthetic import SYNTHETIC_GAMES
from scoring.repertoire.course import conflicts
from scoring.repertoire.export.remarks import describe_games, numbered

SHOWN, LISTED = 10, 100
"""Rows of a table, and the lines and gaps in JSON."""
REFUTATION_PLIES = 6
NOTABLE_SHARE = 0.005


def score_fields(score: Estimate) -> dict[str, Any]:
    return {"score": clamped(score.value), "interval": score.score_interval}


def headline(result: Backtest) -> dict[str, Any]:
    return {
        "coverage": result.coverage,
        **score_fields(result.score),
        "gain": result.gain.value,
        "gain_interval": result.gain.interval,
        "unjudged": result.scored.unjudged,
    }


def _where(board: chess.Board) -> dict[str, Any]:
    return {"moves": sans_of(board), "fen": board.fen()}


def _document(result: Backtest) -> dict[str, Any]:
    document = {
        "games": result.games,
        **headline(result),
        "baseline": score_fields(result.baseline)["score"],
        "unknown": result.covered.unknown,
        "overlap": result.overlap,
        "synthetic": result.synthetic,
        "starts": [_where(board) | {"games": games} for board, games in result.starts],
        "coverage_by_move": list(map(asdict, result.covered.by_move)),
        "worst_lines": [
            _where(line.board) | {"chance": line.chance, "games": line.games} | score_fields(line.score)
            for line in result.worst_lines[:LISTED]
        ],
        "gaps": [
            _where(gap.node.board)
            | {"reply": gap.node.board.san(gap.reply.move), "chance": gap.chance, "games": gap.reply.games}
            for gap in result.covered.gaps[:LISTED]
        ],
        "conflicts": [
            _where(each.board) | {"kept": each.board.san(each.kept), "dropped": list(map(each.board.san, each.dropped))}
            for each in conflicts(result.course)
        ],
    }
    if result.refuted is not None:
        document["refuted"] = [
            {
                **_where(each.board),
                "move": each.board.san(each.move),
                "chance": each.chance,
                "loss": each.loss,
                **eval_fields(each.refutation.eval),
                "best": each.board.san(each.best) if each.best else None,
                "refutation": each.refutation.san(after(each.board, each.move)),
            }
            for each in result.refuted
        ]
    return document


def show_backtest(result: Backtest, as_json: bool) -> None:
    if as_json:
        print_json(_document(result))
        return
    course, side = result.course, result.course.side
    start = line_of(result.starts[0][0]) if len(result.starts) == 1 else count(len(result.starts), "start")
    say(f"{course.title}: {count(len(course.our_moves), 'move')} for {chess.COLOR_NAMES[side].title()}", "bold")
    say(f"Tested on {count(result.games, 'game')} from {start}{describe_games(result.filter, result.holdout)}.")
    if len(result.starts) > 1:
        starts = sorted(result.starts, key=lambda start: -start[1])
        _show("Starts", ("Position", ">Games"), [(line_of(board), f"{games:,}") for board, games in starts])
    coverage_grid(result.covered.by_move).show()
    _show(
        "The worst lines",
        ("Line", ">Chance", ">Games", ">Score"),
        [
            (_line(w.board), f"{w.chance:.1%}", f"{w.games:,}", score_text(w.score))
            for w in result.worst_lines
            if w.games >= HANDFUL_GAMES
        ],
    )
    _show(
        "The commonest replies that it lacks",
        ("After", "Reply", ">Chance", ">Games"),
        [
            (_line(gap.node.board), numbered(gap.node, gap.reply), f"{gap.chance:.1%}", f"{gap.reply.games:,}")
            for gap in result.covered.gaps
        ],
    )
    _show(
        "Conflicts",
        ("After", "Taken", "Left out"),
        [(_line(c.board), c.board.san(c.kept), ", ".join(map(c.board.san, c.dropped))) for c in conflicts(course)],
    )
    _show(
        "Moves that the engine refutes",
        ("Line", ">Loss", "Better", "Refutation"),
        [
            (
                _line(board := after(each.board, each.move)),
                f"{each.loss:.2f}",
                each.best and each.board.san(each.best),
                " ".join(each.refutation.san(board, REFUTATION_PLIES)),
            )
            for each in result.refuted or ()
        ],
    )
    out.print()
    _verdict(result)


def _line(board: chess.Board) -> str:
    """With the FEN that it starts from, if that is not the usual one."""
    root = board.root()
    return line_of(board) if root == chess.Board() or not board.move_stack else f"{root.fen()}: {line_of(board)}"


def _show(title: str, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    grid = Grid(*headings, title=f"{title} ({SHOWN} of {len(rows):,})" if len(rows) > SHOWN else title)
    for row in rows[:SHOWN]:
        grid.add(*row)
    grid.show()


def _verdict(result: Backtest) -> None:
    if result.refuted == []:
        say("The engine refutes no move.")
    say(
        f"Coverage {result.coverage:.0%}. Score {score_text(result.score)}; all games {score_text(result.baseline)}.",
        "bold",
    )
    low, high = result.gain.interval
    verdict = "a real gain" if low > 0 else "a real loss" if high < 0 else "these games cannot tell it from none"
    if result.overlap:
        verdict = f"no verdict, since {result.overlap:.0%} of these games built the repertoire"
    elif result.overlap is None and result.course.training is not None:
        verdict = "no verdict, since these games may have built the repertoire"
    say(f"The difference is {points_text(result.gain)} points: {verdict}.", "bold")
    say("Scores are adjusted for the players' ratings, with 95% intervals.", "dim")
    if (unjudged := result.scored.unjudged) >= NOTABLE_SHARE:
        say(f"{unjudged:.0%} of games come to a move with too few test games to judge. It counts as average.", "dim")
    if (unknown := result.covered.unknown) >= NOTABLE_SHARE:
        say(f"For {unknown:.0%}, the test games run out before the line does. They do not count as covered.", "dim")
    if result.synthetic:
        say(SYNTHETIC_GAMES, "yellow")
