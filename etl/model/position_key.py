"""A position's key in the tables: the Polyglot hash, with en passant counted only where the capture is legal."""

from etl._native import position_key

__all__ = ["position_key"]
