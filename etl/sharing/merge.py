"""Another dataset's content, added to this one in one commit. Pulling is merging into none."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from etl.dataset.commit import Change, building, commit_change, make_dataset, with_games_of, without_sample
from etl.dataset.dataset import Dataset
from etl.dataset.location import url_of
from etl.dataset.reviews import with_reviews
from etl.indexing.compact import SMALL_FILE_GAMES
from etl.model.any_path import path_exists
from etl.model.budget import Budget
from etl.model.errors import InputError
from etl.model.manifest import WORK, Build, File, Manifest, Settings
from etl.model.notice import Remedy
from etl.model.progress import Progress
from etl.sharing.additions import new_evals, new_reviews
from etl.sharing.other_dataset import OtherDataset, open_other, retry_after_commit
from etl.sharing.union import with_builds, with_games
from etl.sources.inputs import is_sample
from etl.tasks.stages import scratch

INBOX = "inbox"
"""The other dataset's files wait in this part of the work folder. It outlives an interruption."""


@dataclass(frozen=True)
class Merged:
    """What a merge added, and how many of the other dataset's games were there already."""

    games: int
    duplicates: int
    evals: int
    reviews: int


def pull(root: Path, name: str, progress: Progress) -> Merged:
    return merge(root, name, None, progress)


def merge(root: Path, name: str, budget: Budget | None, progress: Progress, *, evals_only: bool = False) -> Merged:
    """Adds the named dataset to this one. Without a budget to count with, this one must have no games of its own."""
    if url := url_of(root):
        raise InputError(f"{url} is not a folder. Work in one, and export it when it is ready.", Remedy.NAME_NEW_FOLDER)
    inbox = root / WORK / INBOX
    with building(root, "dataset merge" if budget else "dataset pull") as ours:
        is_resumed = path_exists(inbox)

        def run_merger(other: OtherDataset) -> Merged:
            if evals_only:
                other = OtherDataset(
                    other.name, replace(other.manifest, games=(), positions=(), reviews=()), other.open
                )
            return _Merger(root, inbox, ours, other, budget, progress).run()

        try:
            with open_other(name, inbox, progress) as other:
                merged = retry_after_commit(other, run_merger)
        except InputError:
            if not is_resumed:  # A mistyped address must not cost what an earlier run has fetched.
                shutil.rmtree(inbox, ignore_errors=True)
            raise
        shutil.rmtree(inbox, ignore_errors=True)
    return merged


