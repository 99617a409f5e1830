"""Reading any repertoire PGN, such as a bought course, and merging it by position.

Where the file gives two moves of ours, the first stands. Chapters count in their order, and within one the main line
comes before its variations.
"""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import chess

from etl.model.errors import InputError
from etl.model.notice import Remedy
from etl.model.progress import SILENT, Progress
from explorer_local.notation.position import line_of
from scoring.output.synthetic import SYNTHETIC_REPERTOIRE
from scoring.repertoire.chapters import Chapter, Entry, read_chapters, read_text
from scoring.repertoire.graph import Node, Origin, Step
from scoring.repertoire.notes import ORIGIN, Note
from scoring.repertoire.reasons import Kept
from scoring.repertoire.repertoire import Repertoire
from scoring.repertoire.training import Training

FIRST_ENGINE_MARK = "Engine move."
"""All that marked an engine's move in the files of the first release, which have the tag `Training`."""


@dataclass(frozen=True)
class Conflict:
    """A position in which a course gives several moves of ours."""

    board: chess.Board
    kept: chess.Move
    dropped: tuple[chess.Move, ...]

    def __str__(self) -> str:
        others = " and ".join(map(self.board.san, self.dropped))
        return f"After {line_of(self.board)}, {self.board.san(self.kept)} is taken and not {others}."


def read_course(path: str | os.PathLike[str], side: chess.Color, progress: Progress = SILENT) -> Repertoire:
    name = Path(path).name
    return course_of(read_chapters(read_text(Path(path), progress), name), name, side, progress)


def course_of(chapters: list[Chapter], name: str, side: chess.Color, progress: Progress = SILENT) -> Repertoire:
    tags = chapters[0].tags if chapters else {}
    course = Repertoire(side, title=name)
    if "training" in tags or tags.get("annotator") == "Tabiya":
        course.training = Training.parse(tags.get("training", ""))
    if tags.get("orientation", "").lower() == chess.COLOR_NAMES[not side]:
        progress.warn(f"{name} is set up for {chess.COLOR_NAMES[not side].title()}.", Remedy.CHECK_SIDE)
    notes: dict[Step, list[Note]] = defaultdict(list)
    for chapter in chapters:
        _add_chapter(course, chapter, notes, is_first=chapter is chapters[0])
    for step, step_notes in notes.items():
        step.note = Note.from_notes(step_notes)
    if not course.our_moves:
        raise InputError(f"{name} holds no move for {chess.COLOR_NAMES[side].title()}.")
    _mark_line_ends(course)
    _set_starts(course, chapters)
    return course


def conflicts(course: Repertoire) -> list[Conflict]:
    return [
        Conflict(node.board, node.steps[0].move, tuple(step.move for step in node.steps[1:]))
        for node in course.nodes.values()
        if node.is_ours and len(node.steps) > 1
    ]


def on_lines(course: Repertoire) -> set[Node]:
    """The positions that more than a model game reaches."""
    steps = (step for node in course.nodes.values() for step in node.steps)
    return {step.to for step in steps if step.origin is not Origin.MODEL_GAME}


def _add_chapter(course: Repertoire, chapter: Chapter, notes: dict[Step, list[Note]], *, is_first: bool) -> None:
    # In a file of the first release, nothing tells a player's words from Tabiya's.
    is_unmarked = "training" in chapter.tags and not any(ORIGIN.search(entry.comment) for entry in chapter.entries)
    for entry in sorted(chapter.entries, key=lambda entry: entry.nesting):
        origin = Origin.MODEL_GAME if chapter.has_result else _origin(entry, is_unmarked=is_unmarked)
        step = _add(course, entry, origin)
        if is_unmarked:
            continue
        if is_first and entry is chapter.entries[0]:
            course.introduction = Note.of(entry.introduction)
        else:
            notes[step].append(Note.of(entry.introduction))
        notes[step].append(Note.of(entry.comment, entry.nags))


def _origin(entry: Entry, *, is_unmarked: bool) -> Origin:
    if is_unmarked:
        return Origin.ENGINE if FIRST_ENGINE_MARK in entry.comment else Origin.GAMES
    stated = ORIGIN.search(entry.comment)
    return Origin(stated["origin"]) if stated else Origin.OWN


def _add(course: Repertoire, entry: Entry, origin: Origin) -> Step:
    node = course.node(entry.before.board, entry.before.key)
    node.is_reached = True
    if known := next((step for step in node.steps if step.move == entry.move), None):
        if origin is not Origin.MODEL_GAME and known.origin in (Origin.MODEL_GAME, Origin.ENGINE):
            known.origin = origin
        return known
    step = Step(entry.move, origin, reason=Kept() if node.is_ours and origin is not Origin.ENGINE else None)
    step.to = course.node(entry.after.board, entry.after.key)
    step.is_first_way, step.to.is_reached = not step.to.is_reached, True
    node.steps.append(step)
    return step


def _mark_line_ends(course: Repertoire) -> None:
    """A model game goes on past the end of a line. Where it is on no line, it is one itself."""
    lines = on_lines(course)
    for node in course.nodes.values():
        passing = (Origin.ENGINE, Origin.MODEL_GAME) if node in lines else (Origin.ENGINE,)
        node.ends_line = all(step.origin in passing for step in node.prepared)


def _count_start_plies(chapter: Chapter) -> str:
    """Return the `StartPly` of a chapter of Tabiya's that has lost that tag. Only given moves lack an origin."""
    main_line = [entry for entry in chapter.entries if not entry.nesting]
    marked_plies = (ply for ply, entry in enumerate(main_line) if ORIGIN.search(entry.comment))
    return str(next(marked_plies, "")) if chapter.tags.get("annotator") == "Tabiya" else ""


def is_synthetic(chapters: list[Chapter]) -> bool:
    """Whether the first chapter has the tag `Synthetic`, or the sentence that a Lichess study keeps without it."""
    first = chapters[0]
    return first.tags.get("synthetic") == "true" or SYNTHETIC_REPERTOIRE in first.entries[0].introduction


def _set_starts(course: Repertoire, chapters: list[Chapter]) -> None:
    """Each chapter's start, past the moves that Tabiya was given, or for Black past White's only first move."""
    firsts = dict.fromkeys(course.nodes[chapter.entries[0].before.key] for chapter in chapters)
    given = chapters[0].tags.get("startply") or _count_start_plies(chapters[0])
    for node in firsts:
        if not course.starts and re.fullmatch(r"\d{1,3}", given):
            plies = int(given)
        else:
            plies = int(node is course.find(chess.Board()) and not node.is_ours and len(node.steps) == 1)
        start = node
        for _ in range(plies):
            start = start.steps[0].to if start.steps else start
        course.starts[start] = 1 / len(firsts)
