"""A last look at each move that a finished repertoire's reasons call a mistake."""

from dataclasses import replace

from explorer_local.notation.position import after
from scoring.repertoire.builders.choice import Chooser
from scoring.repertoire.reasons import NOTABLE_LOSS, Chosen
from scoring.repertoire.repertoire import Repertoire


def confirm_mistakes(built: Repertoire, chooser: Chooser) -> None:
    """Takes back the charges that a surer search does not bear out, and any against the engine's best reply."""
    screening, side = chooser.study.screening, built.side
    for node, step in built.moves if screening.has_efforts else ():
        if not isinstance(reason := step.reason, Chosen):
            continue
        if (usual := reason.unsound_favourite) and usual.eval and usual.loss:
            [sure] = screening.sure_evals([after(node.board, usual.move, stack=False)])
            loss = usual.loss + usual.eval.pawns(side) - (sure or usual.eval).pawns(side)
            is_unsound = sure == usual.eval or loss > chooser.method.max_loss
            reason = replace(reason, unsound_favourite=replace(usual, loss=loss) if is_unsound else None)
        if (reply := reason.common_mistake) and reply.eval and reply.loss:
            [sure] = screening.sure_evals([after(step.to.board, reply.played.move, stack=False)])
            loss = reply.loss + (sure or reply.eval).pawns(side) - reply.eval.pawns(side)
            is_mistake = loss >= NOTABLE_LOSS and reply.played.move != reason.best_reply
            reason = replace(reason, common_mistake=replace(reply, loss=loss) if is_mistake else None)
        step.reason = reason
