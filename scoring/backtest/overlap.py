"""Whether the test games helped to build the repertoire."""

from typing import NamedTuple

from etl.model.notice import Notice, Remedy
from scoring.moves.study import Study
from scoring.repertoire.repertoire import Repertoire
from scoring.repertoire.training import Training, rows_at, source_names

FLATTERS = "the score flatters it"


class Overlap(NamedTuple):
    share: float | None
    """The share of the test games that built the repertoire. None if it cannot be known."""
    warning: Notice | None


def overlap(study: Study, played: Repertoire) -> Overlap:
    name = played.title
    if not (trainings := played.training):
        doubt = Notice(f"{name} does not say which games built it. If these did, {FLATTERS}.")
        return Overlap(None, None if trainings is None else doubt)
    starts = [rows_at(study.explorer, node.board, study.filter) for node in played.starts]
    games = sum(rows.counts.games for rows in starts)

    def seen(training: Training) -> float:
        alike = sum(rows.passing(training.filter).counts.games for rows in starts) / (games or 1)
        return alike * max(1 - training.holdout / (study.holdout or 1), 0.0)

    if not (share := seen(training := max(trainings, key=seen))):
        return Overlap(0.0, None)
    if set(training.sources).isdisjoint(source_names(study.explorer.dataset.manifest)):
        doubt = Notice(f"{name} was built from other files of the same months. If they share games, {FLATTERS}.")
        return Overlap(None, doubt)
    fact = f"Test and training games overlap: {share:.0%} of these built {name}, so {FLATTERS}."
    if training.holdout:
        built = f"It was built with a share of {training.holdout} held out."
        return Overlap(share, Notice(fact, built, Remedy.GIVE_SAME_HOLDOUT))
    return Overlap(share, Notice(fact, Remedy.TEST_ON_OTHER_GAMES))