class _Merger:
    """One merge. It copies and checks each file that it needs once, before it changes anything."""

    def __init__(
        self, root: Path, inbox: Path, ours: Manifest, other: OtherDataset, budget: Budget | None, progress: Progress
    ) -> None:
        self.root, self.inbox, self.other, self.budget, self.progress = root, inbox, other, budget, progress
        self.theirs = other.manifest
        self.replaces_sample = is_sample(ours) and bool(self.theirs.positions) and not self.theirs.synthetic
        self.ours = without_sample(ours) if self.replaces_sample else ours
        self.checksums = {file.sha256 for file in self.ours.files}
        self.evals = [file for file in self.theirs.evals if file.sha256 not in self.checksums]
        self.reviews = [file for file in self.theirs.reviews if file.sha256 not in self.checksums]

    def run(self) -> Merged:
        if self.ours.sources and self.theirs.sources and self.ours.synthetic != self.theirs.synthetic:
            raise InputError("Synthetic and real games are never counted together, nor are their evals.")
        with self._games_and_positions() as change:
            is_copy = bool(self.theirs.positions) and not self.ours.files
            evals, reviews = self._commit_copy(change) if is_copy else self._commit_additions(change)
        games = change.manifest.counted_games - self.ours.counted_games
        return Merged(games, self.theirs.counted_games - games, evals, reviews)

    @contextmanager
    def _games_and_positions(self) -> Iterator[Change]:
        """Stages the games and positions of both datasets. Any scratch files last until they are committed."""
        ours, theirs = self.ours, self.theirs
        if theirs.positions and not ours.positions:
            yield self._take_theirs()
            return
        if not (new_builds := _new_builds(theirs, ours, self.checksums)):
            self._copy([])
            yield Change(ours, {})
            return
        if not self.budget:
            raise InputError(f"{self.root} has other games.", Remedy.MERGE_DATASETS)
        ours = replace(ours, settings=_settings(ours.settings, theirs.settings, self.other.name))
        if ours.lacks_games:
            if theirs.games:
                self.progress.warn(f"{self.root} has no games table, so it takes only the counts of the other's games.")
            self._copy([file for build in new_builds for file in build.files])
            yield with_builds(self.root, ours, self.inbox, theirs, new_builds)
            return
        if theirs.lacks_games:
            raise InputError(
                f"{self.other.name} was exported without its games, so merging it would cost this dataset its own. "
                "Merge this one into a copy of that.",
                Remedy.MERGE_EVALS_ONLY,
            )
        self._copy(Manifest(games=theirs.games).files)
        budget = self.budget.for_tasks((ours.game_count + theirs.game_count) // SMALL_FILE_GAMES)
        with scratch(self.root, ("merge", ours.games, ours.settings, theirs.games), budget, self.progress) as run:
            yield with_games(run, self.root, ours, self.inbox, theirs)

    def _take_theirs(self) -> Change:
        """Takes their games and positions as they are, into a dataset that has none."""
        files = replace(self.theirs, evals=(), reviews=()).files
        self._copy(files)
        # Folders are named for commits, so the next commit's number must lie past every folder of either dataset.
        folders = [int(name) for file in self.theirs.files if (name := file.path.split("/")[1]).isdecimal()]
        commit = max(self.ours.commit + 1 if self.ours.commit else 0, self.theirs.commit, *folders)
        return Change(replace(self.theirs, commit=commit), {file.path: self.inbox / file.path for file in files})

    def _copy(self, files: Sequence[File]) -> None:
        """Copies these files to the inbox, with the new evals and reviews."""
        self.other.copy([*files, *self.evals, *self.reviews], self.inbox, self.progress)

    def _commit_copy(self, change: Change) -> tuple[int, int]:
        """Commits their evals and reviews as they are, with the change. It returns the rows of each."""
        staged = {file.path: self.inbox / file.path for file in (*self.evals, *self.reviews)}
        self._drop_sample()
        commit_change(
            self.root,
            lambda now: with_games_of(now, change.manifest).with_evals_and_reviews_of(self.theirs),
            {**change.staged, **staged},
        )
        return sum(file.rows for file in self.evals), sum(file.rows for file in self.reviews)

    def _commit_additions(self, change: Change) -> tuple[int, int]:
        """Commits those of their evals and reviews that we lack, with the change. It returns the rows of each."""
        make_dataset(self.root)
        dataset = Dataset(self.root)
        evals = new_evals(dataset, self.inbox, self.evals, self.progress)
        reviews = new_reviews(dataset, self.inbox, self.reviews, self.progress)
        staged = {**change.staged, **{file.path: path for file, path in evals.items()}}

        def merged(now: Manifest) -> Manifest:
            after = with_games_of(now, change.manifest).with_evals_and_reviews_of(Manifest(evals=tuple(evals)))
            return with_reviews(dataset, after, reviews, staged) if len(reviews) else after

        self._drop_sample()
        commit_change(self.root, merged, staged)
        return sum(file.rows for file in evals), len(reviews)

    def _drop_sample(self) -> None:
        """This is a commit of its own, since the new files may have the same paths as the sample's."""
        if self.replaces_sample:
            commit_change(self.root, lambda now: without_sample(now, self.progress), {})


def _settings(ours: Settings, theirs: Settings, name: str) -> Settings:
    if ours.max_ply != theirs.max_ply:
        raise InputError(
            f"This dataset counts {ours.max_ply} plies a game, and {name} {theirs.max_ply}.",
            Remedy.EXPORT_FEWER_PLIES,
            Remedy.MERGE_EVALS_ONLY,
        )
    if ours.min_games and theirs.min_games and ours.min_games != theirs.min_games:
        raise InputError(
            f"This dataset keeps positions from {ours.min_games} games on, and {name} from {theirs.min_games}.",
            Remedy.AGREE_ON_MIN_GAMES,
            Remedy.MERGE_EVALS_ONLY,
        )
    return Settings(ours.max_ply, ours.min_games or theirs.min_games)


def _new_builds(theirs: Manifest, ours: Manifest, checksums: set[str]) -> tuple[Build, ...]:
    """Their builds that may count games which ours do not.

    Other games can give the very same positions, so equal files of positions prove nothing without a common source.
    """
    if theirs.games and ours.games:
        return () if all(file.sha256 in checksums for file in Manifest(games=theirs.games).files) else theirs.positions
    our_sources = {source.start_hash for source in ours.sources}
    if not any(source.start_hash in our_sources for source in theirs.sources):
        return theirs.positions
    return tuple(build for build in theirs.positions if any(file.sha256 not in checksums for file in build.files))
