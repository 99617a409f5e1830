"""The peer: an opening index as one would first write it with python-chess. `python -m benchmarks.plain_indexer PGN`"""

import sys
from collections import Counter
from itertools import islice
from pathlib import Path

import chess.pgn
import chess.polyglot


def main(path: Path) -> None:
    counts: Counter[tuple[int, str, str, int, str]] = Counter()
    with path.open() as text:
        while game := chess.pgn.read_game(text):
            tags, board = game.headers, game.board()
            rating = (int(tags["WhiteElo"]) + int(tags["BlackElo"])) // 400
            for move in islice(game.mainline_moves(), 50):
                counts[chess.polyglot.zobrist_hash(board), move.uci(), tags["TimeControl"], rating, tags["Result"]] += 1
                board.push(move)
    print(len(counts))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
