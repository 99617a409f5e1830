"""A stored repertoire as PGN, with every line, alternative and comment.

A course keeps its chapters. One that no edit has touched is given back as it was written.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import chess
import chess.pgn

from explorer_local.notation import pgn
from explorer_local.notation.position import after
from explorer_local.notation.writing import COMMAND, tag_line
from scoring.library.position import step_at
from scoring.library.recording import course_positions
from scoring.library.records import Move, Position
from scoring.library.saved import Saved
from scoring.repertoire.chapters import Entry, read_chapters
from scoring.repertoire.course import course_of
from scoring.repertoire.export.pgn import comment_on, empty_game, joined, players_part
from scoring.repertoire.notes import DRAWING, Note, authors


@dataclass
class _Chapter:
    game: chess.pgn.Game
    places: list[tuple[chess.pgn.GameNode, int]] = field(default_factory=list)
    """Each node with the key of its position."""
    source: pgn.Game | None = None
    is_touched: bool = False

    def text(self) -> str:
        if not self.source:
            return self.game.accept(chess.pgn.StringExporter(columns=None))
        tags = "".join(tag_line(*tag) for tag in self.source.tags.values())
        if self.is_touched:
            return f"{tags}\n{self.game.accept(chess.pgn.StringExporter(headers=False, columns=None))}"
        moves = bytes(self.source.main_line.source).decode(errors="replace").strip()
        result = self.source.final_result or "*"
        return f"{tags}\n{moves}" if moves.endswith(result) else f"{tags}\n{moves}\n{result}"


def whole_pgn(saved: Saved, course: str) -> str:
    """`course` is the PGN that it was imported from, if it was."""
    writer = _Writer(saved)
    if course:
        writer.take(course)
    else:
        start = saved.header.starts[0]
        game = empty_game(saved.graph, start.place.board(), 1)
        writer.chapters.append(_Chapter(game, [(game.end(), start.key)]))
    writer.add_the_rest()
    writer.put_our_moves_first()
    if course and not any(chapter.is_touched for chapter in writer.chapters):
        return course
    return "".join(f"{chapter.text()}\n\n" for chapter in writer.chapters)


class _Writer:
    def __init__(self, saved: Saved) -> None:
        self.chapters = list[_Chapter]()
        self._saved, self._shown = saved, set[tuple[int, str]]()
        self._imported = dict[int, Position]()

    def take(self, text: str) -> None:
        saved, chapters = self._saved, read_chapters(text, self._saved.name)
        course = course_of(chapters, saved.name, saved.side)
        _, self._imported = course_positions(course, [])
        self.chapters = [self._chapter(game) for game in pgn.read_pgn(text, saved.name)]
        if saved.header.introduction != course.introduction:
            first = next(chapter for chapter in self.chapters if chapter.places[1:])
            first.game.comments, first.is_touched = _reworded(first.game.comments, saved.header.introduction), True

    def add_the_rest(self) -> None:
        """Writes each move that no chapter has, on its position's own line if it can. Model games come last."""
        for chapter in sorted(self.chapters, key=lambda chapter: chapter.game.headers["Result"] != "*"):
            waiting = [(node, key, node.board()) for node, key in chapter.places if any(self._unshown(key))][::-1]
            while waiting:
                node, key, board = waiting.pop()
                for move in self._unshown(key):
                    self._shown.add((key, move.uci))
                    added = self._add(chapter, node, board, move)
                    place = added, move.to, after(board, chess.Move.from_uci(move.uci), stack=False)
                    waiting.insert(len(waiting) if self._saved.positions[move.to].parent == key else 0, place)

    def put_our_moves_first(self) -> None:
        """A reader takes the first move of the first chapter that has one."""
        settled = set[int]()
        for chapter in self.chapters:
            while wrong := next(self._misleading(chapter, settled), None):
                node, ours = wrong
                if not node.has_variation(move := chess.Move.from_uci(ours.uci)):
                    self._add(chapter, node, node.board(), ours)
                node.promote_to_main(move)
                chapter.is_touched = True
            settled.update(key for node, key in chapter.places if node.variations)

    def _misleading(self, chapter: _Chapter, settled: set[int]) -> Iterator[tuple[chess.pgn.GameNode, Move]]:
        """The nodes at which a reader would take another move than ours, each with ours."""
        keys, seen = dict(chapter.places), set[int]()
        for node in _by_precedence(chapter.game):
            if (key := keys.get(node)) is None or key in seen or key in settled:
                continue
            seen.add(key)
            is_ours = self._saved.positions.get(key, Position()).is_ours
            if is_ours and (ours := self._saved.chosen(key)) and node.variations[0].move.uci() != ours.uci:
                yield node, ours

    def _unshown(self, key: int) -> Iterator[Move]:
        moves = self._saved.positions.get(key, Position()).moves
        return (move for move in moves if (key, move.uci) not in self._shown)

    def _add(self, chapter: _Chapter, node: chess.pgn.GameNode, board: chess.Board, move: Move) -> chess.pgn.GameNode:
        comment = comment_on(*step_at(self._saved, board, move), self._saved.side)
        added = node.add_variation(chess.Move.from_uci(move.uci), comment=comment, nags=move.note.nags)
        chapter.places.append((added, move.to))
        chapter.is_touched = True
        return added

    def _chapter(self, source: pgn.Game) -> _Chapter:
        game, start = chess.pgn.Game.from_board(source.nodes[0].board), source.nodes[0]
        game.headers["Result"], game.comments = source.final_result or "*", list(start.comments)
        chapter = _Chapter(game, [(game, start.key)] if source.nodes[1:] else [], source)
        made: dict[pgn.Node, chess.pgn.GameNode] = {start: game}
        for node in source.nodes[1:]:
            if node.parent not in made:
                continue
            if not node.uci:
                made[node] = made[node.parent]
            elif added := self._copied(chapter, made[node.parent], Entry(node.parent, node)):
                made[node] = added
        return chapter

    def _copied(self, chapter: _Chapter, parent: chess.pgn.GameNode, entry: Entry) -> chess.pgn.GameNode | None:
        """None for a move that has been taken out."""
        key, uci, comments = entry.before.key, entry.move.uci(), [*entry.after.remarks, *entry.after.comments]
        leading = list(entry.before.comments) if entry.before.parent and not entry.before.uci else []
        if not entry.move:
            return parent.add_variation(entry.move, comment=comments, starting_comment=leading)
        if not (move := self._saved.positions.get(key, Position()).move(uci)):
            chapter.is_touched = True
            return None
        if (imported := self._imported[key].move(uci)) and imported.note != move.note:
            comments, leading = [*entry.after.remarks, *_reworded(entry.after.comments, move.note)], []
            chapter.is_touched = True
        added = parent.add_variation(entry.move, comment=comments, starting_comment=leading, nags=entry.nags)
        self._shown.add((key, uci))
        chapter.places.append((added, move.to))
        return added


def _by_precedence(game: chess.pgn.Game) -> list[chess.pgn.GameNode]:
    """The nodes that have moves: the main line's, then its variations' in the order of the text, and so on."""
    found = list[tuple[int, chess.pgn.GameNode]]()
    waiting: list[tuple[int, chess.pgn.GameNode]] = [(0, game)]
    while waiting:
        nesting, node = waiting.pop()
        if node.variations:
            found.append((nesting, node))
            main, *others = node.variations
            waiting += [(nesting, main), *((nesting + 1, other) for other in reversed(others))]
    return [node for _, node in sorted(found, key=lambda pair: pair[0])]


def _reworded(comments: Sequence[str], note: Note) -> list[str]:
    """The commands and Tabiya's words of a comment, with this note in place of the player's words."""
    comment = " ".join(comments)
    text = joined(*COMMAND.findall(DRAWING.sub("", comment)), authors(comment)[0], players_part(note))
    return [text] if text else []
