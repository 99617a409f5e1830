"""Checking a dataset's files against its manifest."""

import hashlib
import shutil
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from etl.dataset.dataset import Dataset
from etl.dataset.games_file import GAME_TABLES
from etl.files.parquet import Reader
from etl.files.paths import is_url, list_parquet_files, open_stream
from etl.model.errors import DamagedFileError, MissingError
from etl.model.manifest import TABLES, File, KeyedFile, Manifest
from etl.model.progress import SILENT, Progress
from etl.model.schema import GAMES
from etl.model.tables import table_of

UCI = "[a-h][1-8][a-h][1-8][nbrq]?"
PATTERNS = {"uci": f"^{UCI}$", "moves": f"^({UCI} ?)*$"}


def verify(root: Path, progress: Progress = SILENT) -> dict[str, str]:
    """What is wrong with each file that is not as it should be, by its path in the dataset."""
    dataset = Dataset(root)
    while True:
        manifest = dataset.manifest
        faults = _faults(dataset, manifest, progress)
        if not faults or dataset.manifest is manifest:  # A writer may have replaced files meanwhile.
            return faults


def _faults(dataset: Dataset, manifest: Manifest, progress: Progress) -> dict[str, str]:
    faults, root = {}, dataset.root
    progress.stage("Verifying", sum(file.bytes for file in manifest.files), of_bytes=True)
    for file in manifest.files:
        if fault := _fault_at(dataset.address(file), file, manifest):
            faults[file.path] = fault
        progress.advance(file.bytes)
    found = {
        Path(str(path)).relative_to(root).as_posix() for table in TABLES for path in list_parquet_files(root / table)
    }
    for path in sorted(found - {file.path for file in manifest.files}):
        progress.warn(f"{path} is not in the manifest. Tabiya ignores it, and the next write removes it.")
    return faults


def _fault_at(address: str, file: File, manifest: Manifest) -> str | None:
    try:
        if not is_url(address):
            return fault_of(Path(address), file, manifest)
        with open_stream(address) as source, tempfile.NamedTemporaryFile() as copy:
            shutil.copyfileobj(source, copy)
            copy.flush()
            return fault_of(Path(copy.name), file, manifest)
    except FileNotFoundError, MissingError:
        return "is missing"


def fault_of(path: Path, file: File, manifest: Manifest) -> str | None:
    """What is wrong with a local file, as the end of a sentence that starts with its name."""
    with path.open("rb") as stream:
        if hashlib.file_digest(stream, "sha256").hexdigest() != file.sha256:
            return "fails its SHA-256 checksum"
    try:
        reader = Reader(path, file).as_table(table_of(file.path))
        if table_of(file.path) in GAME_TABLES:
            *whole_groups, last = reader.file.group_sizes() or [0]
            if set(whole_groups) - {GAMES.group_rows} or last > GAMES.group_rows:
                return f"is not in row groups of {GAMES.group_rows:,} games"
        return _fault_of_rows(reader, file, manifest) if isinstance(file, KeyedFile) else None
    except DamagedFileError as error:
        return error.fault


def _fault_of_rows(reader: Reader, file: KeyedFile, manifest: Manifest) -> str | None:
    columns = [name for name in ("key", "game", *PATTERNS) if name in table_of(file.path).schema.names]
    moves, previous = columns[-1], file.first_key
    for batch in reader.batches(columns):
        keys = pa.concat_arrays([pa.array([previous], pa.uint64()), batch["key"]])
        previous = keys[-1].as_py()
        if not pc.all(pc.less_equal(keys[:-1], keys[1:])).as_py() or previous > file.last_key:
            return "has unsorted keys, or keys outside its range"
        if "game" in columns and manifest.games and pc.max(batch["game"]).as_py() >= manifest.game_count:
            return "names a game that the dataset does not have"
        if pc.match_substring_regex(batch[moves].unique(), PATTERNS[moves]).false_count:
            return "has moves that are not in UCI"
    return None
