"""The evals table: searches by key, and the adding of new ones."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import chess
from msgspec.structs import replace

from etl.dataset.commit import commit_change
from etl.dataset.dataset import Dataset
from etl.dataset.key_lookup import files_with
from etl.files import parquet
from etl.files.parquet import Reader
from etl.model.manifest import WORK, KeyedFile, Manifest
from etl.model.position_key import position_key
from etl.model.schema import EVALS, SCREENING_SUFFIX, UNMARKED_SCREENING_NODES, WIDTH
from explorer_local.notation.position import after
from scoring.engine.search import Eval, Line, Search

SEARCHED = "evals/searched-"
OPEN_ROWS = 20_000
"""New searches are written together with the last file of them until that has this many rows."""


def stored_searches(
    dataset: Dataset, keys: Collection[int], *, with_screening: bool = False
) -> dict[int, list[Search]]:
    return dataset.read(partial(_read, dataset, keys, with_screening))


def _read(dataset: Dataset, keys: Collection[int], with_screening: bool, manifest: Manifest) -> dict[int, list[Search]]:
    found: dict[int, list[Search]] = defaultdict(list)
    for _, files in groupby(manifest.evals, key=lambda file: file.folder):
        for file, wanted in files_with(dataset, list(files), sorted(set(keys))):
            for key, rank, cp, mate, moves, depth, nodes, width, source in file.between(wanted).tuples():
                line, searches = Line(Eval(cp, mate), tuple((moves or "").split())), found[key]
                engine_name = source.removesuffix(SCREENING_SUFFIX)
                is_screening = engine_name != source or (nodes in UNMARKED_SCREENING_NODES and width != WIDTH)
                if with_screening or not is_screening:
                    before = searches.pop().lines if rank > 1 and searches else ()
                    searches.append(Search((*before, line), depth, nodes, width, engine_name, is_screening))
    return found


def best_of(searches: Iterable[Search]) -> Search | None:
    """The search with the most nodes. Of equals it is the narrowest, then the first, so a new one changes no answer."""
    return max(searches, key=lambda search: (search.nodes or 0, -search.width), default=None)


def get_family_searches(
    dataset: Dataset, board: chess.Board, moves: Iterable[chess.Move]
) -> dict[chess.Move | None, Search]:
    """Return the best stored search of the position after each move, and under `None` of the position itself."""
    keys = {None: position_key(board)} | {move: position_key(after(board, move, stack=False)) for move in moves}
    stored = stored_searches(dataset, keys.values())
    return {move: search for move, key in keys.items() if (search := best_of(stored[key]))}


def add_searches(root: Path, searches: Sequence[tuple[int, Search]]) -> None:
    """Commits searches. The table only grows, but its newest small file is rewritten, to keep the files few."""
    import pyarrow as pa  # It is slow to import, and reading does without it.

    new = pa.Table.from_pylist(list(_rows(searches)), EVALS.schema)
    staged: dict[str, Path] = {}

    def change(now: Manifest) -> Manifest:
        still_open = [file for file in now.evals if file.path.startswith(SEARCHED) and file.rows < OPEN_ROWS]
        earlier = [batch for file in still_open for batch in Reader(root / file.path, file).batches()]
        rows = pa.concat_tables([pa.Table.from_batches(earlier, EVALS.schema), new]).sort_by("key")
        content = parquet.write(scratch := root / WORK / "searched.parquet", EVALS, [rows])
        file = KeyedFile.of(
            content, f"{SEARCHED}{content.sha256[:16]}/0.parquet", rows[0][0].as_py(), rows[0][-1].as_py()
        )
        staged[file.path] = scratch
        closed = tuple(old for old in now.evals if old not in still_open)
        return replace(now, evals=closed).with_evals_and_reviews_of(Manifest(evals=(file,)))

    commit_change(root, change, staged)


def _rows(searches: Sequence[tuple[int, Search]]) -> Iterator[Mapping[str, object]]:
    for key, search in searches:
        source = search.source + SCREENING_SUFFIX if search.is_screening else search.source
        for rank, line in enumerate(search.lines, 1):
            values = key, rank, line.eval.cp, line.eval.mate, " ".join(line.moves), search.depth, search.nodes
            yield dict(zip(EVALS.schema.names, (*values, search.width, source), strict=True))
