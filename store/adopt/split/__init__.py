"""Suggests narrower scopes for entries that apply too widely."""
