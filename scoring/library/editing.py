"""The player's own edits. Each is stored at once and needs no engine. `grow` then builds the lines below it."""

import dataclasses
from collections.abc import Callable, Sequence
from itertools import accumulate

import chess
from msgspec.structs import replace

from etl.model.errors import InputError
from etl.model.position_key import position_key
from explorer_local import Explorer
from explorer_local.notation.arguments import check_arguments
from explorer_local.notation.position import after, line_of
from explorer_local.tables.names import one_line
from scoring.library.changes import Edited, Figures, Room
from scoring.library.evidence import Evidence, quick_evidence
from scoring.library.records import Move, Position
from scoring.library.saved import Saved
from scoring.library.store import Library
from scoring.repertoire.graph import Origin
from scoring.repertoire.notes import Note

MAX_NOTE = 8000


@check_arguments
def set_move(
    library: Library, name: str, board: chess.Board, move: chess.Move, explorer: Explorer | None = None
) -> Edited:
    """At our turn the move becomes ours. At the opponent's it is a reply to prepare for. It lifts a ban on the move.

    The move that it replaces stays as an alternative, if the player chose or wrote anything there.
    """
    _check_legal(board, move)
    return set_line(library, name, board, [move], explorer)


def set_line(
    library: Library, name: str, board: chess.Board, moves: Sequence[chess.Move], explorer: Explorer | None
) -> Edited:
    """Do what `set_move` does for each of the legal `moves` from `board`, as one edit."""
    boards = list(accumulate(moves, after, initial=board))

    def edit(saved: Saved) -> tuple[Saved, str]:
        changed = saved
        with quick_evidence(saved, explorer) as evidence:
            for before, move in zip(boards, moves, strict=False):
                changed = _with_move(_with_ban(changed, before, move, is_banned=False), before, move, evidence)
        is_known = saved.positions[saved.key_of(board)].move(moves[0].uci())
        moves_text = line_of(boards[-1]) if moves[1:] else _at(board, moves[0])
        return changed, f"{'chose' if board.turn == saved.side or is_known else 'added'} {moves_text}"

    our_last_board = boards[-2] if boards[-2].turn == library.read(name).side else boards[-1]
    return _edited(library, name, edit, our_last_board, moves[-1])


@check_arguments
def ban_move(library: Library, name: str, board: chess.Board, move: chess.Move, *, lift: bool = False) -> Edited:
    """No builder plays the move again. A reply of the opponent's is taken out with its lines, and gets no new one."""
    _check_legal(board, move)

    def edit(saved: Saved) -> tuple[Saved, str]:
        key, changed = saved.key_of(board), _with_ban(saved, board, move, is_banned=not lift)
        position, is_ours = saved.positions[key], board.turn == saved.side
        if lift or not (written := position.move(move.uci())):
            return changed, f"{'allowed' if lift else 'banned'} {_at(board, move)}"
        moves = [other for other in position.moves if other is not written]
        moves += [written] if is_ours and saved.must_stay(written) else []
        ends_line = position.ends_line or all(other.origin is Origin.ENGINE for other in moves)
        position = replace(position, moves=tuple(moves), ends_line=ends_line)
        return changed.with_positions({key: position}), f"banned {_at(board, move)}"

    return _edited(library, name, edit, board, None)


@check_arguments
def write_note(library: Library, name: str, board: chess.Board, text: str) -> Edited:
    """Replaces the note on a position, which a PGN has after the move that leads there. Arrows and glyphs stay."""
    if len(words := one_line(text)) > MAX_NOTE:
        raise InputError(f"A note may have {MAX_NOTE:,} characters, and this has {len(words):,}.")

    def worded(note: Note, *, is_home: bool) -> Note:
        return dataclasses.replace(note, comments=(words,) if words and is_home else ())

    def edit(saved: Saved) -> tuple[Saved, str]:
        key, header, changed = saved.key_of(board), saved.header, dict[int, Position]()
        ways = sorted(saved.ways_in.get(key, ()), key=lambda way: way[0] != saved.positions[key].parent)
        if key == header.starts[0].key:
            header = replace(header, introduction=worded(header.introduction, is_home=not ways))
        elif not ways:
            raise InputError(f"No move of {saved.name} leads here. Write the note after the next move.")
        for before, move in ways:
            noted, position = replace(move, note=worded(move.note, is_home=not changed)), saved.positions[before]
            changed[before] = replace(position, moves=tuple(noted if m is move else m for m in position.moves))
        description = f"{'wrote' if words else 'removed'} the note on {line_of(board)}"
        return Saved(header, {**saved.positions, **changed}), description

    return Edited.of(library.change(name, edit))


def _edited(
    library: Library, name: str, edit: Callable[[Saved], tuple[Saved, str]], board: chess.Board, move: chess.Move | None
) -> Edited:
    """There is room below the board if we have no move there, or if our new move ends a line."""
    before, saved, made = library.change(name, edit)
    key = position_key(board)
    if board.turn != saved.side or key not in saved.positions or not any(board.legal_moves):
        return Edited(before, saved, made)
    ours = saved.chosen(key)
    if ours and not (move and ours.uci == move.uci() and not saved.positions[ours.to].moves):
        return Edited(before, saved, made)
    old, new = Figures.of(before), Figures.of(saved)
    lines = old.lines - new.lines + bool(ours)
    return Edited(before, saved, made, Room(board, max(lines, 1), max(old.moves - new.moves + bool(ours), 1)))


def _with_ban(saved: Saved, board: chess.Board, move: chess.Move, *, is_banned: bool) -> Saved:
    ban = position_key(board), move.uci()
    if (ban in saved.header.bans) == is_banned:
        return saved
    bans = (*saved.header.bans, ban) if is_banned else tuple(other for other in saved.header.bans if other != ban)
    return Saved(replace(saved.header, bans=bans), saved.positions)


def _with_move(saved: Saved, board: chess.Board, move: chess.Move, evidence: Evidence | None) -> Saved:
    key, reached = saved.key_of(board), after(board, move, stack=False)
    position, to, changed = saved.positions[key], position_key(reached), dict[int, Position]()
    if to not in saved.positions:
        new = Position(not position.is_ours, parent=key)
        changed[to] = evidence.measured(reached, new) if evidence else new
    if not (written := position.move(move.uci())):
        written = Move(move.uci(), board.san(move), to)
        written = evidence.measured(board, Position(moves=(written,))).moves[0] if evidence else written
    own = replace(written, origin=Origin.OWN, reason=None if written.origin is Origin.ENGINE else written.reason)
    others = [other for other in position.moves if other is not written]
    if position.is_ours:
        changed[key] = replace(position, moves=(own, *filter(saved.must_stay, others)))
    else:
        at = position.moves.index(written) if written in position.moves else len(others)
        changed[key] = replace(position, moves=(*others[:at], own, *others[at:]), ends_line=False)
    return saved.with_positions(changed)


def _check_legal(board: chess.Board, move: chess.Move) -> None:
    if move not in list(board.legal_moves):
        raise InputError(f"{move.uci()} is not legal after {line_of(board)}.")


def _at(board: chess.Board, move: chess.Move) -> str:
    return line_of(after(board, move))
