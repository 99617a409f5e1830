"""Writes a repertoire as an Anki deck, with a card that asks for our move in each position."""

from explorer_local.notation.position import line_of
from scoring.output.deck import Card, anki_deck
from scoring.output.synthetic import SYNTHETIC_REPERTOIRE
from scoring.repertoire.export.remarks import about, remark_with_note, sequel_text
from scoring.repertoire.graph import Node, Step
from scoring.repertoire.repertoire import Repertoire


def deck(repertoire: Repertoire, file_name: str) -> bytes:
    cards = (_card(repertoire, node, step) for node, step in repertoire.moves)
    return anki_deck(repertoire.title, about(repertoire), "tabiya", cards, file_name)


def _card(repertoire: Repertoire, node: Node, step: Step) -> Card:
    why = remark_with_note(node, step, repertoire.side)
    if step.eval:
        why += f" Eval {step.eval}."
    why = f"{why} {sequel_text(step)}".strip()
    return Card(node.board, step.move, line_of(node.board), why, SYNTHETIC_REPERTOIRE if repertoire.synthetic else None)
