"""Finds and corrects misspelt keys in an entry's front matter."""

from functools import lru_cache
from typing import Any

from rapidfuzz.distance import OSA

from memtui.store.entries import keys
from memtui.store.entries.keys import Role
from memtui.store.errors import Refusal
from memtui.store.text import front_matter, yaml_keys

# To add one of these to an approved entry would do nothing, or withhold it.
_FOR_PROPOSALS = (*keys.having(Role.PROPOSAL), "status")
_SUGGESTED = [key for key in keys.ALL if key not in _FOR_PROPOSALS]
_ENDINGS = ("s", "es", "d", "ed", "den", "ing", "ment")


def in_text(text: str) -> list[tuple[str, str]]:
    """Return each misspelt key in an entry's file, with the key that was probably meant."""
    written = yaml_keys.read(front_matter.split(text).head)
    return [(key, meant) for key in written if (meant := _meant_by(key))]


def corrections(text: str) -> dict[str, Any]:
    """The updates that move each value to the key that was meant."""
    written = yaml_keys.read(front_matter.split(text).head)
    updates: dict[str, Any] = {}
    for key, meant in in_text(text):
        if meant in written or meant in updates:
            raise Refusal(f"it has `{meant}` already; edit the file to join it with `{key}`")
        updates |= {key: None, meant: written[key]}
    return updates


@lru_cache(maxsize=1000)
def _meant_by(key: str) -> str:
    if key in keys.ALL:
        return ""
    return next((known for known in _SUGGESTED if _is_near(key, known)), "")


def _is_near(key: str, known: str) -> bool:
    if sorted(key) == sorted(known):
        return True
    if len(known) < 4:  # One letter makes another word of it: `who`, `uid`.
        return False
    if key.startswith(known) and key.removeprefix(known) in _ENDINGS:
        return True
    if len(known) < 6 and key[:1] != known[0]:  # `patch`, `then`
        return False
    return OSA.distance(key, known) <= (2 if len(known) >= 8 and key[:1] == known[0] else 1)
