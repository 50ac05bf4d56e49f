"""`memory.jsonl`: the knowledge graph of MCP's reference memory server."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from memtui.store import json_lines
from memtui.store.entry import TYPES, Entry
from memtui.store.formats.findings import Finding, Reading
from memtui.store.repository import composed
from memtui.store.text import fold

_TEXT_KEYS = ("content", "text", "memory", "summary", "fact", "body")


def read(text: str) -> Reading:
    """Other tools use the file's name too, for a line of text each; those are read as well."""
    findings, problems = [], []
    entities: dict[str, tuple[int, str, list[str], list[str]]] = {}
    for line, record in json_lines.records(composed(text)):
        if isinstance(record, str):
            problems.append(f"line {line}: {record}")
            continue
        for item in _unwrapped(record):
            kind = str(item.get("type", "")).lower()
            if "from" in item and "to" in item:
                _, _, said, related = entities.setdefault(str(item["from"]), (line, "", [], []))
                said.append(f"{item.get('relationtype', 'relates to')}: {item['to']}")
                related.append(str(item["to"]).lower())
            elif "name" in item and (kind == "entity" or "observations" in item):
                _, _, said, related = entities.get(str(item["name"]), (0, "", [], []))
                seen = item.get("observations") or []
                seen = [*map(str, seen if isinstance(seen, list) else [seen]), *said]
                entities[str(item["name"])] = (line, str(item.get("entitytype", "")), seen, related)
            elif body := next((item[k] for k in _TEXT_KEYS if isinstance(item.get(k), str)), ""):
                findings.append(Finding(body.strip(), line, line, _typed(kind)))
            else:
                problems.append(f"line {line}: neither an entity, a relation nor a line of text")
    for name, (line, kind, said, related) in entities.items():
        ours = {
            label: [text.removeprefix(label) for text in said if text.startswith(label)]
            for label in ("Why: ", "Ruled out: ")
        }
        said = [text for text in said if not text.startswith(tuple(ours))]
        body = said[0] if len(said) == 1 else "\n".join(f"- {text}" for text in said)
        fields = {"title": fold(name), "why": " ".join(ours["Why: "]), **_typed(kind)}
        fields["ruled_out"] = ours["Ruled out: "]
        findings.append(
            Finding(body, line, line, fields, None, [name.lower()], {"related": related})
        )
    return Reading(findings, problems)


def write(entries: Sequence[Entry]) -> str:
    labels = Counter(entry.label for entry in entries)
    names = {e.id: e.label + f" ({e.id})" * (labels[e.label] > 1) for e in entries}
    records: list[dict[str, Any]] = []
    for entry in entries:
        seen = [entry.body, entry.why and f"Why: {entry.why}", f"Applies to: {entry.place}"]
        seen += [f"Ruled out: {option}" for option in entry.ruled_out]
        about = {"name": names[entry.id], "entityType": entry.type}
        records.append({"type": "entity", **about, "observations": list(filter(None, seen))})
    records += [
        {"type": "relation", "from": names[entry.id], "to": names[id], "relationType": "relates to"}
        for entry in entries
        for id in entry.related
        if id in names
    ]
    return json_lines.write(records)


def _unwrapped(record: dict[str, Any]) -> Iterable[dict[str, Any]]:
    """The server's `read_graph` gives the same things as one object."""
    lists = [record[key] for key in ("entities", "relations") if isinstance(record.get(key), list)]
    inner = (item for listed in lists for item in listed if isinstance(item, dict))
    return [{key.lower(): value for key, value in item.items()} for item in inner] or [record]


def _typed(kind: str) -> dict[str, Any]:
    return {"type": kind.lower()} if kind.lower() in TYPES else {"tags": [kind] if kind else []}
