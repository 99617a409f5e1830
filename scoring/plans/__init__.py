"""What each side goes on to play from a position or a pawn structure. The names here are Tabiya's API for that."""

from scoring.plans.plans import ModelGame, Plans, Route, find_plans

__all__ = ["ModelGame", "Plans", "Route", "find_plans"]
