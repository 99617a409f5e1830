"""New entries of a library: a repertoire that was just built, or a course from a PGN."""

import dataclasses
import hashlib
import os
from pathlib import Path

import chess
from msgspec.structs import replace

from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.notice import Remedy
from etl.model.progress import SILENT, Progress
from explorer_local import Explorer
from explorer_local.notation.arguments import check_arguments
from scoring.library.evidence import NO_ENGINE, Evidence
from scoring.library.recording import Boards, built_positions, course_positions, starts_of
from scoring.library.records import Header
from scoring.library.saved import Saved
from scoring.library.store import Library, checked_name
from scoring.moves.appraisal import Appraiser
from scoring.repertoire.builders.build import sources
from scoring.repertoire.chapters import read_chapters, read_text
from scoring.repertoire.course import course_of, is_synthetic
from scoring.repertoire.repertoire import Basis, Repertoire


def save_repertoire(library: Library, name: str, built: Repertoire, explorer: Explorer) -> Saved:
    """Keeps what `build_repertoire` gave, with all that is needed to edit it and to build it again."""
    assert built.basis and built.prospects
    check_savable(built.basis.holdout)
    boards, positions = built_positions(built)
    with sources(explorer, built.side, built.root.board, built.basis, NO_ENGINE, SILENT) as (study, replies):
        study.ratings = built.prospects.ratings
        evidence = Evidence(Appraiser(study, built.prospects.prior), replies, built.side)
        return library.add(measured(Saved(_header(name, built), positions), boards, evidence, SILENT))


def check_savable(holdout: float) -> None:
    if holdout:
        raise InputError(
            "A repertoire with held-out games is for a test, and is not kept.", Remedy.DROP_HOLDOUT_OR_SAVE
        )


@check_arguments
def import_course(
    library: Library,
    path: str | os.PathLike[str],
    name: str,
    side: chess.Color,
    explorer: Explorer | None = None,
    filter: Filter = ALL_GAMES,
    *,
    progress: Progress = SILENT,
) -> Saved:
    """Keeps a PGN whole. With a dataset, it is measured against the filter's games."""
    library.check_free(name)
    text = read_text(Path(path), progress)
    chapters = read_chapters(text, Path(path).name)
    course = course_of(chapters, Path(path).name, side, progress)
    boards, positions = course_positions(course, chapters)
    header = replace(
        _header(name, course),
        basis=Basis(0, filter),
        course=hashlib.sha256(text.encode()).hexdigest(),
        synthetic=is_synthetic(chapters),
    )
    saved, start = Saved(header, positions), course.root.board
    if explorer:
        with sources(explorer, side, start, Basis(0, filter), NO_ENGINE, SILENT) as (study, replies):
            saved = measured(saved, boards, Evidence(Appraiser.fitted(study, start), replies, side), progress)
    if not saved.header.yardstick:
        progress.warn("There are no games to measure it by, so it has no coverage and no score.", Remedy.MEASURE_LATER)
    return library.add(saved, text)


def measured(saved: Saved, boards: Boards, evidence: Evidence, progress: Progress) -> Saved:
    """Gives the positions of these boards, and the header, what the games say."""
    positions = evidence.all_measured(boards, saved.positions, progress)
    header, starts = saved.header, tuple(map(evidence.counted, saved.header.starts))
    assert header.basis
    header = replace(
        header,
        starts=starts,
        basis=dataclasses.replace(header.basis, games=sum(start.games for start in starts)),
        yardstick=evidence.yardstick(starts),
        synthetic=header.synthetic or evidence.study.explorer.dataset.manifest.synthetic,
    )
    return Saved(header, {**saved.positions, **positions})


def _header(name: str, repertoire: Repertoire) -> Header:
    return Header(
        name=checked_name(name),
        side=repertoire.side,
        starts=starts_of(repertoire),
        introduction=repertoire.introduction,
        basis=repertoire.basis,
        training=repertoire.training_tag,
        synthetic=repertoire.synthetic,
    )
