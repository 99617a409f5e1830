"""A dataset, or a slice of it, as a folder, an archive or files at a URL."""

import re
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from etl.dataset.card import CARD, PUBLIC_SOURCE, card
from etl.dataset.dataset import Dataset
from etl.dataset.games_file import check_has_games
from etl.dataset.location import url_of
from etl.files.paths import is_local, is_web, list_parquet_files, move, path_of, sync
from etl.files.temporary import create_temporary_directory
from etl.indexing.compact import SMALL_FILE_GAMES
from etl.model.any_path import AnyPath, path_exists
from etl.model.budget import Budget
from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.manifest import MANIFEST, TABLES, WORK, File, GamesFile, Manifest, Settings
from etl.model.notice import Remedy
from etl.model.progress import Progress
from etl.model.words import count
from etl.sharing.archive import SUFFIXES, is_archive, pack
from etl.sharing.other_dataset import OtherDataset, retry_after_commit
from etl.sharing.public_evals import filter_evals
from etl.sharing.slice import count_slice
from etl.tasks.stages import scratch

UNFINISHED = ".unfinished-export"
"""Marks a folder as one that the same command may write to again."""
FILE_EXTENSION = re.compile(r"\.([a-z]+|[a-z]{2,}\d|7z|h5)", re.IGNORECASE)
"""Such as `.csv` or `.bz2`, but not the end of `v1.2`, `club.v2` or `1.e4`."""
MAX_FOLDER_FILES = 9_999
"""Hugging Face takes fewer than 10,000 entries in a folder."""


@dataclass(frozen=True)
class Slice:
    """What an export takes of the dataset."""

    keep: Filter = ALL_GAMES
    max_ply: int | None = None
    min_games: int | None = None
    games: bool = True
    evals: bool = True
    reviews: bool = False
    all_evals: bool = False
    """Whether to include the evals of positions that are not exported. `reviews` implies it."""


def export(root: Path, destination: str, wanted: Slice, budget: Budget, progress: Progress) -> Manifest:
    """Writes the dataset out. The manifest is written last, so an export that was interrupted is no dataset."""
    dataset, target = Dataset(root), _target(destination)
    source = OtherDataset.of(dataset)
    if omitted_count := 0 if wanted.reviews else sum(file.rows for file in source.manifest.reviews):
        progress.warn(f"The export leaves out your {count(omitted_count, 'review')}.", Remedy.EXPORT_REVIEWS)
    with create_temporary_directory(target.parent if is_local(target) else Path(tempfile.gettempdir())) as directory:
        return retry_after_commit(
            source, lambda current: _export_snapshot(current, root, directory, target, wanted, budget, progress)
        )


