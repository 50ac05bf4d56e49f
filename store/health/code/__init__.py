"""Finds entries whose code has been moved, changed or deleted."""
