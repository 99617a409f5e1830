"""Why an answer has no games, and what would give it some."""

from collections.abc import Iterator

import chess

from etl.model.filter import ALL_GAMES, Filter
from etl.model.manifest import Manifest
from etl.model.notice import Notice, Part, Remedy
from etl.model.words import count
from explorer_local.tables.counts import Rows


def why_empty(board: chess.Board, unfiltered: Rows, keep: Filter, manifest: Manifest, whose: str = "") -> Notice:
    """Says why no game is counted. In one player's tree, `whose` names the player, like `Anna as White`."""
    max_ply, left_out = manifest.settings.max_ply, _left_out_of_sources(manifest)
    if not (manifest.counted_games or (whose and manifest.reviews)):
        return Notice("The dataset holds no games.")
    if not any(board.legal_moves):
        return Notice(f"The game is over here, by {'checkmate' if board.is_checkmate() else 'stalemate'}.")
    if unfiltered:
        return Notice(*_filtered_out(unfiltered, keep), *left_out)
    if board.ply() >= max_ply:
        too_late = f"This position comes after ply {board.ply()}, and only the first {max_ply} count."
        return Notice(too_late, Remedy.RAISE_MAX_PLY)
    if whose:
        return Notice(f"No game of {whose} went on from this position.", *left_out)
    if manifest.min_games > 1:
        rare = f"Positions that fewer than {manifest.min_games} games reached are left out, and this is one of them."
        return Notice(rare, Remedy.KEEP_RARE_POSITIONS, *left_out)
    return Notice(f"No game went on from this position within its first {max_ply} plies.", *left_out)


def _filtered_out(rows: Rows, keep: Filter) -> Iterator[Part]:
    yield f"{count(rows.counts.games, 'game')} went on from this position, but none passes"
    culprits = [part for part in keep.parts() if not rows.passing(part)]
    if not culprits:
        yield from ("all of", keep, "at once. Drop one of the conditions.")
        return
    yield culprits[0]
    for culprit in culprits[1:]:
        yield from ("or", culprit)
    yield "."
    yield from dict.fromkeys(_values_present(rows, part) for part in culprits)


def _values_present(rows: Rows, part: Filter) -> str:
    """Says which values the games do have, of the kind that one condition asks for."""
    if part.speeds:
        noun, values = "speeds", sorted({row.speed for row in rows if row.speed})
    elif part.ratings:
        edges = sorted({row.rating for row in rows if row.rating is not None})
        noun, values = "rating bins", list(map(str, edges))
    else:
        months = sorted({row.month for row in rows if row.month})
        noun, values = "months", [f"{months[0]} to {months[-1]}"] if len(months) > 1 else months
    return f"Their {noun}: {', '.join(values)}." if values else f"They do not give their {noun}."


def _left_out_of_sources(manifest: Manifest) -> Iterator[Part]:
    for keep in dict.fromkeys(source.keep for source in manifest.sources):
        if keep != ALL_GAMES:
            yield from ("Sources were indexed with", keep, ".")
    finished = {source.start_hash for source in manifest.sources if source.whole}
    if any(source.start_hash not in finished for source in manifest.sources):
        yield from ("Some sources were not read to their end.", Remedy.DROP_LIMIT)
