"""One entry of a library at one moment. An edit makes a new one, which shares the positions that stay."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_
from typing import Self

import chess

from etl.model.errors import InputError
from etl.model.position_key import position_key
from explorer_local.notation.position import after, line_of
from scoring.library.loading import Loaded, load
from scoring.library.records import Header, Move, Position
from scoring.repertoire.notes import Note


@dataclass(frozen=True, eq=False)
class Saved:
    header: Header
    positions: Mapping[int, Position]
    """They go by their keys, so a transposition is one position."""

    @property
    def name(self) -> str:
        return self.header.name

    @property
    def is_homework(self) -> bool:
        return self.header.side is None

    @property
    def side(self) -> chess.Color:
        if self.header.side is None:
            raise InputError(f"{self.name} is homework, and not a repertoire.")
        return self.header.side

    @property
    def start(self) -> chess.Board:
        """The first start, with the moves that lead to it."""
        return self.graph.root.board.copy()

    @cached_property
    def graph(self) -> Loaded:
        """Its lines, without the alternatives."""
        return load(self.header, self.side, self.positions)

    def key_of(self, board: chess.Board) -> int:
        """Refuses a position that no written move leads to from a start."""
        if (key := position_key(board)) not in self.written:
            start = self.start
            hint = f" It starts after {line_of(start)}." if len(board.move_stack) < len(start.move_stack) else ""
            raise InputError(f"{self.name} does not reach {line_of(board)}.{hint}")
        return key

    @cached_property
    def written(self) -> set[int]:
        """The positions that the starts lead to, by alternatives too."""
        if self.is_homework:
            raise InputError(f"{self.name} is homework, and has no lines.")
        return self.below(start.key for start in self.header.starts)

    def below(self, keys: Iterable[int]) -> set[int]:
        return _reached(keys, lambda key: {move.to for move in self.positions[key].moves})

    def boards(self) -> Iterator[tuple[int, chess.Board]]:
        """Each written position with its key, parents first. The boards have no moves on their stacks."""
        waiting = {start.key: start.place.board() for start in self.header.starts}
        seen = set(waiting)
        while waiting:
            key, board = waiting.popitem()
            yield key, board
            for move in self.positions[key].moves:
                if move.to not in seen:
                    seen.add(move.to)
                    waiting[move.to] = after(board, chess.Move.from_uci(move.uci), stack=False)

    @cached_property
    def ways_in(self) -> Mapping[int, list[tuple[int, Move]]]:
        """The moves that lead to each position, each with the key of the position before it."""
        ways = defaultdict(list)
        for key, position in self.positions.items():
            for move in position.moves:
                ways[move.to].append((key, move))
        return ways

    def note_at(self, key: int) -> Note:
        """What the player wrote after any move that leads to the position."""
        is_start = key == self.header.starts[0].key
        notes = (move.note for _, move in self.ways_in.get(key, ()))
        return reduce(or_, notes, self.header.introduction if is_start else Note())

    @cached_property
    def anchored(self) -> set[int]:
        """The positions from which some choice or note of the player's is reached."""
        own = (key for key, position in self.positions.items() if any(m.is_players for m in position.moves))
        return _reached(own, lambda key: {before for before, _ in self.ways_in.get(key, ())})

    def must_stay(self, move: Move) -> bool:
        return move.is_players or move.to in self.anchored

    def chosen(self, key: int) -> Move | None:
        """Our move in a position of ours."""
        return next((m for m in self.positions[key].moves[:1] if (key, m.uci) not in self.header.bans), None)

    def with_positions(self, changed: Mapping[int, Position]) -> Self:
        """Puts these in, and drops the positions that no move leads to any more."""
        new = replace(self, positions={**self.positions, **changed})
        lost = (self.written | changed.keys()) - new.written
        lost -= new.below(new.positions.keys() - new.written - lost)  # A course may have moves before its start.
        return replace(new, positions={k: p for k, p in new.positions.items() if k not in lost}) if lost else new


def _reached(keys: Iterable[int], neighbours: Callable[[int], set[int]]) -> set[int]:
    found = set(waiting := list(keys))
    while waiting:
        new = neighbours(waiting.pop()) - found
        found |= new
        waiting += new
    return found
