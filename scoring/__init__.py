"""Judgement: the engine, its evals, and the repertoires that rest on them."""
