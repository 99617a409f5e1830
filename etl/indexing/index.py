"""Adding sources to a dataset."""

import dataclasses
import os
import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from etl.dataset.commit import Change, building, commit_change, with_games_of, without_sample
from etl.dataset.games_file import FileOfGames, check_has_games, listed, numbered, numbered_sources
from etl.dataset.location import writable
from etl.indexing.compact import SMALL_FILE_GAMES
from etl.indexing.completing import complete_games
from etl.indexing.duplicates import NewFiles, Repeats, find_repeats, without
from etl.indexing.ingest import Reading, ingest
from etl.indexing.merging import merge_builds
from etl.indexing.rereading import recognised, reread
from etl.indexing.sizing import likely_games
from etl.indexing.spill import Spills
from etl.indexing.updating import Method, check_disk_for_addition, choose_method, get_min_games, update_positions
from etl.model.any_path import AnyPath
from etl.model.budget import DEFAULT_MEMORY, Budget, cores
from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.manifest import Detail, Manifest, Settings, Source
from etl.model.notice import Remedy
from etl.model.progress import SILENT, Progress
from etl.model.rules import ClockUnit, Rules
from etl.sources.doubts import warn_of_doubts
from etl.sources.inputs import DUMP_NAME, SAMPLE, Input, discover, is_sample
from etl.tasks.stages import BuildRun, clear_scratch, scratch

PIPED_GAMES = 10_000_000
"""A pipe's scratch is laid out for this many games, which serves a few as well as a month's."""
TOLERATED_DUPLICATES = 0.02


@dataclass
class Indexed:
    """What one run added."""

    games: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    """The first game that was skipped for each reason."""
    already_read: list[str] = field(default_factory=list)
    completed: int = 0
    """The stored games that have gained moves, tags, clocks or evals from a duplicate."""
    positions: int = 0
    evals: int = 0
    min_games: int | None = None
    synthetic: bool = False
    seconds: dict[str, float] = field(default_factory=dict)
    """The time that each stage took."""


def index(
    root: Path,
    sources: Iterable[str | os.PathLike[str] | Input],
    keep: Filter = ALL_GAMES,
    *,
    max_ply: int | None = None,
    min_games: int | None = None,
    limit: int | None = None,
    clock_unit: ClockUnit | None = None,
    annotations: bool = False,
    budget: Budget | None = None,
    progress: Progress = SILENT,
) -> Indexed:
    """Adds the sources' games, all or none. Settings that are not given are the dataset's.

    `clock_unit` settles a time control like `90+30`, where nothing in the game tells minutes from seconds. With
    `annotations`, each move's clock and eval are kept too.
    """
    inputs, folder = discover(sources, progress), writable(root)
    budget = budget or Budget.of(DEFAULT_MEMORY, cores())
    with building(folder, "index") as stored:
        if is_sample(stored) and any(item.name != SAMPLE.name for item in inputs):
            stored = without_sample(stored, progress)
        check_has_games(stored, folder, "new games cannot be told from those that it has counted")
        settings = _settings(stored, max_ply, min_games)
        result = Indexed()
        rules = dataclasses.replace(Rules.of(settings.max_ply, keep, clock_unit), annotations=annotations)
        stored = replace(stored, settings=settings)
        unread = _unread([_recognize_dump(item, stored) for item in inputs], stored, keep, rules, result.already_read)
        if not unread and choose_method(stored, 0, budget) is not Method.RECOUNT:
            commit_change(folder, lambda now: replace(now, settings=settings), {})
            clear_scratch(folder, progress=progress)
            return result
        # A pipe cannot be read again, so no later run may take up this one's scratch.
        is_repeatable = all(item.fingerprint for item in unread)
        identity = (stored.commit, stored.sources, unread, rules, settings, limit, is_repeatable or secrets.token_hex())
        reads = dict.fromkeys(item.path for item in unread if item.size is not None and not item.url)
        is_durable = is_repeatable and any(item.url for item in unread)
        with scratch(
            folder, identity, _fitted(budget, unread, stored), progress, list(reads), is_durable=is_durable
        ) as run:
            change = _build(run, folder, stored, unread, keep, rules, limit, result)
            after, dump_evals = change.manifest, Manifest(evals=change.manifest.evals)
            committed = commit_change(
                folder, lambda now: with_games_of(now, after).with_evals_and_reviews_of(dump_evals), change.staged
            )
            merge_builds(run, folder, committed)
    return result


