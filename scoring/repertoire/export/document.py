"""JSON: the summary, and the whole tree."""

from dataclasses import asdict
from typing import Any

import chess

from explorer_local.notation.position import sans_of
from scoring.engine.search import eval_fields
from scoring.estimate import honest_fields
from scoring.output.files import json_bytes
from scoring.repertoire.export.remarks import about, why
from scoring.repertoire.graph import Node, Origin, Step
from scoring.repertoire.reasons import Chosen
from scoring.repertoire.repertoire import Forecast, Prospects, Repertoire


def summary(repertoire: Repertoire) -> dict[str, Any]:
    return {
        "lines": len(repertoire.lines),
        "coverage": repertoire.coverage,
        "expected_score": repertoire.expected_score,
        "coverage_by_move": list(map(asdict, repertoire.coverage_by_move)),
        "shortfall": repertoire.shortfall,
        "synthetic": repertoire.synthetic,
        **({"opponent_games": basis.opponent_games} if (basis := repertoire.basis) and basis.opponent else {}),
        **(_own_games(repertoire, basis.own_games) if basis and basis.own else {}),
        "moves": len(repertoire.moves),
        **(_prospects(repertoire, repertoire.prospects) if repertoire.prospects else {}),
        **(_forecast(repertoire.forecast) if repertoire.forecast else {}),
    }


def _own_games(repertoire: Repertoire, games: int) -> dict[str, Any]:
    replaced = [
        {
            "moves": sans_of(node.board),
            "played": node.board.san(usual.move),
            "games": usual.games,
            "loss": usual.loss,
            "move": node.board.san(step.move),
        }
        for node, step, usual in repertoire.usual_moves
        if usual.move != step.move
    ]
    return {"own_games": games, "kept": len(repertoire.usual_moves) - len(replaced), "replaced": replaced}


def _prospects(repertoire: Repertoire, prospects: Prospects) -> dict[str, Any]:
    gap = prospects.commonest_gap
    return {
        "book_moves": prospects.book_moves,
        "commonest_gap": gap
        and {"moves": sans_of(gap.node.board), "reply": gap.node.board.san(gap.reply.move), "chance": gap.chance},
        **honest_fields(repertoire.honest_score, prospects.gain),
        "baseline": prospects.baseline.value,
        "games_needed": prospects.games_needed,
        "rating_model": asdict(prospects.ratings),
    }


def _forecast(forecast: Forecast) -> dict[str, Any]:
    return {
        "curve": [{"lines": lines, "score": score} for lines, score in forecast.curve.items()],
        "prior": {"games": forecast.prior_games, "slope": forecast.prior_slope},
    }


def _evidence(node: Node, step: Step) -> dict[str, Any]:
    """What a move of ours gains and risks."""
    known, reason = step.appraisal if node.is_ours else None, step.reason if isinstance(step.reason, Chosen) else None
    reply = reason and reason.best_reply
    return honest_fields(known and known.score, known and known.gain) | {
        "risk": reason and reason.risk,
        "best_reply": step.to.board.san(reply) if reply else None,
    }


def json_document(repertoire: Repertoire) -> bytes:
    def entry(node: Node, step: Step) -> dict[str, Any]:
        return {
            "san": node.board.san(step.move),
            "uci": step.move.uci(),
            "share": None if node.is_ours or step.origin is Origin.ENGINE else step.share,
            "games": step.games,
            "score": step.score,
            **_evidence(node, step),
            **eval_fields(step.eval),
            "opening": step.to.opening and asdict(step.to.opening),
            "why": why(node, step),
            "note": step.note.text,
            "by_engine": step.origin is Origin.ENGINE,
            "transposes": step.transposes,
            "plans": step.to.sequel.to_json() if step.to.sequel and step.is_first_way else None,
            "children": under(step.to) if step.is_first_way else [],
        }

    def under(node: Node) -> list[dict[str, Any]]:
        return [entry(node, step) for step in node.prepared]

    document = {
        "title": repertoire.title,
        "about": about(repertoire),
        "side": chess.COLOR_NAMES[repertoire.side],
        "fen": repertoire.root.board.fen(),
        **summary(repertoire),
        "tree": under(repertoire.root),
    }
    return json_bytes(document)
