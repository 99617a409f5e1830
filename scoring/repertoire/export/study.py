"""The limits of a Lichess study, and the chapters that fit them."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from etl.model.notice import Remedy
from etl.model.progress import Progress
from explorer_local.notation.pgn import read_pgn
from scoring.repertoire.graph import Node, Step
from scoring.repertoire.repertoire import Path
from scoring.settings import PgnStyle

MAX_CHAPTERS = 64
MAX_CHAPTER_CHARACTERS = 100_000
MAX_CHAPTER_MOVES = 3000
CHAPTER_LINES = 6
"""A chapter is split until it has this few lines, as long as the study has room."""
HEADER_CHARACTERS, MOVE_CHARACTERS = 2500, 30
"""Upper bounds of a chapter's tags and given moves, and of a move with its number, glyphs and brackets."""


def count_shared_plies(a: Path, b: Path) -> int:
    return next((ply for ply, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def split_into_chapters(
    groups: Sequence[list[Path]], get_comment_length: Callable[[Node, Step], int], introduction_length: int
) -> list[list[Path]]:
    """Split the paths of each start, first so that every chapter fits, and then so that the chapters are small."""

    def is_within_limits(paths: Sequence[Path]) -> bool:
        moves = [*paths[0], *(move for a, b in pairwise(paths) for move in b[count_shared_plies(a, b) :])]
        move_count = len(moves) + len(paths[0][0][0].board.move_stack)
        character_count = sum(MOVE_CHARACTERS + get_comment_length(*move) for move in moves)
        return (
            move_count < MAX_CHAPTER_MOVES
            and HEADER_CHARACTERS + introduction_length + character_count <= MAX_CHAPTER_CHARACTERS
        )

    def split_oversized_chapter(paths: list[Path]) -> list[list[Path]]:
        if len(paths) == 1 or is_within_limits(paths):
            return [paths]
        return [chapter for half in _bisect_paths(paths) for chapter in split_oversized_chapter(half)]

    chapters = [chapter for paths in groups for chapter in split_oversized_chapter(paths)]
    while len(chapters) < MAX_CHAPTERS and len(largest := max(chapters, key=len)) > CHAPTER_LINES:
        fork = min(count_shared_plies(largest[0], path) for path in largest)
        branches: dict[Path, list[Path]] = {}
        for path in largest:
            branches.setdefault(path[: fork + 1], []).append(path)
        # Once half the chapters are spent, halving keeps any one from staying far larger than the others.
        is_below_half_limit = len(chapters) + len(branches) - 1 <= MAX_CHAPTERS // 2
        index = chapters.index(largest)
        chapters[index : index + 1] = branches.values() if is_below_half_limit else _bisect_paths(largest)
    return chapters


def _bisect_paths(paths: list[Path]) -> list[list[Path]]:
    return [paths[: len(paths) // 2], paths[len(paths) // 2 :]]


def warn_of_study_limits(text: str, style: PgnStyle, progress: Progress) -> None:
    """Warn if Lichess would reject or truncate the PGN in `text` as a study."""
    games = list(read_pgn(text, "The export"))
    excesses = [
        f"{actual:,} {noun} (the limit is {limit:,})"
        for actual, limit, noun in (
            (len(games), MAX_CHAPTERS, "chapters"),
            (
                max((len(game.main_line.source) for game in games), default=0),
                MAX_CHAPTER_CHARACTERS,
                "characters in a chapter",
            ),
            (
                max((sum(bool(node.uci) for node in game.nodes) for game in games), default=0),
                MAX_CHAPTER_MOVES,
                "moves in a chapter",
            ),
        )
        if actual > limit
    ]
    if excesses:
        remedy = Remedy.SPLIT_INTO_CHAPTERS if style == "tree" else "Import it as several studies."
        progress.warn(f"This PGN does not fit a Lichess study: it has {' and '.join(excesses)}.", remedy)
