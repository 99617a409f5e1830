"""A stored repertoire's moves for the page's tree, alternatives included. It makes no boards, so it is quick."""

from typing import Any

from scoring.library.loading import LoadedNode
from scoring.library.records import Move
from scoring.library.saved import Saved
from scoring.repertoire.graph import Origin


def outline(saved: Saved) -> dict[str, Any]:
    """`nodes` has the moves of each position by its key. A move with `first` is the one after which that is shown."""
    lines = saved.graph.by_key
    shown, waiting, nodes = set(lines), list(lines), dict[str, list[dict[str, Any]]]()
    while waiting:
        key = waiting.pop()
        node, moves = lines.get(key), []
        steps = {step.move.uci(): step for step in node.steps} if node else {}
        for move in (*saved.positions[key].moves, *_unwritten_ways(node)):
            step, is_new = steps.get(move.uci), move.to not in shown
            if is_new:
                shown.add(move.to)
                waiting.append(move.to)
            moves.append(
                {
                    "uci": move.uci,
                    "san": move.san,
                    "to": str(move.to),
                    "first": is_new or bool(step and step.is_first_way),
                    "share": step.share if step else None,
                    "kind": "alternative" if not step else "by-engine" if move.origin is Origin.ENGINE else "",
                    "noted": bool(move.note.comments),
                }
            )
        nodes[str(key)] = moves if saved.positions[key].is_ours else sorted(moves, key=lambda m: -(m["share"] or 0))
    starts = [
        {"key": str(start.key), "fen": start.place.fen, "play": start.place.play, "ply": lines[start.key].ply}
        for start in saved.header.starts
    ]
    return {"starts": starts, "nodes": nodes}


def _unwritten_ways(node: LoadedNode | None) -> list[Move]:
    """The replies that are not written, and yet are the only way left to a position."""
    return [
        Move(step.move.uci(), node.board.san(step.move), step.to.key)
        for step in (node.steps if node else ())
        if node and step.is_first_way and isinstance(step.to, LoadedNode) and not node.position.move(step.move.uci())
    ]
