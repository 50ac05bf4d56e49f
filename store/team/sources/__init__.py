"""Copies another repository's approved entries into this one, pinned to a commit."""
