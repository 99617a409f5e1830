"""Datasets that pass between people: export, pull and merge."""
