"""Slices: which entries apply to a path, their Markdown, and whether a rule is broken."""
