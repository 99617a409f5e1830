"""Reviews games. Stored reviews are reused, and the other games are searched, judged and stored."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import accumulate
from pathlib import Path

from etl.dataset.commit import make_dataset
from etl.dataset.dataset import Dataset
from etl.dataset.location import name_of, url_of
from etl.dataset.read_only import OptionalWrites
from etl.dataset.reviews import add_reviews, read_reviews
from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.notice import Remedy
from etl.model.progress import SILENT, Progress
from etl.model.rules import ClockUnit
from etl.model.words import count
from etl.sources.inputs import Input
from explorer_local import Explorer
from explorer_local.notation.openings import Openings
from scoring.engine.evaluator import Evaluator
from scoring.engine.search import Search
from scoring.engine.table import SEARCHED
from scoring.engine.uci import find_engine
from scoring.repertoire.course import read_course
from scoring.review.book import Book, DatasetBook, PolyglotBook
from scoring.review.departure import Prepared
from scoring.review.document import game_summary, judged_move
from scoring.review.judge import ReviewSettings, judge, own_searches
from scoring.review.players import side_of
from scoring.review.positions import Positions
from scoring.review.reading import Played, Skipped, digest, read_games
from scoring.review.record import Review, from_table, passing_heads, to_table
from scoring.review.rules.draws import apply_draw_rules, list_history_boards
from scoring.review.rules.swing import Model
from scoring.review.stored_games import keeping_what_is_known, stored_games_of
from scoring.settings import Engines

METHOD = 2
"""Raise it when a rule changes, so that stored reviews are made again."""
BATCH_GAMES = 10
"""The positions of this many games go to the engines together."""
SAVE_SECONDS = 5.0
NAMED_SKIPS = 20


@dataclass(frozen=True, kw_only=True)
class Request:
    names: Sequence[str] = ()
    keep: Filter = ALL_GAMES
    """This picks the games to review."""
    clock_unit: ClockUnit | None = None
    book: Path | None = None
    book_filter: Filter = ALL_GAMES
    book_games: int | None = None
    repertoires: Mapping[str, Path] = field(default_factory=dict)
    openings: Sequence[Path] = ()
    engines: Engines = field(default_factory=Engines)


@dataclass(frozen=True)
class Reviewed:
    games: list[tuple[Played, Review]]
    skipped: list[Skipped]
    stored: int
    """This many games had a stored review that could be reused."""
    searched: int

    def to_json(self, model: Model) -> dict[str, object]:
        games = [
            {
                "number": game.number,
                **game_summary(review, model),
                "moves": [judged_move(review, move, model) for move in review.moves],
            }
            for game, review in self.games
        ]
        return {
            "model": model,
            "games": games,
            "skipped": list(map(asdict, self.skipped)),
            "stored": self.stored,
            "searched": self.searched,
        }


def review_games(root: Path, sources: Sequence[Input], request: Request, progress: Progress = SILENT) -> Reviewed:
    """Reviews the games in the sources or, without any, the player's games in the dataset.

    If there is no dataset, it makes an empty one once all the input has proved good.
    """
    engines = request.engines
    if engines.enabled:
        find_engine(engines.path)
    polyglot = request.book and PolyglotBook(request.book)
    repertoires = {side: Prepared(read_course(path, side == "white")) for side, path in request.repertoires.items()}
    given_names = Openings(request.openings) if request.openings else None
    progress.stage("Reading games", None)
    if sources:
        found = read_games(sources, progress, request.clock_unit, request.names, request.keep)
        games, skipped = _choose(list(found), request, progress)
    else:
        found = stored_games_of(Explorer(root), request.names, request.keep, progress)
        games, skipped = _choose(list(found), replace(request, names=()), progress)
    if not url_of(root):
        make_dataset(root)
    explorer = Explorer(root)
    dataset, book = explorer.dataset, polyglot or _dataset_book(explorer, request, progress)
    openings, nodes = given_names or explorer.openings, engines.nodes if engines.enabled else None

    with Evaluator(dataset, engines, progress) as evaluator:
        evals = nodes, evaluator.engine_name, _eval_files(dataset, engines)
        fingerprint = digest(METHOD, book and book.fingerprint, openings.fingerprint, evals)
        settings = ReviewSettings(book, repertoires, request.names, openings, nodes, fingerprint)
        inputs = {game.head.game: settings.inputs(game) for game in games}
        earlier = {review.game: review for review in from_table(read_reviews(dataset, inputs))}
        done = {game: review for game, review in earlier.items() if review.inputs == inputs[game]}
        judged = _judged([game for game in games if game.head.game not in done], evaluator, settings, progress)
        if not sources:
            judged = (keeping_what_is_known(batch, earlier) for batch in judged)
        new = _storing(judged, dataset, progress)
    done = earlier | new
    _warn_of_gaps(list(done.values()), progress)
    reviewed = [(game, done[game.head.game]) for game in games]
    return Reviewed(reviewed, skipped, len(games) - len(new), evaluator.searched)


def _choose(
    found: Sequence[Played | Skipped], request: Request, progress: Progress
) -> tuple[list[Played], list[Skipped]]:
    skipped = [game for game in found if isinstance(game, Skipped)]
    for game in skipped[:NAMED_SKIPS]:
        progress.warn(f"Skipped game {game.number} of {game.file}. {game.reason}")
    if len(skipped) > NAMED_SKIPS:
        progress.warn(f"Skipped {len(skipped) - NAMED_SKIPS:,} more.", Remedy.LIST_IN_JSON)
    played = [game for game in found if isinstance(game, Played)]
    if not played:
        raise InputError("No game can be reviewed.")
    games = list({game.head.game: game for game in played}.values())
    if len(games) < len(played):
        progress.warn(f"Left out {count(len(played) - len(games), 'duplicate game')}.")
    if request.names:
        games = [game for game in games if side_of(game.head, request.names)]
    passing = {head.game for head in passing_heads([game.head for game in games], request.keep)}
    if not passing:
        raise InputError(f"None of the {count(len(games), 'game')} passes", request.keep, ".")
    return [game for game in games if game.head.game in passing], skipped


def _eval_files(dataset: Dataset, engines: Engines) -> list[str]:
    """Gives the hashes of the evals that may change a review.

    With an engine, the files of searches are left out, since every review adds to them.
    """
    files = dataset.manifest.evals
    return [file.sha256 for file in files if not (engines.enabled and file.path.startswith(SEARCHED))]


def _dataset_book(explorer: Explorer, request: Request, progress: Progress) -> Book | None:
    book = DatasetBook(explorer, request.book_filter, request.book_games)
    if not book.is_empty:
        return book
    progress.warn(
        f"{name_of(explorer.dataset.root)} has too few games for a book, so book exits are not known.", Remedy.GIVE_BOOK
    )
    return None


def _judged(
    games: Sequence[Played], evaluator: Evaluator, settings: ReviewSettings, progress: Progress
) -> Iterator[list[Review]]:
    ends = list(accumulate(len(game.pgn.main_line.nodes) for game in games))
    progress.stage(f"Reviewing {count(len(games), 'game')}", max(ends, default=0), of_searches=True)
    for start in range(0, len(games), BATCH_GAMES):
        batch = [(game, game.positions) for game in games[start : start + BATCH_GAMES]]
        searches = _searches(batch, evaluator)
        progress.reach(ends[start + len(batch) - 1])
        yield [judge(*game, found, settings) for game, found in zip(batch, searches, strict=True)]


def _searches(games: Sequence[tuple[Played, Positions]], evaluator: Evaluator) -> list[list[Search | None]]:
    """Gives what is known of each position of each game. The games' own evals count only if there is no engine."""
    found: list[list[Search | None]] = [
        [None] * len(line.all) if evaluator.has_engine else own_searches(game, line) for game, line in games
    ]
    if evaluator.has_engine:
        histories = [
            (searches, index, board)
            for (_, line), searches in zip(games, found, strict=True)
            for index, board in list_history_boards(line)
        ]
        results = evaluator.search_with_history([board for *_, board in histories], width=2)
        for (searches, index, _), result in zip(histories, results, strict=True):
            searches[index] = result
    reachable = evaluator.within_reach([key for _, line in games for key in line.keys])
    gaps = [
        (searches, at, line.board(at))
        for (_, line), searches in zip(games, found, strict=True)
        for at, key in enumerate(line.keys)
        if key in reachable and not searches[at]
    ]
    for (searches, at, _), search in zip(gaps, evaluator.searches([board for *_, board in gaps], width=2), strict=True):
        searches[at] = search
    evaluator.forget()
    return [
        apply_draw_rules(line, searches, game.head.result) for (game, line), searches in zip(games, found, strict=True)
    ]


def _storing(batches: Iterable[list[Review]], dataset: Dataset, progress: Progress) -> dict[str, Review]:
    """Collects the reviews, and stores those that are finished however the work ends."""
    done: list[Review] = []
    writes = OptionalWrites(dataset.root, progress, "the reviews are not stored")
    saved, next_save = 0, time.monotonic() + SAVE_SECONDS

    def save() -> None:
        nonlocal saved
        if writes.is_writable and done[saved:]:
            with writes.attempt():
                add_reviews(dataset, to_table(done[saved:]))
        saved = len(done)

    try:
        for batch in batches:
            done += batch
            if time.monotonic() > next_save:
                save()
                next_save = time.monotonic() + SAVE_SECONDS
    finally:
        save()
    return {review.game: review for review in done}


def _warn_of_gaps(reviews: Sequence[Review], progress: Progress) -> None:
    """Warns of moves without an eval. The first is not counted, since a game's own evals start after it."""
    if gaps := sum(move.cpl is None for review in reviews for move in review.moves[1:]):
        progress.warn(f"{count(gaps, 'move')} cannot be judged without an eval.", Remedy.USE_ENGINE)
