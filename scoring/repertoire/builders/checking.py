"""Drafts a repertoire on quick searches, checks its moves in full, and drafts it again until nothing changes."""

from collections.abc import Callable, Iterable, Iterator

from etl.model.position_key import position_key
from etl.model.progress import SILENT, Progress
from explorer_local.notation.position import line_of
from scoring.moves.material import balance, is_gambit
from scoring.repertoire.builders.choice import Chooser
from scoring.repertoire.builders.doubts import Wanted, wanted
from scoring.repertoire.builders.draft import Draft
from scoring.repertoire.graph import Node, Origin, Step
from scoring.repertoire.repertoire import Path, Repertoire

FIRST_BATCH = 8
"""So many moves are checked at first, the likeliest, since a change in one of them discards all that follows it."""


def checked(draft: Callable[[Progress], Draft], chooser: Chooser, *, with_rivals: bool) -> Draft:
    """`with_rivals` says that each move is the chooser's own choice, so that a close rival could replace it."""
    study = chooser.study
    latest = draft(study.progress)
    if study.screening.has_efforts:
        study.progress.stage("Checking moves", len(latest.repertoire.moves))
    while _rule_out_gambits(latest.repertoire, chooser) or _check_some(latest.repertoire, chooser, with_rivals):
        latest = draft(SILENT)
    if down := next(_gambit_lines(latest.repertoire, chooser), None):
        line = line_of(latest.repertoire.board_after(down))
        study.progress.warn(f"{line} ends material down, since its moves are given or no other sound ones are known.")
    return latest


def _check_some(built: Repertoire, chooser: Chooser, with_rivals: bool) -> bool:
    """Checks as many moves as are settled already, and returns whether any was not."""
    screening = chooser.study.screening
    if not screening.has_efforts:
        return False
    chosen = {node: step for node, step in built.moves if step.eval}

    def needs(nodes: Iterable[Node]) -> dict[Node, list[Wanted]]:
        searches = {node: wanted(chooser, node.board, chosen[node].move, with_rivals=with_rivals) for node in nodes}
        return {node: each for node, each in searches.items() if each}

    unsettled = needs(chosen)
    # A move that transposes may have had its search for the sake of another.
    outdated = [
        n for n, step in chosen.items() if n not in unsettled and [step.eval] != screening.evals([step.to.board])
    ]
    for node in outdated:
        chooser.forget(node.board)
    settled, chances = len(chosen) - len(unsettled), built.chances()
    chooser.study.progress.reach(settled)
    # The engine's reply to a move may change when that move is checked.
    replies = (reply for node in unsettled for reply in chosen[node].to.steps)
    waiting = {reply.to for reply in replies if reply.origin is Origin.ENGINE and reply.is_first_way}
    ready = sorted((node for node in unsettled if node not in waiting), key=lambda node: -chances.get(node, 0.0))
    batch = {node: unsettled[node] for node in ready[: max(FIRST_BATCH, settled)]}
    while batch:
        screening.deepen(search for searches in batch.values() for search in searches)
        for node in batch:
            chooser.forget(node.board)
        batch = needs(batch)
    return bool(unsettled or outdated)


def _rule_out_gambits(built: Repertoire, chooser: Chooser) -> bool:
    """In each line that ends material down, rules out the last move that was made before any was missing."""
    least, culprits = chooser.least_balance(built.side), dict[Node, Step]()
    for path in _gambit_lines(built, chooser):
        for node, step in reversed(path):
            key = position_key(node.board)
            is_free = node.is_ours and key not in chooser.pins and (key, step.move) not in chooser.gambits
            if is_free and balance(node.board, built.side) >= least:
                culprits[node] = step
                break
    for node, step in culprits.items():
        chooser.gambits.add((position_key(node.board), step.move))
        chooser.forget(node.board)
    return bool(culprits)


def _gambit_lines(built: Repertoire, chooser: Chooser) -> Iterator[Path]:
    least = chooser.least_balance(built.side)
    for path in built.lines if chooser.plan.no_gambits else ():
        node, step = path[-1]
        is_mating = step.to.board.is_checkmate() or (step.eval and step.eval.mate and step.eval.order(built.side) > 0)
        is_down = balance(step.to.board, built.side) < least or is_gambit(chooser.study, node.board, step.move, least)
        if is_down and not is_mating:
            yield path
