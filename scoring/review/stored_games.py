"""Reviews of a dataset's own games, which may have lost their clocks, their evals or their later moves."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import msgspec

from etl.model.errors import InputError
from etl.model.filter import Filter
from etl.model.notice import Remedy
from etl.model.progress import Progress
from etl.model.words import count
from explorer_local import Explorer
from explorer_local.notation.pgn import read_pgn
from explorer_local.tables.whole_games import pgn_texts
from scoring.review.reading import MAX_GAMES, Played, Skipped, sorted_out
from scoring.review.record import Review

SOURCE = "the dataset"


def stored_games_of(
    explorer: Explorer, names: Sequence[str], keep: Filter, progress: Progress
) -> Iterator[Played | Skipped]:
    """Yields the player's games, the latest first."""
    for name in names:
        if not (own := explorer.search(player=name, limit=0)).games:
            raise InputError(*own.caveats[0].parts)
    found = explorer.search(None, keep, player=names, latest=True, limit=MAX_GAMES)
    if not found.games:
        raise InputError(f"No stored game of {' or '.join(names)} passes", keep, ".")
    for notice in explorer.check_players(names):
        progress.warn(notice)
    if found.games > MAX_GAMES:
        progress.warn(f"One review takes {MAX_GAMES:,} games, so these are the latest of {found.games:,}.")
    if found.cut_short:
        cut = f"The dataset has only the start of {count(found.cut_short, 'game')}."
        progress.warn(
            cut, "" if all(file.whole for file in explorer.dataset.manifest.games) else Remedy.MAKE_GAMES_WHOLE
        )
    text = "".join(pgn for games in found.packed(listed_only=True) for pgn in pgn_texts(games).to_pylist())
    for match, game in zip(
        found.matches, sorted_out(enumerate(read_pgn(text, SOURCE), 1), SOURCE, progress), strict=True
    ):
        if isinstance(game, Played) and game.is_stored_in_part and not game.is_known_by_id:
            yield Skipped(SOURCE, match.number, "It has no id, and only its start is stored.")
        else:
            yield replace(game, number=match.number)


def keeping_what_is_known(reviews: Iterable[Review], earlier: Mapping[str, Review]) -> list[Review]:
    """Drops each review that knows less than the stored one. The others take over what only a file can tell."""
    pairs = ((review, earlier.get(review.game)) for review in reviews)
    return [_with_facts_of(new, old) if old else new for new, old in pairs if not (old and _knows_less(new, old))]


def _knows_less(new: Review, old: Review) -> bool:
    return any(ours < theirs for ours, theirs in zip(_knowledge(new), _knowledge(old), strict=True))


def _knowledge(review: Review) -> tuple[int, int, int, int]:
    judged, advised = (sum(getattr(move, name) is not None for move in review.moves) for name in ("cpl", "best"))
    return len(review.moves), judged, advised, review.nodes or 0


def _with_facts_of(new: Review, old: Review) -> Review:
    clocks = {move.ply: move.clock for move in old.moves if move.clock is not None}
    return msgspec.structs.replace(
        new,
        eco=old.eco or new.eco,
        opening=old.opening or new.opening,
        white_repertoire=new.white_repertoire or old.white_repertoire,
        black_repertoire=new.black_repertoire or old.black_repertoire,
        moves=[msgspec.structs.replace(move, clock=clocks.get(move.ply, move.clock)) for move in new.moves],
    )
