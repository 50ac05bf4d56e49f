"""Moves memory in from other tools' files, and out again."""