def _build(
    run: BuildRun,
    root: AnyPath,
    stored: Manifest,
    inputs: Sequence[Input],
    keep: Filter,
    rules: Rules,
    limit: int | None,
    result: Indexed,
) -> Change:
    """Reads the inputs, drops duplicates and counts positions. The new manifest lists only the inputs' own evals."""
    commit = stored.commit + 1
    # A filter may keep any share of the games, and a file that was read before has no new ones to count.
    most_games, counted_before = _most_games(inputs, limit), _read_before(stored, keep, Detail.OPENING)
    is_all_new = keep == ALL_GAMES and not any(item.fingerprint in counted_before for item in inputs)
    check_disk_for_addition(run, stored, most_games if is_all_new else 0)
    fingerprints = None
    planned_games = most_games if all(item.size is not None for item in inputs) else limit or PIPED_GAMES
    if get_min_games(stored, 2 * planned_games) > 1:
        # Fingerprints come almost free while reading, so they are taken if there is any chance that they serve.
        fingerprints = Spills.for_games(run.subfolder("fingerprints"), stored.game_count + planned_games)

    files, readings = ingest(run, inputs, rules, limit, fingerprints) if inputs else ([], [])
    _check_not_mixed(stored, readings)
    files, staged = numbered(files, stored.game_count), dict[str, AnyPath]()
    repeats = _find_duplicates(run, root, stored, files, readings, keep, rules)
    completion = complete_games(run, root, stored, files, repeats, staged)
    result.completed = completion.game_count
    files = without(run, repeats, completion.new_files, stored.game_count, rules.max_ply)
    again = [reading for reading in readings if reading.input.fingerprint in counted_before and not reading.games]
    readings = [reading for reading in readings if reading not in again]
    for reading in readings:
        _report(reading, result, run.progress)
    result.seconds = run.seconds

    # A file that gave no games is still listed if that lets a later run skip it, or if it completed any.
    sources = _sources(readings, keep, rules, stored.game_count)
    sources = [s for s in sources if s.games or (s.whole and s.fingerprint) or result.completed]
    after = replace(
        stored,
        commit=commit,
        sources=(*(_as_read_again(source, again, keep, rules) for source in stored.sources), *sources),
        games=(*completion.stored_entries, *(listed(file, commit, staged) for file in files)),
    )
    min_games = get_min_games(stored, result.games)
    # All of a duplicate's positions look repeated. That changes no count, but they take time and scratch.
    has_many_duplicates = again or result.skipped["duplicate"] > TOLERATED_DUPLICATES * result.games
    if fingerprints and (has_many_duplicates or min_games == 1):
        fingerprints.remove()
        fingerprints = None
    change = Change(after, staged)
    change = update_positions(
        run, root, stored, change, completion, files, fingerprints, has_duplicates=bool(repeats.paths)
    )
    if new_builds := [build for build in change.manifest.positions if build not in stored.positions]:
        result.min_games, result.positions = min_games, new_builds[0].positions
    result.evals = sum(file.rows for file in change.manifest.evals)
    return change


def _detail(rules: Rules) -> Detail:
    return Detail.ANNOTATED if rules.annotations else Detail.WHOLE


def _as_read_again(source: Source, again: Sequence[Reading], keep: Filter, rules: Rules) -> Source:
    """A stored source, with the detail and the clock unit of `rules` if all its games were read again."""
    was_read = any(reading.whole and reading.input.fingerprint == source.fingerprint for reading in again)
    if not was_read or keep not in (ALL_GAMES, source.keep):
        return source
    return replace(source, detail=max(source.detail, _detail(rules)), clock_unit=rules.clock_unit or source.clock_unit)


def _most_games(inputs: Sequence[Input], limit: int | None) -> int:
    games = sum(map(likely_games, inputs))
    return min(games, limit or games)


def _find_duplicates(
    run: BuildRun,
    root: AnyPath,
    stored: Manifest,
    files: Sequence[FileOfGames],
    readings: Sequence[Reading],
    keep: Filter,
    rules: Rules,
) -> Repeats:
    """The new games that came before. Each reading counts its own as skipped.

    A reading of a file that was read before takes that file's `start_hash`.
    """
    sources = _sources(readings, keep, rules, stored.game_count)
    stored_files = [FileOfGames.listed_as(root, file) for file in stored.games]
    of_same_months = [file for file in stored_files if any(map(file.may_share_a_date, files))]
    sources = recognised(stored.sources, of_same_months, sources, files)
    rereadings = reread(stored.sources, [(source, number) for number, source in enumerate(sources, 1)])
    new_files = NewFiles(tuple(source.first_row for source in sources))
    repeats = find_repeats(run, "ids", stored_files, files, rereadings, new_files, rules.max_ply)
    for reading, source in zip(readings, sources, strict=True):
        duplicates = repeats.count(source.rows)
        reading.start_hash = source.start_hash
        reading.games -= duplicates
        reading.skipped += Counter(duplicate=duplicates)
    return repeats


