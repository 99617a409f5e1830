"""Building within a stored repertoire: below one edit, or all of it again on newer games.

The engines work outside any transaction, and the result is merged into the repertoire as it is by then.
"""

import dataclasses
from collections.abc import Mapping
from math import ceil

import chess
from msgspec.structs import replace

from etl.model.errors import InputError
from etl.model.filter import Filter
from etl.model.notice import Remedy
from etl.model.position_key import position_key
from etl.model.progress import SILENT, Progress
from explorer_local import Explorer
from explorer_local.notation.arguments import check_arguments
from explorer_local.notation.position import line_of
from scoring.library.adding import measured
from scoring.library.changes import Edited, Room
from scoring.library.evidence import NO_ENGINE, Evidence
from scoring.library.recording import built_positions
from scoring.library.records import Move, Position
from scoring.library.saved import Saved
from scoring.library.store import Library
from scoring.moves.appraisal import Appraiser
from scoring.repertoire.builders.build import build, sources, starting_at
from scoring.repertoire.builders.choice import Wishes
from scoring.repertoire.chapters import read_chapters
from scoring.repertoire.course import is_synthetic
from scoring.repertoire.graph import Origin, Step
from scoring.repertoire.repertoire import Basis
from scoring.settings import Engines, Plan

LEAST_NEW_PLIES = 8
"""Lines from a late position run this far, though that is past the plan's depth."""


def depth_from(board: chess.Board, planned: int) -> int:
    return max(planned, len(board.move_stack) + LEAST_NEW_PLIES)


def grow(
    library: Library,
    name: str,
    room: Room,
    explorer: Explorer,
    *,
    lines: int | None = None,
    engines: Engines | None = None,
    amends: int | None = None,
    progress: Progress = SILENT,
) -> Edited:
    """Builds below one position, and leaves all else as it is. Without `lines`, it builds as much as was lost."""
    saved, board = library.read(name), room.board
    key, basis, known = saved.key_of(board), _basis(saved), saved.header.yardstick
    basis = dataclasses.replace(basis, plan=_plan_below(saved, room, lines))
    ours = (k for k, node in saved.graph.by_key.items() if node.is_ours)
    with sources(explorer, saved.side, board, basis, engines or Engines(), progress) as (study, replies):
        wishes = _wishes(saved, [*ours, key])
        built = build(starting_at(board, saved.side), study, replies, basis, wishes, known.prior if known else None)
        assert built.prospects
        evidence = Evidence(Appraiser(study, built.prospects.prior), replies, saved.side)
        grown = evidence.all_measured(*built_positions(built))
    description = f"built lines after {line_of(board)}"
    return Edited.of(library.change(name, lambda now: (_with_lines(now, key, grown), description), amends))


def grown_below(
    library: Library, edited: Edited, explorer: Explorer | None, lines: int | None, engines: Engines, progress: Progress
) -> Edited:
    """An edit together with the lines that it leaves room for. If those cannot be built, it stands without them."""
    if not edited.room:
        return edited
    try:
        if not explorer:
            raise InputError("There is no dataset.", Remedy.MAKE_DATASET)
        name, room, edit = edited.after.name, edited.room, edited.edit.id if edited.edit else None
        grown = grow(library, name, room, explorer, lines=lines, engines=engines, amends=edit, progress=progress)
    except InputError as error:
        progress.warn("The edit is stored, but no line was built below it.", error.notice)
        return edited
    return Edited(edited.before, grown.after, grown.edit or edited.edit)


@check_arguments
def rebuild(
    library: Library,
    name: str,
    explorer: Explorer,
    filter: Filter | None = None,
    *,
    lines: int | None = None,
    engines: Engines | None = None,
    progress: Progress = SILENT,
) -> Edited:
    """Builds again on the dataset's games, around the player's choices and notes. A course is only measured again."""
    saved = library.read(name)
    basis, side, start = _basis(saved), saved.side, saved.start
    if lines and not basis.plan:
        raise InputError(f"{saved.name} was imported, so a rebuild keeps its lines as they are.")
    plan = basis.plan and (
        dataclasses.replace(basis.plan, lines=lines, cover=None, learn=None) if lines else basis.plan
    )
    basis = dataclasses.replace(basis, filter=filter or basis.filter, plan=plan)
    # The dataset decides anew whether it is synthetic, unless it was imported from a synthetic file.
    course = library.course(saved) if saved.header.synthetic else ""
    header = replace(saved.header, basis=basis, synthetic=bool(course) and is_synthetic(read_chapters(course, name)))
    fresh, boards = dict[int, Position](), dict(saved.boards())
    with sources(explorer, side, start, basis, (engines or Engines()) if plan else NO_ENGINE, progress) as games:
        study, replies = games
        if not any(study.counts(each.place.board()).games or replies.own for each in header.starts):
            raise InputError(f"No game that passes the filter comes to the start of {saved.name}.", Remedy.WIDEN_FILTER)
        if plan:
            pinned = [key for key in saved.anchored if saved.positions[key].is_ours]
            built = build(starting_at(start, side), study, replies, basis, _wishes(saved, pinned))
            assert built.prospects
            evidence = Evidence(Appraiser(study, built.prospects.prior), replies, side)
            header = replace(header, basis=built.basis, training=built.training_tag)
            fresh = evidence.all_measured(*built_positions(built))
        else:
            evidence = Evidence(Appraiser.fitted(study, start), replies, side)
        unappraised = {key: _unappraised(saved.positions[key]) for key in boards}
        again = measured(Saved(header, unappraised), boards, evidence, progress)
    return Edited.of(library.change(name, lambda now: (_rebuilt(now, again, fresh), "rebuilt it")))


