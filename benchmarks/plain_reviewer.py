"""The peer of `tabiya review`: one engine, and each position of each game once, with the second-best move."""

import json
import sys
from pathlib import Path

import chess.engine
import chess.pgn


def main(games: str, program: str, nodes: str) -> None:
    searched, limit = 0, chess.engine.Limit(nodes=int(nodes))
    with chess.engine.SimpleEngine.popen_uci(program) as engine, Path(games).open() as text:
        while game := chess.pgn.read_game(text):
            board = game.board()
            for move in (*game.mainline_moves(), chess.Move.null()):
                if any(board.legal_moves):
                    engine.analyse(board, limit, multipv=2)
                    searched += 1
                board.push(move)
    print(json.dumps({"searched": searched}))


if __name__ == "__main__":
    main(*sys.argv[1:])
