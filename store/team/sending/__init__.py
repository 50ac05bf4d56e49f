"""Shares an entry: plans its commit, pushes it, and clears it from the work tree."""
