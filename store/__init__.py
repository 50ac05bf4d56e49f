"""Entries and every operation on them. Knows no screen and no agent."""