def _basis(saved: Saved) -> Basis:
    if not saved.header.basis:
        raise InputError(f"{saved.name} is homework, and not a repertoire.")
    return saved.header.basis


def _plan_below(saved: Saved, room: Room, lines: int | None) -> Plan:
    """The repertoire's plan, with the part of its budget that belongs to the position."""
    plan = _basis(saved).plan or Plan()
    plan = dataclasses.replace(plan, depth=depth_from(room.board, plan.depth))
    if lines or plan.counts_lines:
        return dataclasses.replace(plan, lines=lines or min(room.lines, plan.lines), cover=None, learn=None)
    cover = plan.cover and max(ceil(plan.cover * _chance(saved, room.board)), 1)
    return dataclasses.replace(plan, cover=cover, learn=plan.learn and room.moves)


def _chance(saved: Saved, board: chess.Board) -> float:
    """That of meeting a position, which need not have an answer yet."""
    graph, key = saved.graph, position_key(board)
    chances = graph.met
    if node := graph.by_key.get(key):
        return chances.get(node, 0.0)
    ways = ((node, reply) for node in graph.by_key.values() for reply in node.position.replies if reply.to == key)
    return sum(chances.get(node, 0.0) * reply.share for node, reply in ways)


def _wishes(saved: Saved, pinned: list[int]) -> Wishes:
    moves = {key: move for key in pinned if (move := saved.chosen(key))}
    return Wishes(
        {key: Step(chess.Move.from_uci(move.uci), move.origin) for key, move in moves.items()},
        {(key, chess.Move.from_uci(uci)) for key, uci in saved.header.bans},
    )


def _unappraised(position: Position) -> Position:
    return replace(position, moves=tuple(replace(move, appraisal=None) for move in position.moves))


def _with_lines(saved: Saved, root: int, grown: Mapping[int, Position]) -> Saved:
    """Adds the new lines as far as each runs through positions that had no move. Our own move gets its evidence."""
    changed, waiting = dict[int, Position](), [root] if root in saved.written else []
    while waiting:
        key = waiting.pop()
        old, new = saved.positions.get(key), grown[key]
        if key in changed or (old and saved.chosen(key) and key != root):
            continue
        if old and (ours := saved.chosen(key)) and not new.move(ours.uci):
            continue  # The player has chosen again meanwhile.
        changed[key] = _merged(saved, key, new, keeps_all=True)
        waiting += [move.to for move in changed[key].moves if new.move(move.uci)]
    return saved.with_positions(changed)


def _rebuilt(saved: Saved, again: Saved, fresh: Mapping[int, Position]) -> Saved:
    """`again` has the old positions as the new games measure them, and `fresh` those of the new build."""
    changed = {}
    for key in again.positions.keys() & saved.positions.keys():
        old, new = saved.positions[key], again.positions[key]
        moves = tuple(_kept(move, new.move(move.uci)) for move in old.moves)
        changed[key] = replace(new, parent=old.parent, ends_line=old.ends_line, moves=moves)
    own = {field: getattr(saved.header, field) for field in ("introduction", "bans")}
    now = Saved(replace(again.header, **own), {**saved.positions, **changed})
    return now.with_positions({key: _merged(now, key, new, keeps_all=False) for key, new in fresh.items()})


def _merged(saved: Saved, key: int, new: Position, *, keeps_all: bool) -> Position:
    """The builder's position, with the stored moves that must stay, and without banned ones."""
    old, bans = saved.positions.get(key, Position()), saved.header.bans
    moves = [_kept(stored, m) if (stored := old.move(m.uci)) else m for m in new.moves if (key, m.uci) not in bans]
    others = [move for move in old.moves if not new.move(move.uci) and (keeps_all or saved.must_stay(move))]
    if new.is_ours and others and others[0] is saved.chosen(key):
        return old  # The player has chosen this meanwhile.
    ends_line = new.ends_line and (old.ends_line or all(move.origin is Origin.ENGINE for move in others))
    parent = old.parent if keeps_all and old.parent else new.parent
    return replace(new, parent=parent, moves=(*moves, *others), ends_line=ends_line)


def _kept(stored: Move, new: Move | None) -> Move:
    """The move with its newer evidence, and with what the player made of it."""
    if not new:
        return stored
    is_players = stored.origin in (Origin.OWN, Origin.MODEL_GAME) or new.origin is Origin.OWN
    return replace(new, origin=stored.origin if is_players else new.origin, note=stored.note)
