"""Shows evals, complexity and candidates, with all the reasoning."""

from collections.abc import Sequence
from typing import Any

import chess

from etl.model.words import count
from explorer_local.notation.position import after
from jobs.terminal.console import Grid, out, print_json, say, warn
from jobs.terminal.views.board import caption, describe_filter, show_board
from scoring.engine.search import Search, eval_fields
from scoring.estimate import honest_fields
from scoring.moves.appraisal import Appraiser
from scoring.moves.candidates import Candidate
from scoring.moves.complexity import Complexity
from scoring.moves.prior import Appraisal
from scoring.moves.study import Study
from scoring.output.figures import HANDFUL_GAMES, points_text, score_text
from scoring.settings import Method

SHOWN_PLIES = 10
EXPLAINED_CANDIDATES = 3
SCORES = {
    "published": "Scores are shrunk toward 50%.",
    "adaptive": "Scores allow for ratings, and are shrunk. A move gains points on the usual choices, and risks pawns "
    "against the best reply.",
}


def _figure(value: float | None) -> str | None:
    """Writes a figure with two decimals, and leaves the cell of an unknown one empty."""
    return None if value is None else f"{value:.2f}"


def _show_position(study: Study, board: chess.Board, *facts: str) -> None:
    explorer, games = study.explorer, count(study.counts(board).games, "game")
    lines = caption(
        board,
        explorer.openings.on_the_way(board),
        (games, describe_filter(study.filter), *facts),
        explorer.dataset.manifest.synthetic,
    )
    show_board(board, lines, bottom=board.turn)


def synthetic_field(study: Study) -> dict[str, bool]:
    return {"synthetic": True} if study.explorer.dataset.manifest.synthetic else {}


def show_search(board: chess.Board, search: Search | None, as_json: bool) -> None:
    if not search:
        warn("No eval of this position is stored. `tabiya evals fill --positions 1` with the same position makes one.")
    if as_json:
        lines = [{**eval_fields(line.eval), "moves": line.san(board)} for line in search.lines] if search else []
        best = search.best.san(board, 1) if search else []
        facts = {name: getattr(search, name, None) for name in ("depth", "nodes", "source")}
        print_json(
            {
                **eval_fields(search.best.eval if search else None),
                "best": best[0] if best else None,
                **facts,
                "lines": lines,
            }
        )
    elif search:
        effort = f", depth {search.depth}, {search.nodes:,} nodes" if search.nodes else ""
        show_board(board, caption(board, None, [f"Eval {search.best.eval}", f"Source: {search.source}{effort}"], False))
        grid = Grid(">Eval", "Line")
        for line in search.lines:
            if line.moves:
                grid.add(line.eval, board.variation_san(list(map(chess.Move.from_uci, line.moves[:SHOWN_PLIES]))))
        grid.show()


def _replies_json(board: chess.Board, measured: Complexity) -> list[dict[str, Any]]:
    return [
        {
            "san": board.san(r.played.move),
            "games": r.played.games,
            "share": r.share,
            **eval_fields(r.eval),
            "loss": r.loss,
        }
        for r in measured.replies
    ]


def _replies(board: chess.Board, measured: Complexity, title: str | None = None) -> Grid:
    grid = Grid("Reply", ">Games", ">Share", ">Eval", ">Loss", ">Weight", ">Adds", title=title)
    for reply in measured.replies:
        weight = measured.weight(reply)
        parts = () if weight is None else (f"{weight:.1%}", _figure(weight * (reply.loss or 0)))
        grid.add(
            board.san(reply.played.move),
            f"{reply.played.games:,}",
            f"{reply.share:.1%}",
            reply.eval or "?",
            _figure(reply.loss),
            *parts,
        )
    if measured.baseline is not None:
        grid.add("Complexity", *[None] * 5, _figure(measured.value), style="bold")
    return grid


