"""The disk that a build needs, checked before it is spent."""

import shutil

from etl.files.paths import is_local, size_of
from etl.model.errors import TabiyaError
from etl.model.notice import Remedy
from etl.model.words import format_size
from etl.tasks.stages import BuildRun

GAME_BYTES = 190
"""What a game takes in the tables of games, of whole games and of players."""
SCRATCH_PER_PLY, SCRATCH_PER_PLY_KEEPING_ALL = 7, 33
"""The peak bytes for each ply, finished positions included. The second applies where rare positions are kept."""
USUAL_PLIES = 50


def estimate_counting_bytes(game_count: int, max_ply: int, min_games: int) -> int:
    """Estimate the peak disk use of counting the positions of `game_count` games."""
    bytes_per_ply = SCRATCH_PER_PLY if min_games > 1 else SCRATCH_PER_PLY_KEEPING_ALL
    return game_count * bytes_per_ply * min(max_ply, USUAL_PLIES)


def check_room(run: BuildRun, required_bytes: int, game_count: int) -> None:
    """Fails if the disk lacks `required_bytes`. What a resumed run already has in its scratch counts as room."""
    if not is_local(run.folder):
        return
    available_bytes = shutil.disk_usage(run.folder).free + sum(map(size_of, run.folder.glob("*/*")))
    if required_bytes > available_bytes:
        raise TabiyaError(
            f"About {game_count:,} games need {format_size(required_bytes)} of disk beside the dataset, and there is "
            f"{format_size(available_bytes)}.",
            Remedy.FREE_DISK,
        )
