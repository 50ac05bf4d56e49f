"""Finds what fetched branches offer, and uses or dismisses it."""
