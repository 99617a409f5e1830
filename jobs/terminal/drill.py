"""The drill in the terminal: shows a position, reads a move, and says how it went."""

import sys
from collections.abc import Callable

import chess
from rich.text import Text

from etl.model.errors import InputError
from explorer_local.notation.position import one_move
from jobs.terminal.console import out, say, warn
from jobs.terminal.views.board import caption, show_board
from scoring.library import Drill, Library
from scoring.library.drill import DrillLine, DrillMove
from scoring.library.memory import CardId

Judge = Callable[[chess.Board, chess.Move], bool | None]
"""Says whether a move is as good as the best, or None if that cannot be told."""


class Session:
    def __init__(self, library: Library, name: str, judge: Judge | None) -> None:
        self._library, self._name, self._judge = library, name, judge
        self._missed = set[CardId]()

    def run(self, *, practice: bool) -> None:
        """Goes on until nothing is left for today, or the player stops."""
        try:
            while line := self._drill().practice_line() if practice else self._drill().next_line(self._missed):
                self._play(line)
        except EOFError, KeyboardInterrupt:
            out.print()

    def _drill(self) -> Drill:
        return Drill(self._library, self._name)

    def _play(self, line: DrillLine) -> None:
        board = line.start.board()
        for move in line.moves:
            if move.card:
                self._show(board, move)
                self._ask(board, move, move.card)
            board.push(move.move)

    def _show(self, board: chess.Board, move: DrillMove) -> None:
        drill = self._drill()
        now = drill.standing()
        task = f"Find a better move than {board.san(move.went_wrong)}." if move.went_wrong else ""
        facts = task, "This one is new." if move.is_new else "", f"{now.due} due and {now.new_today} new to go."
        lines = list(caption(board, None, facts, drill.saved.header.synthetic))
        out.print()
        show_board(board, lines[1:] if move.went_wrong else lines, board.turn)

    def _ask(self, board: chess.Board, move: DrillMove, card: CardId) -> None:
        tried = _typed_move(board)
        is_right = tried == move.move or self._will_do(board, move, tried)
        self._drill().answer(card, is_right=is_right)
        solution = board.variation_san([move.move])
        if not is_right:
            self._missed.add(card)
            say(f"{f'Not {board.san(tried)}. ' if tried else ''}The move is {solution}.", "red" if tried else "bold")
        else:
            say(
                f"{solution} is right." if tried == move.move else f"That will do too. The engine has {solution}.",
                "green",
            )
        if not is_right or move.is_new or move.went_wrong:
            say(move.explanation, "dim")
            if move.note:
                say(f"Your note: {move.note}")

    def _will_do(self, board: chess.Board, move: DrillMove, tried: chess.Move | None) -> bool:
        if not (tried and move.went_wrong) or tried == move.went_wrong:
            return False
        try:
            verdict = self._judge(board, tried) if self._judge else None
        except InputError as error:
            warn(error.notice)
            verdict = None
        if verdict is None:
            warn("No eval tells whether that move is as good.")
        return bool(verdict)


def _typed_move(board: chess.Board) -> chess.Move | None:
    """None if the player asks to be shown. Text that is no legal move is no miss."""
    while True:
        out.print(Text("Your move (? shows it, q stops): ", "bold"), end="")
        if not (line := sys.stdin.readline()) or (text := line.strip("\ufeff \t\r\n")).lower() in ("q", "quit"):
            raise EOFError
        if text == "?":
            return None
        try:
            if text:
                return one_move(board, text)
        except InputError as error:
            warn(error.notice)