def show_complexity(study: Study, board: chess.Board, measured: Complexity, method: Method, as_json: bool) -> None:
    if as_json:
        print_json(
            {"complexity": measured.value, "games": measured.games, "replies": _replies_json(board, measured)}
            | synthetic_field(study)
        )
        return
    _show_position(study, board, f"Complexity {_figure(measured.value) or 'unknown'}")
    _replies(board, measured).show()
    if measured.baseline is not None:
        white = measured.baseline if board.turn == chess.WHITE else -measured.baseline
        origin = "the best move" if method.baseline == "best" else "the replies' mean"
        out.print(
            f"\nReplies with {method.min_share:.0%} of games or more. "
            f"Losses are from {origin}, {white:+.2f}. Evals are White's.",
            style="dim",
        )


def _candidate_json(board: chess.Board, candidate: Candidate, known: Appraisal | None) -> dict[str, Any]:
    signals, measured = candidate.signals, candidate.complexity
    return {
        "san": board.san(candidate.move),
        **eval_fields(candidate.eval),
        "games": candidate.games,
        **signals._asdict(),
        **({} if candidate.eval else {"engine": None}),
        "weights": candidate.evidence.weights._asdict(),
        "score": candidate.score,
        "rejected": candidate.rejected,
        "loss": candidate.loss,
        "shrunk_score": candidate.evidence.score,
        **honest_fields(known and known.score, known and known.gain),
        "replies": _replies_json(after(board, candidate.move), measured) if measured else [],
    }


def _practice(candidate: Candidate, known: Appraisal | None) -> list[str | None]:
    if candidate.evidence.weighting == "published":
        return [f"{candidate.evidence.score:.1%}"]
    if not known or candidate.games < HANDFUL_GAMES:
        return [None, None, _figure(candidate.loss)]
    return [score_text(known.score), points_text(known.gain), _figure(candidate.loss)]


def show_candidates(
    appraiser: Appraiser, board: chess.Board, found: Sequence[Candidate], method: Method, as_json: bool
) -> None:
    study, appraisals = appraiser.study, appraiser.moves(board)
    if as_json:
        listed = [_candidate_json(board, candidate, appraisals.get(candidate.move)) for candidate in found]
        print_json({"candidates": listed} | synthetic_field(study))
        return
    _show_position(study, board, f"Play {board.san(found[0].move)}" if found else "No move has an eval or five games.")
    practice = (">Scores",) if method.weighting == "published" else (">Scores", ">Gains", ">Risks")
    grid = Grid("Move", ">Eval", ">Games", *practice, ">Engine", ">Results", ">Complex.", ">Weights", ">Blend", "")
    for c in found:
        signals = (
            _figure(c.signals.engine if c.eval else None),
            _figure(c.signals.database),
            _figure(c.signals.complexity),
        )
        weights = "/".join(f"{100 * weight:.0f}" for weight in c.evidence.weights)
        style = "dim" if c.rejected else "bold" if c is found[0] else None
        blend = None if c.score is None else f"{c.score:.3f}"
        grid.add(
            board.san(c.move),
            c.eval or "?",
            f"{c.games:,}",
            *_practice(c, appraisals.get(c.move)),
            *signals,
            weights,
            blend,
            "rejected" if c.rejected else None,
            style=style,
        )
    grid.show()
    if found:
        out.print()
        say(SCORES[method.weighting], "dim")
        say("The three signals run from 0 to 1, and the weights are theirs.", "dim")
    if any(not c.rejected and (c.score or 0) > (found[0].score or 0) for c in found):
        say(
            f"{board.san(found[0].move)} is the most played of the moves "
            f"within {found[0].evidence.tolerance:.3f} of the top blend.",
            "dim",
        )
    if any(c.rejected for c in found):
        say(f"A rejected move loses more than {method.max_loss} pawns against the best.", "dim")
    for c in found[:EXPLAINED_CANDIDATES]:
        if c.complexity:
            _replies(after(board, c.move), c.complexity, f"After {board.variation_san([c.move])}").show()
