"""Rewrites the paths that an entry cites, in whatever way it spells them."""

import re
from collections.abc import Sequence

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file
from memtui.store.health.finding import Move
from memtui.store.repo import references

_ADDRESS_OR_PATH = re.compile(r"\w+://\S+|[A-Za-z0-9_@.$~*/-]+")
_RELATIVE_START = re.compile(r"(?:[.~@]{1,2}/)+$")


def respelled(entry: Entry, moves: Sequence[Move]) -> Entry:
    """Return the entry with each moved path in its text and sources replaced by the new one."""

    def in_text(text: str) -> str:
        return _ADDRESS_OR_PATH.sub(lambda found: _in_word(found[0], moves), text)

    return entry._replace(
        title=in_text(entry.title),
        body=in_text(entry.body),
        why=in_text(entry.why),
        sources=tuple(_in_source(source, moves) for source in entry.sources),
    )


def _in_word(word: str, moves: Sequence[Move]) -> str:
    """Return the word with a moved path in it replaced by the new path.

    It finds paths as drift detection does, so that all that is detected is rewritten.
    """
    names = references.path_names(word)
    for name, path, now in moves:
        if name in names:
            before, _, after = word.partition(name)
            start = path.removesuffix(name)
            if now.startswith(start):
                return before + now.removeprefix(start) + after
            # It has left the folder that the name was spelled from.
            return _RELATIVE_START.sub("", before) + now + after
    return word


def _in_source(source: dict[str, str], moves: Sequence[Move]) -> dict[str, str]:
    resource = source.get("resource", "")
    for name, _, now in moves:
        if cited_file(resource) == name:
            return source | {"resource": now + resource.removeprefix(name)}
    return source
