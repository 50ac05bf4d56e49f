"""Compares two texts word by word."""

import re
from difflib import SequenceMatcher

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORDS = re.compile(r"[^\s\u3000-\u9fff,;]+(?<![.:!?])|\s+|.")
_MOST_COMPARED = 4000


def word_diff(old: str, new: str) -> list[tuple[str, str]]:
    """Runs of text, each marked `same`, `removed` or `added`."""
    before, after = _WORDS.findall(old), _WORDS.findall(new)
    if max(len(before), len(after)) > _MOST_COMPARED:
        before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    runs: list[tuple[str, str]] = []
    removed = added = ""
    # Spaces must not anchor a match, or unrelated sentences come out as confetti.
    for tag, a, b, c, d in SequenceMatcher(str.isspace, before, after).get_opcodes():
        same = "".join(before[a:b])
        if tag == "equal" and (same.strip() or not (removed or added)):
            runs += [("removed", removed), ("added", added), ("same", same)]
            removed = added = ""
        else:
            removed, added = removed + same, added + "".join(after[c:d])
    return [run for run in (*runs, ("removed", removed), ("added", added)) if run[1]]
