"""Describes what differs between two versions of a source, for a person to review."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from memtui.store.entries import entry_file, keys
from memtui.store.entries.entry import Entry
from memtui.store.entries.keys import Role
from memtui.store.entries.naming import called
from memtui.store.repo import pathname
from memtui.store.storage.pins import Pin
from memtui.store.text.plain import count

_SHOWN = [key for key in keys.having(Role.EXPORTED) if key not in ("id", "generated")]


class Changes(NamedTuple):
    added: list[Entry]
    edited: list[tuple[Entry, Entry]]
    """Each as it was, and as it is."""
    retired: list[Entry]

    @classmethod
    def between(cls, before: Sequence[Entry], after: Sequence[Entry]) -> "Changes":
        old, new = ({e.id: e for e in side if not e.problem} for side in (before, after))
        return cls(
            [entry for id, entry in new.items() if id not in old],
            [(old[id], e) for id, e in new.items() if id in old and _said(old[id]) != _said(e)],
            [entry for id, entry in old.items() if id not in new],
        )

    def __str__(self) -> str:
        parts = [f"{len(own):,} {verb}" for verb, own in self._asdict().items() if own]
        return ", ".join(parts) or "no entry changes"

    def diff(self) -> Iterator[str]:
        """Yield a heading for each entry that changes, and its keys and text as a diff."""
        for verb, old, new in (
            *(("added", None, entry) for entry in self.added),
            *(("edited", *pair) for pair in self.edited),
            *(("retired", entry, None) for entry in self.retired),
        ):
            entry = new or old
            assert entry
            yield f"@@ {verb} {entry.type} {entry.id} for {entry.place}"
            lines = list(difflib.unified_diff(_lines(old), _lines(new), lineterm=""))
            yield from (" …" if line.startswith("@@") else line for line in lines[3:])

    def overridden(
        self, overriding: Mapping[str, Sequence[Entry]], successors: Mapping[str, Sequence[str]]
    ) -> Iterator[tuple[Entry, Entry, str]]:
        """Yield each entry that changes under an override, the override, and what happens."""
        for old, _ in self.edited:
            for ours in overriding.get(old.id, ()):
                yield old, ours, "edits"
        for old in self.retired:
            for ours in overriding.get(old.id, ()):
                yield old, ours, "replaces" if successors.get(old.id) else "retires"

    def warnings(
        self, overriding: Mapping[str, Sequence[Entry]], successors: Mapping[str, Sequence[str]]
    ) -> Iterator[str]:
        for old, ours, verb in self.overridden(overriding, successors):
            new = [f"{called([e])} ({e.id})" for e in self.added if _overlap(e.scope, old.scope)]
            then = {
                "edits": "The override still holds",
                "retires": f"New text applies beside the override: {', '.join(new[:5])}"
                + f" and {len(new) - 5:,} more" * (len(new) > 5)
                + ". If that is its new wording, override that too"
                if new
                else "The override may no longer be needed",
                "replaces": f"{', '.join(successors.get(old.id, ()))} now applies beside it",
            }[verb]
            what = f"{called([old])} ({old.id})"
            yield f"{old.origin} {verb} {what}, which {ours.id} overrides. {then}."


def moved(old: Pin, new: Pin) -> str:
    """Say where a source comes from, and how its pin moves."""
    commits = " → ".join(dict.fromkeys(filter(None, (old.commit[:7], new.commit[:7]))))
    places = (f"{pin.url}{f' ({pin.ref})' * bool(pin.ref)}" for pin in (old, new) if pin.url)
    return f"{commits} of {' → '.join(dict.fromkeys(places))}"


def dormant(number: int) -> str:
    return f"{count(number, 'entry')} for folders that this repository lacks will wait for them."


def _overlap(one: str, other: str) -> bool:
    return pathname.within(one, other) or pathname.within(other, one)


def _said(entry: Entry) -> tuple[object, ...]:
    return entry.body, *(getattr(entry, key) for key in _SHOWN)


def _lines(entry: Entry | None) -> list[str]:
    if entry is None:
        return []
    fields = {key: value for key in _SHOWN if (value := getattr(entry, key))}
    return entry_file.rewrite("", fields, entry.body).strip("\n").split("\n")
