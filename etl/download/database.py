"""Lichess's open data: the monthly dumps, the eval file and the names of openings."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from etl.download.file import Downloaded, download
from etl.files import web
from etl.files.paths import read_range
from etl.model.any_path import path_exists
from etl.model.bins import month_named, month_number, month_of_number
from etl.model.errors import InputError, MissingError, NetworkError
from etl.model.progress import Progress
from etl.sources.decompress import MAGIC_BYTES
from etl.sources.frames import is_zstd
from etl.sources.inputs import DUMP_NAME, Input, probe_url

DATABASE = "https://database.lichess.org"
NAMES = "https://raw.githubusercontent.com/lichess-org/chess-openings/master"
EVALS = "lichess_db_eval.jsonl.zst"
DUMP = "lichess_db_standard_rated_{}.pgn.zst"
CHECKSUM = re.compile(r"^\W*([0-9a-f]{64})[ \t]+\*?(?:\S*/)?(\S+)\s*$", re.MULTILINE | re.IGNORECASE)
MAX_LIST_BYTES = 1 << 20


def months_of(texts: Iterable[str]) -> list[str]:
    """The months that are named by months, years or ranges of either: `2024-01`, `2024`, `2024-01..2024-06`."""
    numbers: set[int] = set()
    for text in ",".join(texts).split(","):
        ends = re.split(r"\.{2,3}|:|–|(?<=\d{4}-\d\d)[-/](?=\d{4})", text, maxsplit=1)
        first, last = month_named(ends[0], default_month=1), month_named(ends[-1], default_month=12)
        if first > last:
            raise InputError(f"The range {text} ends before it starts.")
        numbers.update(range(month_number(first), month_number(last) + 1))
    return list(map(month_of_number, sorted(numbers)))


def dump_url(month: str, base: str | None) -> str:
    return f"{_standard(base)}/{DUMP.format(month)}"


def find_dumps(months: list[str], base: str | None, progress: Progress) -> list[Input]:
    """Return the input of each month's dump, with its checksum if the server lists one.

    Of several months, those that the server lacks are left out with a warning.
    """
    dumps = []
    for month in months:
        try:
            dumps.append(probe_url(dump_url(month, base)))
        except MissingError as error:
            if len(months) == 1:
                raise
            progress.warn(f"{month} is left out: {error}")
    if not dumps:
        raise MissingError("The server has no dump of any of these months.")
    checksums = _fetch_optional_checksums(_standard(base))
    return [replace(dump, sha256=checksums.get(dump.name)) for dump in dumps]


def download_months(months: list[str], folder: Path, base: str | None, progress: Progress) -> Iterator[Downloaded]:
    """Fetches the dumps one after another. A month that the server lacks is a warning, unless it lacks them all."""
    url = f"{_standard(base)}/sha256sums.txt"
    checksums = {found[1]: digest for name, digest in _checksums(url).items() if (found := DUMP_NAME.search(name))}
    if not checksums:
        raise NetworkError(f"{url} is not Lichess's list of checksums.")
    first, last = min(checksums), max(checksums)
    if outside := [month for month in months if not first <= month <= last]:
        raise InputError(f"There is no dump of {outside[0]}. The months run from {first} to {last}.")
    missing = []
    for month in months:
        try:
            if month not in checksums:
                raise MissingError(f"{url} does not list it.")
            path, sha256 = folder / DUMP.format(month), checksums[month]
            yield download(
                dump_url(month, base), path, progress, sha256, check_start=web.check_not_a_page, may_be_unfinished=True
            )
        except MissingError as error:
            missing.append(month)
            if missing == months:
                raise MissingError(f"There is no dump of {month}: {error}") from None
            progress.warn(f"{month} is left out: {error}")


def download_evals(folder: Path, base: str | None, progress: Progress) -> Iterator[Downloaded]:
    """Fetches the eval file, and checks it by the list of checksums beside it, if the server has one."""
    base, path = base or DATABASE, folder / EVALS
    sha256 = _fetch_optional_checksums(base).get(EVALS)

    def check_start(url: str, start: bytes) -> None:
        web.check_not_a_page(url, start)
        if path_exists(path) and is_zstd(read_range(path, 0, MAGIC_BYTES)) and not is_zstd(start):
            raise NetworkError(f"{url} is not a zstd file, so {path} is kept.")

    yield download(f"{base}/{EVALS}", path, progress, sha256, check_start=check_start)


def download_openings(folder: Path, base: str | None, progress: Progress) -> Iterator[Downloaded]:
    for name in (f"{volume}.tsv" for volume in "abcde"):
        yield download(f"{base or NAMES}/{name}", folder / name, progress, check_start=_check_is_names)


def _checksums(url: str) -> dict[str, str]:
    """Each file's SHA-256 by its name, from a list that `sha256sum` wrote."""
    text = web.read(url, MAX_LIST_BYTES).decode(errors="replace")
    return {name: digest.lower() for digest, name in CHECKSUM.findall(text)}


def _fetch_optional_checksums(directory_url: str) -> dict[str, str]:
    try:
        return _checksums(f"{directory_url}/sha256sums.txt")
    except MissingError, web.ForbiddenError:
        return {}


def _check_is_names(url: str, start: bytes) -> None:
    if b"eco\tname\t" not in start.partition(b"\n")[0]:
        raise NetworkError(f"{url} is not a list of openings.")


def _standard(base: str | None) -> str:
    return f"{(base or DATABASE).removesuffix('/standard')}/standard"
