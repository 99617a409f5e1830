"""The games of a PGN as trees, with their tags, variations, comments, glyphs, clocks and evals.

The kernel reads them with the grammar that indexing uses. Every game is given, and a broken one has a `flaw`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import chess

from etl._native import tidy_movetext
from etl.model.limits import MAX_PLY
from etl.model.position_key import position_key
from etl.model.rules import ClockUnit, Rules
from etl.sources.decompress import BLOCK_BYTES
from etl.sources.games import game_trees, parse_games
from explorer_local.notation.flaw import Flaw, FlawKind

if TYPE_CHECKING:
    from etl._native import PlacedFlaw, SelectedGame, Tree


@dataclass(eq=False, slots=True, kw_only=True)
class Node:
    """A move and the position after it, or the start of a line, with what is written after it."""

    parent: Node | None = field(repr=False)
    """The node of the position before the move. A variation's start has that of its own position."""
    uci: str | None
    """It is `None` at the start of a line, and `0000` for a null move."""
    key: int
    nesting: int
    """It is 0 in the main line, 1 in the variations of that, and so on."""
    glyph: str
    """The `!`, `?!` or the like that is written with the move."""
    nags: Sequence[int]
    remarks: Sequence[str]
    """The signs that stand apart from the move, such as `+-` and `N`."""
    comments: Sequence[str]
    """Each is on one line, and keeps commands such as `[%clk 0:05:00]` as text."""
    cp: int | None
    """The `[%eval]` from White's side, unless that is a `mate` in some moves."""
    mate: int | None
    clock: float | None
    """The `[%clk]` in seconds."""
    variations: list[Line] = field(default_factory=list, repr=False)
    """The lines that are given in place of this move."""
    _board: chess.Board | None = field(default=None, repr=False)

    @property
    def move(self) -> chess.Move:
        """The move, which is null and so false both for a null move and at the start of a line."""
        return chess.Move.from_uci(self.uci or "0000")

    @property
    def board(self) -> chess.Board:
        """The position, with the moves that lead to it. It is made when first asked for, and must not be changed."""
        if self._board is None:
            known, moves = self, []
            while known._board is None and known.parent:
                if known.uci:
                    moves.append(known.move)
                known = known.parent
            self._board = known._board.copy() if known._board else chess.Board()
            for move in reversed(moves):
                self._board.push(move)
        return self._board


@dataclass(eq=False, slots=True)
class Line:
    """The main line or a variation. It ends with its first null move, or before a move that cannot be played."""

    nodes: list[Node]
    """Its start, which has any comments before its first move, and then a node for each ply."""
    source: memoryview = field(repr=False)
    """Its movetext as the file has it."""

    @property
    def ucis(self) -> tuple[str, ...]:
        """The moves that are not null."""
        return tuple(node.uci for node in self.nodes if node.uci and node.uci != "0000")

    @property
    def moves(self) -> list[chess.Move]:
        return list(map(chess.Move.from_uci, self.ucis))

    @property
    def movetext(self) -> str:
        """All that is written in it, whether or not it can be played, on one line."""
        return tidy_movetext(self.source)


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    tags: dict[str, tuple[str, str]]
    """Each tag's name and value, by its name in lower case."""
    row: dict[str, Any]
    """Its row of the games table. The `result` is the tag's, else the one after the moves, else `*`."""
    fen: str | None
    """The start, where that is not the usual one."""
    main_line: Line
    nodes: list[Node]
    """The nodes of all lines, in the order of the text."""
    has_movetext: bool
    """Whether any move is written, even one that was not played."""
    final_result: str | None
    """The result that is written after the moves."""
    flaw: Flaw | None
    """Why indexing would skip the game. A null move in the main line is one such flaw."""
    variation_flaw: Flaw | None
    """The first move in a variation that cannot be played. A null move is none here."""
    is_cut_off: bool
    """Whether the input seems to stop within the game."""
    doubts: dict[str, str]
    """The value of each tag that could not be read for certain, by the kind of doubt."""

    def tag(self, name: str) -> str | None:
        """Returns the value of the tag with this lower-case name, unless it is missing, empty or `?`."""
        _, value = self.tags.get(name, ("", ""))
        return None if value in ("", "?") else value


def read_pgn(
    text: str | bytes | bytearray, name: str, *, is_cut_off: bool = False, clock_unit: ClockUnit | None = None
) -> Iterator[Game]:
    """Yields each game as it is read. Errors call the text by `name`, and `is_cut_off` says that it stops short."""
    data = text.encode(errors="replace") if isinstance(text, str) else text
    blocks = (bytes(data[at : at + BLOCK_BYTES]) for at in range(0, len(data), BLOCK_BYTES))
    for tree, row in game_trees(name, blocks, Rules.of(MAX_PLY, clock_unit=clock_unit), is_cut_off=is_cut_off):
        yield _game(tree, row)


def read_selected_games(games: Sequence[SelectedGame], name: str, clock_unit: ClockUnit | None) -> Iterator[Game]:
    """Yield the tree of each game that a `GameSelector` has selected."""
    trees = parse_games(name, (game["text"] for game in games), Rules.of(MAX_PLY, clock_unit=clock_unit))
    for game, (tree, row) in zip(games, trees, strict=True):
        tree["is_cut_off"] = game["is_cut_off"]
        yield _game(tree, row)


def _game(tree: Tree, row: dict[str, Any]) -> Game:
    text = memoryview(tree["text"])
    lines = [Line([], text[slice(*line["span"])]) for line in tree["lines"]]
    nodes: list[Node] = []
    for given in tree["nodes"]:
        node = Node(
            parent=None if given["parent"] is None else nodes[given["parent"]],
            uci=given["uci"],
            key=given["key"],
            nesting=tree["lines"][given["line"]]["nesting"],
            glyph=given["glyph"],
            nags=given["nags"] or (),
            remarks=given["remarks"] or (),
            comments=given["comments"] or (),
            cp=given["cp"],
            mate=given["mate"],
            clock=given["clock"],
        )
        if not nodes and tree["fen"]:
            node._board = chess.Board(tree["fen"])
        if node.uci == "0000":
            node.key = position_key(node.board)
        nodes.append(node)
        lines[given["line"]].nodes.append(node)
    for line, place in zip(lines, tree["lines"], strict=True):
        if place["after"] is not None:
            nodes[place["after"]].variations.append(line)
    return Game(
        tags={name.lower(): (name, value) for name, value in tree["tags"]},
        row=row,
        fen=None if tree["fen"] == chess.STARTING_FEN else tree["fen"],
        main_line=lines[0],
        nodes=nodes,
        has_movetext=tree["has_movetext"],
        final_result=tree["final_result"],
        flaw=_flaw(tree["flaw"], nodes),
        variation_flaw=_flaw(tree["variation_flaw"], nodes),
        is_cut_off=tree["is_cut_off"],
        doubts=dict(tree["doubts"]),
    )


def _flaw(found: PlacedFlaw | None, nodes: Sequence[Node]) -> Flaw | None:
    if found is None:
        return None
    return Flaw(FlawKind(found["kind"]), found["text"], nodes[found["after"]].board, found["line_number"])
