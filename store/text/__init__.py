"""Text as text: decoding, front matter, Markdown, dates, words and secrets."""
