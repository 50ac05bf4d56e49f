"""Holds a rule on content against the text of a captured edit, as a hook would have."""

from memtui.store.entries.entry import Entry
from memtui.store.slices import rules
from memtui.store.storage.sessions import Edit
from memtui.store.text.plain import shorten
from memtui.store.text.secrets import redactions

_ADDED, _RECORDED = "+ ", "What is added to "


def deed(rule: Entry, path: str, edit: Edit) -> str:
    """Return the added line that breaks the rule, and its file, or "". May raise `TooSlow`."""
    before, after = _unmarked(edit.before), _unmarked(edit.after)
    if not (words := rules.broken_by_text(rule, before, after)):
        return ""
    old, first = set(before.split("\n")), words.strip().partition("\n")[0]
    holding = [line for line in after.split("\n") if first in line and line not in old]
    line = next((line for line in holding if rules.broken_by_text(rule, "", line)), words)
    start = max(line.find(first) - 60, 0)
    return f"{_ADDED}{'…' * bool(start)}{shorten(line[start:], 200)} ({path})"


def is_deed(text: str) -> bool:
    return text.startswith(_ADDED)


def is_recorded_as(text: str, recorded: str) -> bool:
    """Whether a reason in the hooks' record can be of this `deed`."""
    return recorded.startswith(_RECORDED) and text.endswith(f" ({recorded[len(_RECORDED) :]})")


def _unmarked(text: str) -> str:
    """Return text without the words that stand for a secret, which the agent did not write."""
    for start, end in reversed(list(redactions(text))):
        text = f"{text[:start]}…{text[end:]}"
    return text
