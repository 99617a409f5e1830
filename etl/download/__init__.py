"""Fetching what Lichess and Chess.com publish."""
