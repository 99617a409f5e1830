"""Updates the positions after games were added, so that the builds add up to one count of all games."""

from collections.abc import Sequence
from enum import Enum, auto

from msgspec.structs import replace

from etl.dataset.commit import Change
from etl.dataset.games_file import FileOfGames
from etl.indexing.completing import Completion
from etl.indexing.counting import count_positions, count_supplement, default_min_games, min_games_for_all
from etl.indexing.dump_evals import write_missing_evals
from etl.indexing.spill import Spills
from etl.model.any_path import AnyPath
from etl.model.budget import Budget
from etl.model.manifest import KeyedFile, Manifest
from etl.model.rules import Rules
from etl.tasks.disk import GAME_BYTES, USUAL_PLIES, check_room, estimate_counting_bytes
from etl.tasks.stages import BuildRun

MIN_GAMES_FOR_SUPPLEMENT = 250_000
"""Fewer stored games are counted again in about a second, which leaves a single build."""
MIN_STORED_PER_NEW_GAME = 4
"""A supplement spills every position of the new games. With fewer stored games for each, a recount takes less disk."""


class Method(Enum):
    SEPARATE = auto()
    """Count the new games alone. That is exact in an empty dataset, and where every position is kept."""
    SUPPLEMENT = auto()
    """Count the new games, and the stored ones in the positions that only now reach `min_games`."""
    RECOUNT = auto()
    """Replace all builds with one count of all games."""


def get_min_games(stored: Manifest, new_game_count: int) -> int:
    """Return the dataset's `min_games` after `new_game_count` games are added."""
    return stored.settings.min_games or default_min_games(stored.game_count + new_game_count)


def choose_method(stored: Manifest, new_game_count: int, budget: Budget) -> Method:
    min_games = get_min_games(stored, new_game_count)
    if not stored.is_counted_with(min_games):
        return Method.RECOUNT
    if min_games == 1 or not stored.games or not new_game_count:
        return Method.SEPARATE
    # With less than a byte for each new position, the filter would pass too many of the stored ones.
    filter_fits = new_game_count * min(stored.settings.max_ply, USUAL_PLIES) <= budget.sketch_bytes
    is_small_addition = stored.game_count >= max(MIN_GAMES_FOR_SUPPLEMENT, MIN_STORED_PER_NEW_GAME * new_game_count)
    return Method.SUPPLEMENT if filter_fits and is_small_addition else Method.RECOUNT


def check_disk_for_addition(run: BuildRun, stored: Manifest, new_game_count: int) -> None:
    """Raise `TabiyaError` if the disk is too small to read `new_game_count` games and update the positions."""
    method = choose_method(stored, new_game_count, run.budget)
    game_count = new_game_count + (stored.game_count if method is Method.RECOUNT else 0)
    min_games = 1 if method is Method.SUPPLEMENT else get_min_games(stored, new_game_count)
    counting_bytes = estimate_counting_bytes(game_count, stored.settings.max_ply, min_games)
    check_room(run, new_game_count * GAME_BYTES + counting_bytes, game_count)


def update_positions(
    run: BuildRun,
    root: AnyPath,
    stored: Manifest,
    change: Change,
    completion: Completion,
    new_files: Sequence[FileOfGames],
    fingerprints: Spills | None = None,
    *,
    has_duplicates: bool = False,
    needs_recount: bool = False,
) -> Change:
    """Return `change`, which has the new games, with their positions. Its `evals` are only the new ones."""
    after, rules = change.manifest, Rules.of(stored.settings.max_ply)
    min_games, staged = min_games_for_all(after, run.progress), dict(change.staged)
    method = choose_method(stored, after.game_count - stored.game_count, run.budget)
    # A duplicate's evals may be of positions that are not counted in this run, or may be stored already.
    writes_evals = not has_duplicates
    counted = None
    if method is Method.RECOUNT or needs_recount or completion.affects_counts:
        after = replace(after, positions=())
        counted = count_positions(
            run,
            [*completion.stored_files, *new_files],
            rules,
            min_games,
            after.commit,
            fingerprints,
            first_fingerprinted_row=stored.game_count,
            writes_evals=writes_evals,
        )
    elif method is Method.SUPPLEMENT:
        counted = count_supplement(
            run,
            completion.stored_files,
            new_files,
            rules,
            min_games,
            after.commit,
            fingerprints,
            writes_evals=writes_evals,
        )
    elif new_files:
        counted = count_positions(
            run, new_files, rules, min_games, after.commit, fingerprints, writes_evals=writes_evals
        )
    evals: tuple[KeyedFile, ...] = ()
    if counted:
        after, evals = replace(after, positions=(*after.positions, counted.build)), counted.evals
        staged |= counted.staged
    if not writes_evals:
        evals = write_missing_evals(run, root, after, staged)
    return Change(replace(after, evals=evals), staged)
