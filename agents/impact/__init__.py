"""Counts what each entry cost, and how often it denied, was broken or was said again."""
