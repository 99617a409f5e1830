"""Questions about a dataset. The names here are Tabiya's Python API for exploring."""

from etl.model.errors import TabiyaError
from etl.model.filter import Filter
from explorer_local.answer import Answer
from explorer_local.explorer import Explorer
from explorer_local.notation.openings import Opening
from explorer_local.search.found import Found, Match
from explorer_local.tables.counts import Counts, MoveCounts
from explorer_local.tables.games import Game

__all__ = ["Answer", "Counts", "Explorer", "Filter", "Found", "Game", "Match", "MoveCounts", "Opening", "TabiyaError"]
