"""Holds the sentences that label synthetic data, one for each meaning."""

SYNTHETIC_GAMES = "These games are synthetic: a program drew them, and nobody played them."
SYNTHETIC_PUZZLE = "From a synthetic game, which nobody played."
SYNTHETIC_REPERTOIRE = "Built from synthetic games, which nobody played: a demonstration, not advice."
