"""Shows a board, with a few lines about it at its side."""

from collections.abc import Iterable, Iterator

import chess
from rich.table import Table
from rich.text import Text

from etl.model.filter import ALL_GAMES, Filter
from explorer_local import Opening
from explorer_local.notation.position import line_of
from jobs.terminal.console import out
from jobs.terminal.text import printable
from scoring.output.synthetic import SYNTHETIC_GAMES

LIGHT, DARK, LAST_LIGHT, LAST_DARK = "#d8c09a", "#a98158", "#cdd26a", "#aaa23a"
WIDTH = 26


def show_board(board: chess.Board, lines: Iterable[Text], bottom: chess.Color = chess.WHITE) -> None:
    beside = Table.grid(padding=(0, 2))
    beside.add_column(width=WIDTH, no_wrap=True)
    beside.add_column(overflow="fold")
    beside.add_row(_diagram(board, bottom), Text("\n").join(lines))
    out.print(beside)


def _diagram(board: chess.Board, bottom: chess.Color) -> Text:
    files = range(8) if bottom == chess.WHITE else range(7, -1, -1)
    diagram = Text()
    for rank in reversed(files):
        diagram.append(f"{chess.RANK_NAMES[rank]} ", "dim")
        for file in files:
            diagram.append(*_square(board, chess.square(file, rank)))
        diagram.append("\n")
    return diagram.append("  " + "".join(f" {chess.FILE_NAMES[file]} " for file in files), "dim")


def _square(board: chess.Board, square: chess.Square) -> tuple[str, str]:
    """Gives a square's text and style. Without colours, letter case tells the sides apart."""
    piece = board.piece_at(square)
    if not out.color_system or out.no_color:
        return f" {piece.symbol() if piece else '.'} ", ""
    was_moved = bool(board.move_stack) and square in (board.peek().from_square, board.peek().to_square)
    is_light = bool(chess.BB_SQUARES[square] & chess.BB_LIGHT_SQUARES)
    ground = (LAST_LIGHT if is_light else LAST_DARK) if was_moved else (LIGHT if is_light else DARK)
    if not piece:
        return "   ", f"on {ground}"
    return (
        f" {chess.Piece(piece.piece_type, chess.BLACK).unicode_symbol()} ",
        f"{'#ffffff' if piece.color else '#000000'} on {ground}",
    )


def caption(board: chess.Board, opening: Opening | None, facts: Iterable[str], synthetic: bool) -> Iterator[Text]:
    if opening:
        yield Text(printable(f"{opening.eco} {opening.name}"), "bold")
    is_start = not board.move_stack and board.fen() == chess.STARTING_FEN
    yield Text("The starting position" if is_start else line_of(board))
    yield Text(f"{chess.COLOR_NAMES[board.turn].title()} to move\n")
    yield from (Text(printable(fact)) for fact in facts if fact)
    if synthetic:
        yield Text(SYNTHETIC_GAMES, "yellow")


def describe_filter(keep: Filter) -> str:
    """Return the conditions with the ratings that their bins cover, or nothing for all games."""
    return "" if keep == ALL_GAMES else keep.description
