"""Engines, and the table of what they have found."""
