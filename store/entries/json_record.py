"""An entry as JSON, for programs."""

from typing import Any

from memtui.store.entries import keys
from memtui.store.entries.entry import Entry
from memtui.store.entries.keys import Role
from memtui.store.repo.repository import Repository

_ALWAYS = ("id", "type", "status", "origin", "scope", "match", "body", "supersedes", "priority")
_IF_SET = (*keys.having(Role.REPORTED), "conflicts", "problem", "retired", "drift", "borrowed")


def record(repository: Repository, entry: Entry) -> dict[str, Any]:
    """Return an entry as the dict that JSON output shows."""
    fields = {key: getattr(entry, key) for key in _ALWAYS}
    fields |= {"title": entry.label, "file": repository.shown(entry.path)}
    if entry.in_file:
        spans = [f"{path}#L{first}-L{last}" for path, first, last in entry.in_file.spans]
        fields |= {"spans": spans, "uncommitted": entry.is_uncommitted}
    if entry.is_proposal:
        fields |= {"action": entry.action, "target": entry.target or None}
    if entry.forbid:
        fields["enforce"] = entry.enforce
    return fields | {key: value for key in _IF_SET if (value := getattr(entry, key))}
