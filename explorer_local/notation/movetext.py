"""A pasted game as a flat list of tokens, from which a page shows its comments and variations."""

from typing import Any

import chess

from explorer_local.notation.pgn import Game, Line, Node, read_pgn
from explorer_local.notation.writing import COMMAND, GLYPHS

MAX_NESTING = 100
"""A deeper variation is shown as plain text."""


def describe_game(text: str, board: chess.Board) -> dict[str, Any] | None:
    """Return the title, start and tokens of the game in `text` whose main line leads to `board`.

    It is `None` if there is no such game, or if it has nothing but its main line's moves.
    """
    game = next(read_pgn(text, "The text"), None)
    if not game or game.main_line.moves != board.move_stack:
        return None
    tokens: list[dict[str, Any]] = []
    _add_line(game.main_line, tokens, {})
    title = _get_title(game)
    if not title and all(token["kind"] == "move" for token in tokens):
        return None
    return {"title": title, "fen": game.fen or "", "tokens": tokens}


def _get_title(game: Game) -> str:
    players = " – ".join(filter(None, (game.tag("white"), game.tag("black"))))
    result = None if game.row["result"] == "*" else game.row["result"]
    return ", ".join(filter(None, (players, players and result, game.tag("event"), game.row["date"])))


def _add_line(line: Line, tokens: list[dict[str, Any]], indices: dict[Node, int | None]) -> None:
    """Append the tokens of `line`. `indices` maps each node to the token of the move that leads to its position."""
    board, needs_number = line.nodes[0].board.copy(stack=False), True
    for node in line.nodes:
        indices[node] = indices[node.parent] if node.parent else None
        if node.move:
            number = f"{board.fullmove_number}." if board.turn == chess.WHITE else f"{board.fullmove_number}…"
            glyphs = node.glyph or "".join(GLYPHS.get(nag, "") for nag in node.nags)
            words = [
                number if needs_number or board.turn == chess.WHITE else "",
                board.san_and_push(node.move) + glyphs,
            ]
            tokens.append(
                {"kind": "move", "text": " ".join(filter(None, words)), "uci": node.uci, "parent": indices[node]}
            )
            indices[node], needs_number = len(tokens) - 1, False
        if comment := " ".join(COMMAND.sub(" ", " ".join([*node.remarks, *node.comments])).split()):
            tokens.append({"kind": "comment", "text": comment})
            needs_number = True
        for variation in node.variations:
            tokens.append({"kind": "open", "text": "("})
            if node.nesting < MAX_NESTING:
                _add_line(variation, tokens, indices)
            else:
                tokens.append({"kind": "comment", "text": variation.movetext})
            tokens.append({"kind": "close", "text": ")"})
            needs_number = True
