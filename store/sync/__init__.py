"""Writes the store into marked blocks of the agents' own files."""
