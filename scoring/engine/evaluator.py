"""Evals on demand: from the table where it has them, else from the engines and into the table."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Self

import chess

from etl.dataset.dataset import Dataset
from etl.dataset.read_only import OptionalWrites
from etl.model.errors import InputError
from etl.model.notice import Remedy
from etl.model.position_key import position_key
from etl.model.progress import SILENT, Progress
from etl.model.schema import WIDTH
from etl.model.words import count
from scoring.engine.search import LICHESS_EVALS, STOCKFISH, Eval, Search, best_evals, is_stockfish
from scoring.engine.table import add_searches, best_of, stored_searches
from scoring.settings import Engines

if TYPE_CHECKING:
    from scoring.engine.cluster import ClusterPool
    from scoring.engine.pool import EnginePool

SAVE_SECONDS, SAVE_SHARE = 1.0, 0.02
"""New searches are committed this often, unless that would take more than this share of the time."""


class Evaluator:
    """Use it in a `with` block: leaving that, for any reason, commits what was searched and stops the engines."""

    def __init__(self, dataset: Dataset, engines: Engines, progress: Progress = SILENT) -> None:
        self.searched = 0
        self.unknown: set[int] = set()
        """The keys that were asked for in vain, without an engine."""
        self.likely_next: Callable[[], Iterable[chess.Board]] = tuple
        """Gives positions to search early, for the engines that a small request would leave idle."""
        self._dataset, self.nodes, self._progress = dataset, engines.nodes, progress
        self._known: dict[int, list[Search]] = {}
        self._unsaved: list[tuple[int, Search]] = []
        self._next_save = time.monotonic() + SAVE_SECONDS
        self._writes = OptionalWrites(dataset.root, progress, "new evals last for this run alone")
        self._engine_path, self._own_names = engines.path, set[str]()
        self._pool: EnginePool | ClusterPool | None = None
        if engines.enabled and engines.scheduler:
            from scoring.engine import cluster

            self._pool = cluster.ClusterPool(engines.path, engines.scheduler)
        elif engines.enabled:
            from scoring.engine import pool, uci

            self._pool = pool.EnginePool(uci.find_engine(engines.path), engines.workers)

    @property
    def has_engine(self) -> bool:
        return self._pool is not None

    @property
    def workers(self) -> int:
        return self._pool.workers if self._pool else 1

    @cached_property
    def engine_name(self) -> str | None:
        """What the engine that the user chose calls itself. None if they chose none, or it does not start."""
        from scoring.engine.uci import chosen_engine

        if not (self._pool and (program := chosen_engine(self._engine_path))):
            return None
        try:
            return self._pool.engine_name()
        except InputError:
            self._progress.warn(
                f"{program} does not start, so the stored evals of Stockfish serve in place of its own."
            )
            return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._save()
        finally:
            if self._pool:
                self._pool.close()
        if self.unknown:
            self._progress.warn(
                f"There is no stored eval of {count(len(self.unknown), 'position')}.", Remedy.USE_ENGINE
            )

    def searches(self, boards: Sequence[chess.Board], width: int = 1) -> list[Search | None]:
        """A search of each board, with at least `width` lines. Without an engine it is the best stored one, if any."""
        return self._searches(boards, self.nodes, width, is_narrow=False)

    def narrow_searches(self, boards: Sequence[chess.Board], nodes: int, width: int) -> list[Search | None]:
        """The same with this many nodes. A new search spends them all on `width` lines, and so goes deeper."""
        return self._searches(boards, nodes, width, is_narrow=True)

    def _searches(
        self, boards: Sequence[chess.Board], nodes: int, width: int, *, is_narrow: bool
    ) -> list[Search | None]:
        self._load(keys := list(map(position_key, boards)))
        get_serving = partial(self._serving, nodes=nodes, width=width, allows_screening=is_narrow)
        found = {key: get_serving(key, board) for key, board in zip(keys, boards, strict=True)}
        missing = {key: board for key, board in zip(keys, boards, strict=True) if not found[key]}
        if missing and self._pool:
            spare = () if is_narrow else (b for b in self.likely_next() if self._is_worth_searching(b, missing))
            batch = missing | {position_key(b): b for b in islice(spare, -len(missing) % self._pool.workers)}
            key_of, lines = {id(board): key for key, board in batch.items()}, width if is_narrow else WIDTH
            self._pool.search(list(batch.values()), nodes, lines, lambda b, new: self._receive(key_of[id(b)], new))
        for key, board in missing.items():
            found[key] = get_serving(key, board) or best_of(self._known[key])
        self.unknown.update(key for key in missing if not found[key])
        return [found[key] for key in keys]

    def search_with_history(self, boards: Sequence[chess.Board], width: int) -> list[Search]:
        """Search each board with its move stack. The results hold only for those games, so they are not stored."""
        from scoring.engine.pool import EnginePool

        assert isinstance(self._pool, EnginePool)
        results: dict[int, Search] = {}

        def store_result(board: chess.Board, search: Search) -> None:
            results[id(board)] = search
            self.searched += 1
            self._progress.searched()

        if boards:
            self._pool.search(boards, self.nodes, max(width, WIDTH), store_result, with_history=True)
        return [results[id(board)] for board in boards]

    def search(self, board: chess.Board, width: int = 1) -> Search | None:
        return self.searches([board], width)[0]

    def evals(self, boards: Sequence[chess.Board]) -> list[Eval | None]:
        return best_evals(self.searches(boards))

    def within_reach(self, keys: Collection[int]) -> set[int]:
        """Those of the keys whose boards are worth asking about: with no engine, only those that are stored."""
        self._load(keys)
        return {key for key in keys if self._pool or self._known[key]}

    def forget(self) -> None:
        """Frees what the table can give again, for a caller that moves on and reports its own gaps."""
        self._save()
        self.unknown.clear()
        if self._writes.is_writable:
            self._known.clear()

    def _load(self, keys: Iterable[int]) -> None:
        if new := set(keys) - self._known.keys():
            stored = stored_searches(self._dataset, new, with_screening=self.has_engine)
            self._known |= {key: stored[key] for key in new}

    def _serving(
        self, key: int, board: chess.Board, nodes: int, width: int, *, allows_screening: bool = False
    ) -> Search | None:
        """Short of the full nodes it is the first that will do, so that a deeper one changes no answer."""
        if width > 1:
            width = len(list(islice(board.legal_moves, width)))
        least = nodes if self._pool else 1
        usable = (search for search in self._known[key] if allows_screening or not search.is_screening)
        deep_enough = (search for search in usable if (search.nodes or 0) >= least and search.width >= width)
        ours = filter(self._is_our_engines, deep_enough)
        found = next(ours, None) if self._pool and nodes < self.nodes else best_of(ours)
        return found or Search.of_finished(board)

    def _is_our_engines(self, search: Search) -> bool:
        """Engines differ in strength and in scale. Unless the user chose one, any version of Stockfish will do."""
        if not self._pool or search.source in self._own_names:
            return True
        if search.source == LICHESS_EVALS:  # Those are Stockfish's, and deep.
            return is_stockfish(self.engine_name or STOCKFISH)
        return search.source == self.engine_name if self.engine_name else is_stockfish(search.source)

    def _is_worth_searching(self, board: chess.Board, missing: dict[int, chess.Board]) -> bool:
        self._load([key := position_key(board)])
        return key not in missing and not self._serving(key, board, self.nodes, 1)

    def _receive(self, key: int, search: Search) -> None:
        search = replace(search, is_screening=(search.nodes or 0) < self.nodes)
        self._own_names.add(search.source)
        self._known[key].append(search)
        self._unsaved.append((key, search))
        self.searched += 1
        self._progress.searched()
        if (start := time.monotonic()) > self._next_save:
            self._save()
            self._next_save = start + max(SAVE_SECONDS, (time.monotonic() - start) / SAVE_SHARE)

    def _save(self) -> None:
        if self._unsaved and self._writes.is_writable:
            with self._writes.attempt():
                add_searches(self._dataset.root, self._unsaved)
        self._unsaved.clear()
