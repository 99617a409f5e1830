"""A repertoire's graph, be it built or read from a course, as the library's records."""

import dataclasses
from collections.abc import Iterable

import chess
from msgspec.structs import replace

from etl.model.position_key import position_key
from scoring.engine.search import Eval
from scoring.library.records import Move, Place, Position, Start
from scoring.repertoire.chapters import Chapter
from scoring.repertoire.export.remarks import why
from scoring.repertoire.graph import Node, Origin, Step, outermost
from scoring.repertoire.notes import authors
from scoring.repertoire.reasons import Chosen, Kept, Recorded
from scoring.repertoire.repertoire import Repertoire

Boards = dict[int, chess.Board]


def built_positions(built: Repertoire) -> tuple[Boards, dict[int, Position]]:
    keys = {node: position_key(node.board) for node in built.in_order()}
    return _recorded(keys, {node: node.prepared for node in keys})


def course_positions(course: Repertoire, chapters: Iterable[Chapter]) -> tuple[Boards, dict[int, Position]]:
    """Takes every move, and any eval or words of Tabiya's that a chapter has for it."""
    keys = {node: key for key, node in course.nodes.items()}
    boards, positions = _recorded(keys, {node: node.steps for node in keys})
    for entry in (entry for chapter in chapters for entry in chapter.entries):
        words, _ = authors(entry.comment)
        value = Eval.if_any(entry.after.cp, entry.after.mate)
        if words or value:
            position, reason = positions[entry.before.key], Recorded(words, has_evidence=True) if words else None
            moves = (
                replace(move, eval=move.eval or value, reason=move.reason or reason)
                if move.uci == entry.after.uci
                else move
                for move in position.moves
            )
            positions[entry.before.key] = replace(position, moves=tuple(moves))
    return boards, positions


def starts_of(repertoire: Repertoire) -> tuple[Start, ...]:
    starts = outermost(repertoire.starts, lambda node: node.steps)
    return tuple(Start(position_key(node.board), Place.of(node.board)) for node in starts)


def _recorded(keys: dict[Node, int], steps: dict[Node, list[Step]]) -> tuple[Boards, dict[int, Position]]:
    parents = {step.to: keys[node] for node in keys for step in steps[node] if step.is_first_way}
    positions = {
        key: Position(
            node.is_ours, parents.get(node, 0), tuple(_move(node, s, keys[s.to]) for s in steps[node]), node.ends_line
        )
        for node, key in keys.items()
    }
    return {key: node.board for node, key in keys.items()}, positions


def _move(node: Node, step: Step, to: int) -> Move:
    has_reason = step.origin is not Origin.ENGINE and (isinstance(step.reason, Chosen) or _is_criticised(step))
    return Move(
        uci=step.move.uci(),
        san=node.board.san(step.move),
        to=to,
        origin=step.origin,
        appraisal=step.appraisal,
        eval=step.eval,
        reason=Recorded(why(node, dataclasses.replace(step, is_new=False))) if has_reason else None,
        note=step.note,
    )


def _is_criticised(step: Step) -> bool:
    return isinstance(step.reason, Kept) and bool(step.reason.loss)
