"""Merges two changes to one text by lines, as git would."""

from difflib import SequenceMatcher

_Edit = tuple[int, int, tuple[str, ...]]
_MOST_LINES = 2000


def merged(base: str, ours: str, theirs: str) -> str | None:
    """Return the text with both sides' changes, or None if they differ on lines that touch."""
    lines = base.split("\n")
    if max(text.count("\n") for text in (base, ours, theirs)) > _MOST_LINES:
        return None
    result: list[str] = []
    at = -1
    for start, end, new in sorted(_edits(lines, ours) | _edits(lines, theirs)):
        if start <= at:
            return None
        result += [*lines[max(at, 0) : start], *new]
        at = end
    return "\n".join([*result, *lines[max(at, 0) :]])


def are_apart(base: str, ours: str, theirs: str) -> bool:
    """Whether both sides changed the text, neither has a change of the other's, and they merge."""
    if base in (ours, theirs) or merged(base, ours, theirs) is None:
        return False
    lines = base.split("\n")
    return _edits(lines, ours).isdisjoint(_edits(lines, theirs))


def _edits(lines: list[str], text: str) -> set[_Edit]:
    new = text.split("\n")
    steps = SequenceMatcher(None, lines, new, autojunk=False).get_opcodes()
    return {(a, b, tuple(new[c:d])) for tag, a, b, c, d in steps if tag != "equal"}