def _fitted(budget: Budget, inputs: Sequence[Input], stored: Manifest) -> Budget:
    """The budget with no more workers than there are pieces. Starting one takes longer than a small file does."""
    if any(item.size is None for item in inputs):
        return budget
    piece_count = sum(item.text_bytes for item in inputs) // budget.min_piece_bytes
    replayed_game_count = stored.game_count if get_min_games(stored, 0) > 1 or stored.min_games > 1 else 0
    return budget.for_tasks(piece_count + replayed_game_count // SMALL_FILE_GAMES)


def _settings(stored: Manifest, max_ply: int | None, min_games: int | None) -> Settings:
    if stored.games and max_ply not in (None, stored.settings.max_ply):
        raise InputError(
            f"This dataset counts {stored.settings.max_ply} plies a game, and cannot count {max_ply}.",
            Remedy.KEEP_MAX_PLY,
        )
    return Settings(max_ply or stored.settings.max_ply, min_games or stored.settings.min_games)


def _read_before(stored: Manifest, keep: Filter, detail: Detail, clock_unit: int | None = None) -> set[str]:
    """The fingerprints of the files that were read to their end, under this filter or none, with that much detail."""
    sources = (s for s in stored.sources if s.whole and s.keep in (ALL_GAMES, keep) and s.detail >= detail)
    return {s.fingerprint for s in sources if s.fingerprint and stored.games and clock_unit in (None, s.clock_unit)}


def _recognize_dump(item: Input, stored: Manifest) -> Input:
    """Give one of Lichess's dumps at a URL the fingerprint of a stored source with its name and size.

    A dump never changes, so it is the same file, even if that was read from the disk.
    """
    if item.url and item.size and DUMP_NAME.search(item.name):
        for source in stored.sources:
            if source.fingerprint and (source.name, source.size) == (item.name, item.size):
                return dataclasses.replace(item, fingerprint=source.fingerprint)
    return item


def _unread(
    inputs: Sequence[Input], stored: Manifest, keep: Filter, rules: Rules, already_read: list[str]
) -> list[Input]:
    """The inputs that may add games, or detail to stored ones. Those whose games are all counted are noted."""
    counted = _read_before(stored, keep, Detail.OPENING)
    known = _read_before(stored, keep, _detail(rules), rules.clock_unit)
    unread = []
    for item in inputs:
        if item.fingerprint in counted:
            already_read.append(item.name)
        if item.fingerprint not in known:
            unread.append(item)
        if item.fingerprint:
            counted.add(item.fingerprint)
            known.add(item.fingerprint)
    return unread


def _check_not_mixed(stored: Manifest, readings: Sequence[Reading]) -> None:
    has_synthetic = stored.synthetic or any(reading.synthetic for reading in readings)
    has_real = (stored.games and not stored.synthetic) or any(reading.games > reading.synthetic for reading in readings)
    if has_synthetic and has_real:
        raise InputError("Synthetic and real games are never counted together.", Remedy.NAME_NEW_FOLDER)


def _sources(readings: Sequence[Reading], keep: Filter, rules: Rules, first_row: int) -> list[Source]:
    sources = (
        Source(
            name=reading.input.name,
            fingerprint=reading.input.fingerprint,
            start_hash=reading.start_hash,
            filter=keep.options,
            whole=reading.whole,
            cut_off=reading.cut_off,
            synthetic=reading.synthetic > 0,
            first_row=0,
            games=reading.games,
            skipped=dict(sorted(reading.skipped.items())),
            detail=_detail(rules),
            size=reading.input.size,
            clock_unit=rules.clock_unit,
        )
        for reading in readings
    )
    return numbered_sources(sources, first_row)


def _report(reading: Reading, result: Indexed, progress: Progress) -> None:
    result.games += reading.games
    result.skipped += reading.skipped
    result.examples = reading.examples | result.examples
    result.synthetic |= reading.synthetic > 0
    if reading.cut_off:
        progress.warn(
            f"{reading.input.name} is cut off. Its whole games are counted; give the full file later for the rest."
        )
    warn_of_doubts(reading.input.name, reading.doubts, reading.examples, progress)
