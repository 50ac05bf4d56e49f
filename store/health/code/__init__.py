"""Finds the entries that the code has left behind."""
