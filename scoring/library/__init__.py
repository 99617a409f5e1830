"""Keeping, editing and learning repertoires. The names here are Tabiya's Python API for that."""

from scoring.library.adding import import_course, save_repertoire
from scoring.library.changes import Edited
from scoring.library.drill import Drill
from scoring.library.editing import ban_move, set_move, write_note
from scoring.library.export import export_repertoire
from scoring.library.growing import grow, rebuild
from scoring.library.listing import listing
from scoring.library.store import Library

__all__ = [
    "Drill",
    "Edited",
    "Library",
    "ban_move",
    "export_repertoire",
    "grow",
    "import_course",
    "listing",
    "rebuild",
    "save_repertoire",
    "set_move",
    "write_note",
]