def _export_snapshot(
    source: OtherDataset, root: Path, folder: Path, target: AnyPath, wanted: Slice, budget: Budget, progress: Progress
) -> Manifest:
    stored = source.manifest
    settings = Settings(wanted.max_ply or stored.settings.max_ply, wanted.min_games or stored.settings.min_games)
    is_sliced = _is_sliced(source, wanted, settings)
    listed = replace(
        stored,
        settings=settings,
        evals=stored.evals if wanted.evals else (),
        reviews=stored.reviews if wanted.reviews else (),
    )
    # A file that is published as it stands is checked as it is copied.
    if is_sliced:
        files = [*listed.evals, *listed.reviews]
    else:
        files = listed.files if wanted.games else replace(listed, games=()).files
    source.copy(files, folder, progress)
    paths: dict[str, AnyPath] = {file.path: folder / file.path for file in files}

    def publish(manifest: Manifest) -> Manifest:
        manifest = filter_evals(manifest, paths, progress, any_position=wanted.all_evals or wanted.reviews)
        return _publish(_shared(manifest, wanted, progress), paths, folder, target, progress)

    if not is_sliced:
        return publish(listed)

    # A slice's games are written anew, and reading them checks them. Only those at a URL need a copy.
    games_root = root
    if url_of(root):
        source.copy(Manifest(games=listed.games).files, games_root := folder, progress)
    with scratch(folder, None, budget.for_tasks(stored.game_count // SMALL_FILE_GAMES), progress) as run:
        sliced = count_slice(run, games_root, listed, wanted.keep, settings)
        paths |= sliced.staged
        return publish(sliced.manifest)


def _target(destination: str) -> AnyPath:
    if is_web(destination):
        raise InputError(f"{destination} cannot be written to. Export to a folder, and upload that.")
    target = path_of(destination).absolute()
    names_file = FILE_EXTENSION.fullmatch(target.suffix) and not (destination.endswith("/") or target.is_dir())
    if names_file and not is_archive(target.name):
        raise InputError(
            f"A dataset cannot be written as a {target.suffix} file. Name a folder, or an archive that ends in one of "
            f"{', '.join(SUFFIXES)}. For a folder of this name, end it with a slash."
        )
    for folder in target.resolve().parents if is_local(target) else ():
        if folder.name in (*TABLES, WORK) and (folder.parent / MANIFEST).exists():
            raise InputError(f"{destination} is in {folder}, where a dataset removes what it does not list.")
    _check_is_unused(target)
    return target


def _check_is_unused(target: AnyPath) -> None:
    """An unfinished export may be written over, unless it has been worked in as a dataset since."""
    is_taken = path_exists(target) if is_archive(target.name) else target.is_file() or any(target.glob("*"))
    if is_taken and ((target / WORK).exists() or not (target / UNFINISHED).exists()):
        raise InputError(f"{target} exists already. Name a new file, or a new or empty folder.")


def _is_sliced(source: OtherDataset, wanted: Slice, settings: Settings) -> bool:
    stored = source.manifest
    if settings.max_ply > stored.settings.max_ply:
        raise InputError(f"This dataset holds {stored.settings.max_ply} plies a game, not {settings.max_ply}.")
    is_sliced = (
        wanted.keep != ALL_GAMES
        or settings.max_ply != stored.settings.max_ply
        or (wanted.min_games is not None and not stored.is_counted_with(wanted.min_games))
    )
    if is_sliced:
        check_has_games(stored, source.name, "no slice of it can be counted")
    return is_sliced


def _shared(listed: Manifest, wanted: Slice, progress: Progress) -> Manifest:
    """The manifest to publish. Without games it hides the sources' names, since those are often players' names."""
    if wanted.games:
        return listed
    if listed.reviews:
        progress.warn("The reviews name their players.")
    sources = tuple(
        source if PUBLIC_SOURCE.fullmatch(source.name) else replace(source, name=f"file {number}")
        for number, source in enumerate(listed.sources, 1)
    )
    builds = tuple(replace(build, months=listed.months) for build in listed.positions)
    return replace(listed, sources=sources, games=(), positions=builds)


def _publish(
    listed: Manifest, paths: Mapping[str, AnyPath], folder: Path, target: AnyPath, progress: Progress
) -> Manifest:
    spread = _in_small_folders(listed)
    files = {}
    for file, published in zip(listed.files, spread.files, strict=True):
        staged = paths[file.path]
        assert is_local(staged)
        files[published.path] = staged
    (folder / CARD).write_bytes(card(spread).encode())
    (folder / MANIFEST).write_bytes(spread.encode())
    files |= {name: folder / name for name in (CARD, MANIFEST)}
    if is_archive(target.name):
        progress.stage("Packing", None)
        pack(files, packed := folder / target.name)
        _check_is_unused(target)  # Hours may have passed.
        move(packed, target)
        return spread
    _check_is_unused(target)
    progress.stage("Writing files", sum(source.stat().st_size for source in files.values()), of_bytes=True)
    target.mkdir(parents=True, exist_ok=True)
    (target / UNFINISHED).write_bytes(b"")
    (target / MANIFEST).unlink(missing_ok=True)
    for table in TABLES:
        for leftover in list_parquet_files(target / table):
            leftover.unlink()
    for path, source in files.items():
        progress.advance(source.stat().st_size)
        sync(source)
        move(source, target / path)
    (target / UNFINISHED).unlink()
    return spread


def _in_small_folders(listed: Manifest) -> Manifest:
    """The manifest with the files of each folder that has too many moved to numbered subfolders."""
    sizes, placed = Counter(file.folder for file in listed.files), Counter[str]()

    def moved[F: File](file: F) -> F:
        folder, _, name = file.path.rpartition("/")
        path = f"{folder}/{placed[folder] // MAX_FOLDER_FILES:02}/{name}"
        placed[folder] += 1
        return replace(file, path=path) if sizes[folder] > MAX_FOLDER_FILES else file

    def spread[F: File](files: Sequence[F]) -> tuple[F, ...]:
        return tuple(map(moved, files))

    def with_its_own(file: GamesFile) -> GamesFile:
        whole, players, tags = (part and moved(part) for part in (file.whole, file.players, file.tags))
        return replace(file, whole=whole, players=players, tags=tags)

    return replace(
        listed,
        games=tuple(map(with_its_own, spread(listed.games))),
        positions=tuple(replace(build, files=spread(build.files)) for build in listed.positions),
        evals=spread(listed.evals),
        reviews=spread(listed.reviews),
    )
