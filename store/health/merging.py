"""Decides whether entries can be merged with nothing lost, and builds the merged entry."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import PRIORITIES, EntryType
from memtui.store.text.markdown import code_blocks, without_blocks
from memtui.store.text.plain import fold
from memtui.store.text.similarity import claim

_SPAN = re.compile(r"`([^`]+)`")
_TOKEN = re.compile(r"[^\s`*\"'()\[\],;]+")
# Flags, paths, addresses and script names, with or without backticks.
_LIKE_CODE = re.compile(r"^--?\w|\w[:/=_.#]+\w")
# A claim is a set of words, so it cannot tell `a before b` from `b before a`.
_ORDER = re.compile(r"\b(before|after|over|then|above|below) (?:the |an? )?(\S+)")
# A claim reads only the start of a long text.
_LONGEST_BY_CLAIM = 1500


def loses_nothing(entries: Sequence[Entry]) -> bool:
    if any(_are_apart(one, other) for one, other in combinations(entries, 2)):
        return False
    kept = _fullest(entries)
    return all(_says_all_of(kept.body, entry.body) for entry in entries)


def merged(entries: Sequence[Entry]) -> tuple[str, dict[str, object]]:
    """Return the merged body and fields: the fullest entry's, plus what the others add."""
    kept = _fullest(entries)
    ordered = [kept, *entries]
    fields: dict[str, object] = {
        "type": kept.type,
        "title": next((entry.title for entry in ordered if entry.title), ""),
        "when": kept.when,
        "priority": min((entry.priority for entry in entries), key=PRIORITIES.index),
        "why": " ".join(_once(entry.why for entry in ordered)),
        "tags": _once(tag for entry in ordered for tag in entry.tags),
        "related": _once(id for entry in ordered for id in entry.related),
        "ruled_out": _once(option for entry in ordered for option in entry.ruled_out),
        "sources": [source for entry in entries for source in entry.sources],
    }
    if rule := next((entry for entry in entries if entry.forbid), None):
        fields |= {"type": EntryType.RULE, "forbid": rule.forbid, "enforce": rule.enforce}
    return kept.body, fields


def are_from_one_file(one: Entry, other: Entry) -> bool:
    return bool(imported_from(one)) and imported_from(one) == imported_from(other)


def _fullest(entries: Sequence[Entry]) -> Entry:
    return max(entries, key=lambda entry: (len(claim(entry.body).words), len(entry.body)))


def _once(texts: Iterable[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text]


def _are_apart(one: Entry, other: Entry) -> bool:
    if set(one.when) != set(other.when):
        return True
    if one.forbid and other.forbid and (one.forbid, one.enforce) != (other.forbid, other.enforce):
        return True
    # The same words under another heading are about another case.
    if are_from_one_file(one, other) and one.context != other.context:
        return True
    return not _has_code_of(one.body, other.body) or not _has_code_of(other.body, one.body)


def _has_code_of(text: str, other: str) -> bool:
    if _blocks(text) != _blocks(other):
        return False
    text, other = without_blocks(text), without_blocks(other)
    tokens, spans = _tokens(text), _spans(text)
    # One author sets a name in backticks where another does not.
    if any(span not in spans and span not in tokens for span in _spans(other)):
        return False
    return all(token in tokens for token in _tokens(other) if _LIKE_CODE.search(token))


def _says_all_of(text: str, other: str) -> bool:
    if len(other) > _LONGEST_BY_CLAIM:
        return fold(other) in fold(text)
    return claim(other).words <= claim(text).words and _order(other) <= _order(text)


def _blocks(text: str) -> list[str]:
    return [fold(code) for code in code_blocks(text)]


def _spans(text: str) -> set[str]:
    return {fold(span) for span in _SPAN.findall(text)}


def _tokens(text: str) -> list[str]:
    return [token.rstrip(".:!?") for token in _TOKEN.findall(text)]


def _order(text: str) -> set[tuple[str, str]]:
    return set(_ORDER.findall(" ".join(_tokens(text)).lower()))
