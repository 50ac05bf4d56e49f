"""Helpers for plain text: decoding, front matter, Markdown, dates, words and secrets."""
