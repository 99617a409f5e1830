"""What a builder gives, and why that may be less than was asked for."""

from dataclasses import dataclass

from etl.model.notice import Notice, Remedy
from etl.model.words import count
from scoring.repertoire.repertoire import Repertoire
from scoring.repertoire.replies import Replies, certainty
from scoring.settings import Plan


@dataclass(frozen=True)
class Draft:
    repertoire: Repertoire
    spent: int
    """The lines or the positions that the builder added."""
    has_unlikely_replies: bool = False
    """Whether a lower minimum priority would give more lines."""
    meets_depth: bool = False
    """Whether a reply within a budget of positions lies past the depth."""
    outgrows_budget: bool = False
    """Whether the next better selection has more lines than the budget."""


def shortfall(draft: Draft, replies: Replies, plan: Plan) -> tuple[Notice | None, float]:
    """Says why the budget is not spent, if it is not. With that comes the share of it that the games sufficed for."""
    built, budget = draft.repertoire, plan.lines if plan.counts_lines else plan.learn
    too_deep = Notice(f"lines end at the depth of {plan.depth} plies, where games still go on.", Remedy.RAISE_DEPTH)
    if plan.cover and draft.spent != budget:
        lacking = Notice(f"Some replies that are met once in {plan.cover:,} games lack an answer:", too_deep)
        return lacking if draft.meets_depth else None, 1.0
    if not budget or draft.spent >= budget:
        return None, 1.0
    if draft.outgrows_budget:
        return Notice(f"This has {draft.spent} of {budget} lines, since the next better choice needs more."), 1.0
    games, unit = count(replies.counts(built.root.board).games, "game"), "lines" if plan.counts_lines else "positions"
    filled = f"The {games} here fill only {draft.spent} of {budget} {unit}:"
    if draft.meets_depth or (plan.counts_lines and _is_cut_by_depth(built, replies, plan)):
        return Notice(filled, too_deep), 1.0
    if draft.has_unlikely_replies:
        return Notice(filled, "every other reply is too unlikely.", Remedy.LOWER_MIN_PRIORITY), 1.0
    needs = f"a reply needs {plan.min_reply_games} games."
    if plan.counts_lines:
        needs = f"a position needs {plan.min_games} games to branch, and a reply {plan.min_reply_games}."
    return Notice(filled, needs, Remedy.ALLOW_MORE_LINES), max(draft.spent, 1) / budget


def _is_cut_by_depth(built: Repertoire, replies: Replies, plan: Plan) -> bool:
    """Whether a deeper repertoire would have a further reply to branch on."""
    for node in built.covered.chances:
        if not node.is_ours and len(node.board.move_stack) + 2 > plan.depth:
            usable = [reply for reply in replies.at(node.board) if certainty(reply, plan)]
            if any(replies.may_branch(node.board, reply, plan) for reply in usable[1:]):
                return True
    return False
