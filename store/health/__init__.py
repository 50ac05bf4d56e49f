"""Finds what is wrong or stale in the store, each with its evidence and its fix."""
