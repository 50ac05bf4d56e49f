"""Reads a mulch store: `.mulch/expertise/DOMAIN.jsonl`, with one record a line."""

from typing import Any

from memtui.store.entries.kinds import EntryType
from memtui.store.formats import notes, record_status
from memtui.store.formats.candidate import Candidate, Reading, dated
from memtui.store.text import json_lines, titles
from memtui.store.text.plain import fold

_TYPES = {
    "convention": EntryType.RULE,
    "failure": EntryType.LESSON,
    "decision": EntryType.DECISION,
    "reference": EntryType.REFERENCE,
    "guide": EntryType.GUIDE,
}
_NAMES, _TEXTS = ("title", "name"), ("content", "description", "rationale")
# What mulch keeps about a record. Any other key, of a team's own type too, is part of its text.
_BOOKKEEPING = {
    *("id", "type", "classification", "evidence", "outcome", "outcomes", "owner", "status"),
    *("tags", "relates_to", "supersedes", "archive_reason"),
}


def read(path: str, text: str) -> Reading:
    candidates, problems = [], []
    for line, record in json_lines.records(text):
        if isinstance(record, str):
            problems.append(f"line {line}: {record}")
        elif (found := _candidate(notes.stem(path), line, record)).body:
            candidates.append(found)
        else:
            problems.append(f"line {line}: the record has no text")
    return Reading(candidates, problems)


def _candidate(domain: str, line: int, record: dict[str, Any]) -> Candidate:
    name = fold(next((str(record[key]) for key in _NAMES if record.get(key)), ""))
    said = [str(record[key]).strip() for key in _TEXTS if record.get(key)]
    said += [
        f"{key.replace('_', ' ').capitalize()}: {', '.join(_listed(value))}"
        for key, value in record.items()
        if value and key not in {*_BOOKKEEPING, *_NAMES, *_TEXTS} and not key.endswith("_at")
    ]
    body, status = "\n\n".join(said) or name, str(record.get("status") or "active")
    title = titles.CRUMB.join([domain, name or titles.headline(body)])
    fields = {
        "type": _TYPES.get(str(record.get("type")), EntryType.FACT),
        "title": title if status == "active" else record_status.titled(title, status),
        "tags": _listed(record.get("tags")),
        **dated(str(record.get("recorded_at") or "")),
    }
    if status in ("deprecated", "archived"):
        fields["status"] = "deprecated"
    links = {
        relation: [id.rpartition(":")[2] for id in _listed(record.get(key))]
        for relation, key in (("related", "relates_to"), ("supersedes", "supersedes"))
    }
    return Candidate(body, line, line, fields, names=_listed(record.get("id")), links=links)


def _listed(value: object) -> list[str]:
    return [str(item) for item in (value if isinstance(value, list) else [value]) if item]
