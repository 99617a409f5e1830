"""Preparing for one opponent. The names here are Tabiya's Python API for that."""

from scoring.dossier.dossier import Dossier, make_dossier
from scoring.dossier.export import save_dossier

__all__ = ["Dossier", "make_dossier", "save_dossier"]
