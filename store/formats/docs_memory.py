"""Reads `docs/memory/`: `facts.md` (a fact a bullet) and `memory-log.jsonl` (an event a line)."""

from typing import Any

from memtui.store.entries.kinds import EntryType, Priority
from memtui.store.entries.schema import Event, validated
from memtui.store.errors import Refusal
from memtui.store.formats import records
from memtui.store.formats.candidate import Candidate, Reading, dated
from memtui.store.text import json_lines

_MEANING: dict[str, dict[str, Any]] = {
    "decision": {"type": EntryType.DECISION},
    "pitfall": {"type": EntryType.LESSON},
    # Its owners had already retired it, so it must not come back to life.
    "fact-archive": {"status": "deprecated"},
}
WRITER = "memtui"
"""Signs the lines that memtui appends, which are not imported back."""


def read_facts(text: str) -> Reading:
    candidates = []
    for record in records.cut(text, every_item=True):
        trail = tuple(heading for heading in record.trail if heading.text.lower() != "facts")
        candidates.append(record._replace(trail=trail).candidate(EntryType.FACT))
    return Reading(candidates)


def read_log(text: str) -> Reading:
    candidates, problems = [], []
    for line, record in json_lines.records(text):
        try:
            if isinstance(record, str):
                raise Refusal(record)
            event = validated(Event, record)
        except Refusal as refusal:
            problems.append(f"line {line}: {refusal}")
            continue
        if event.by == WRITER:
            continue
        kind = event.type.replace("_", "-").replace(" ", "-")
        fields = _MEANING.get(kind, {"priority": Priority.LOW, "tags": [kind]})
        candidates.append(Candidate(event.summary.strip(), line, line, fields | dated(event.date)))
    return Reading(candidates, problems)
