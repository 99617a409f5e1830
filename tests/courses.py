"""Synthetic courses of random moves, with comments, glyphs, alternatives and transpositions."""

import io
import random

import chess
import chess.pgn

WORDS = "Plan:", "trade", "the", "bishops", "Réti's", "idea", "50%", "(sharp)", "→", "e4-e5!", "[%cal Ge2e4]"


def random_course(seed, positions, chapters=8):
    """For White. Each position's moves come from a few, so that lines meet."""
    rng, games, seen = random.Random(seed), [chess.pgn.Game() for _ in range(chapters)], set()
    for number, game in enumerate(games, 1):
        game.headers.update(Event=f"Chapter {number}", ChapterName=f"Synthetic {number}")
    while len(seen) < positions:
        node, board = rng.choice(games), chess.Board()
        for _ in range(rng.randint(4, 24)):
            legal = sorted(board.legal_moves, key=str)
            if not legal:
                break
            is_free = board.turn == chess.BLACK and rng.random() < 0.3
            usual = random.Random(board.epd()).sample(legal[-12:], min(3, len(legal)))
            move = rng.choice(usual) if is_free or rng.random() < 0.03 else usual[0]
            if not node.has_variation(move):
                comment = " ".join(rng.choices(WORDS, k=rng.randint(1, 5))) if rng.random() < 0.3 else ""
                node.add_variation(move, comment=comment, nags=rng.sample([1, 2, 5, 14, 146], rng.random() < 0.1))
            node = node.variation(move)
            board.push(move)
            seen.add(board.epd())
    return "".join(f"{game}\n\n" for game in games)


def contents(text):
    """By python-chess: each position's moves in the order of precedence, each with its words, drawings and glyphs."""
    found, file = {}, io.StringIO(text)
    while game := chess.pgn.read_game(file):
        assert not game.errors
        entries, waiting = [], [(game, game.board(), 0)]
        while waiting:
            node, board, nesting = waiting.pop()
            for at, child in enumerate(node.variations):
                entries.append((nesting + bool(at), board.epd(), child))
                (later := board.copy(stack=False)).push(child.move)
                waiting.append((child, later, nesting + bool(at)))
        for _, epd, child in sorted(entries, key=lambda entry: entry[0]):
            said = found.setdefault(epd, {}).setdefault(child.move.uci(), set())
            said |= {*" ".join([*child.starting_comments, *child.comments]).split(), *child.nags}
    return found
