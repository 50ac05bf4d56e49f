"""Works out the text before and after an edit, and the lines in which the two differ."""

from collections.abc import Iterable, Sequence

from memtui.agents.calls.call import Touch
from memtui.store.storage.sessions import EditedText

_GAP = "\n…\n"
"""Stands between parts of a file, so that no pattern takes them for neighbours."""
_MOST_COMPARED = 3000


def by_touches(touches: Sequence[Touch], earlier: str | None) -> EditedText | None:
    """Return what one call's writes did to a file, whose `earlier` text may be unknown.

    None if they replace an unknown text, since what they wrote may have been there.
    """
    if earlier is not None:
        before = after = earlier.replace("\r\n", "\n")
        for touch in touches:
            if touch.removed is not None and after and (touch.removed or "\0") not in after:
                break
            after = touch.applied_to(after)[1]
        else:
            return EditedText(before, after)
    if any(touch.removed is None for touch in touches):
        return None
    return _joined(EditedText(*touch.applied_to("")) for touch in touches)


def in_hunks(lines: Iterable[str], margin: int = 1) -> EditedText:
    """Return the two sides of a diff's hunks. Each line's text begins after `margin` characters."""
    marked = [" " * margin + _GAP.strip() if n.startswith("@@") else n for n in lines]
    return EditedText(
        *("\n".join(n[margin:] for n in marked if n[:1] in (sign, " ")) for sign in ("-", "+"))
    )


def narrowed(change: EditedText) -> EditedText:
    """Return only the lines that differ, with one either side, where a match may begin or end."""
    from difflib import SequenceMatcher

    old, new = (text.replace("\r\n", "\n").split("\n") for text in change)
    if old == new or not change.after:
        return EditedText("", "")
    start = max(_alike(old, new) - 1, 0)
    end = max(_alike(old[:start:-1], new[:start:-1]) - 1, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if not change.before or max(len(old), len(new)) > _MOST_COMPARED:
        return EditedText("\n".join(old), "\n".join(new))
    return _joined(
        EditedText(
            "\n".join(old[hunk[0][1] : hunk[-1][2]]), "\n".join(new[hunk[0][3] : hunk[-1][4]])
        )
        for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(1)
    )


def _alike(old: Sequence[str], new: Sequence[str]) -> int:
    """Return how many lines both begin with."""
    differing = (n for n, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))


def _joined(parts: Iterable[EditedText]) -> EditedText:
    return EditedText(*map(_GAP.join, zip(*parts, strict=True)))
