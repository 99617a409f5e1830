"""Commands that the terminal offers, written so that a shell takes any name in them as text."""

import shlex

import chess

from explorer_local.notation.position import line_of


def typed(*words: str) -> str:
    """A command as a shell takes it."""
    return shlex.join(["tabiya", *words])


def adding(name: str, board: chess.Board, reply: str) -> str:
    """The command that adds a reply."""
    fen = [] if board.root() == chess.Board() else ["--fen", board.root().fen()]
    return typed("library", "set", name, reply, *fen, "--moves", line_of(board) if board.move_stack else "")
