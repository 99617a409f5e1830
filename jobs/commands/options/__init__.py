"""The options that commands share. Each group of options reaches a command as one parsed value."""

from jobs.commands.options.config import config
from jobs.commands.options.games import (
    base_url,
    clock_unit,
    color,
    filter,
    holdout,
    opponent_pgn,
    player,
    position,
    position_if_given,
    side,
)
from jobs.commands.options.general import REPERTOIRE_FORMATS, common, library, openings, outputs, pgn_style
from jobs.commands.options.grouping import parsed, settings
from jobs.commands.options.indexing import budget, budget_or_cluster, min_games, scheduler
from jobs.commands.options.judging import MAX_LOSS, PLAN, check_budget, engine, losses, method, model
from jobs.commands.options.values import FILE, POSITIVE, Location, WholeNumber

__all__ = [
    "FILE",
    "MAX_LOSS",
    "PLAN",
    "POSITIVE",
    "REPERTOIRE_FORMATS",
    "Location",
    "WholeNumber",
    "base_url",
    "budget",
    "budget_or_cluster",
    "check_budget",
    "clock_unit",
    "color",
    "common",
    "config",
    "engine",
    "filter",
    "holdout",
    "library",
    "losses",
    "method",
    "min_games",
    "model",
    "openings",
    "opponent_pgn",
    "outputs",
    "parsed",
    "pgn_style",
    "player",
    "position",
    "position_if_given",
    "scheduler",
    "settings",
    "side",
]
