"""`memory.jsonl`: the knowledge graph of MCP's reference memory server."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from memtui.store import json_lines
from memtui.store.entry import TYPES, Entry
from memtui.store.formats.findings import Finding, Reading
from memtui.store.repository import composed
from memtui.store.text import fold

_TEXT_KEYS = ("content", "text", "memory", "summary", "fact", "body")


class _Entity(NamedTuple):
    line: int
    kind: str
    said: list[str]
    related: list[str]

    def finding(self, name: str) -> Finding:
        why, ruled_out, said = [], [], []
        for text in self.said:
            if text.startswith("Why: "):
                why.append(text.removeprefix("Why: "))
            elif text.startswith("Ruled out: "):
                ruled_out.append(text.removeprefix("Ruled out: "))
            else:
                said.append(text)
        body = said[0] if len(said) == 1 else "\n".join(f"- {text}" for text in said)
        fields = {"title": fold(name), "why": " ".join(why), **_typed(self.kind)}
        fields["ruled_out"] = ruled_out
        links = {"related": self.related}
        return Finding(body, self.line, self.line, fields, names=[name.lower()], links=links)


def read(text: str) -> Reading:
    """Other tools use the file's name too, for a line of text each; those are read as well."""
    findings, problems = [], []
    entities: dict[str, _Entity] = {}
    for line, record in json_lines.records(composed(text)):
        if isinstance(record, str):
            problems.append(f"line {line}: {record}")
            continue
        for item in _unwrapped(record):
            kind = str(item.get("type", "")).lower()
            if "from" in item and "to" in item:
                entity = entities.setdefault(str(item["from"]), _Entity(line, "", [], []))
                entity.said.append(f"{item.get('relationtype', 'relates to')}: {item['to']}")
                entity.related.append(str(item["to"]).lower())
            elif "name" in item and (kind == "entity" or "observations" in item):
                name, seen = str(item["name"]), item.get("observations") or []
                entity = entities.get(name, _Entity(line, "", [], []))
                said = [*map(str, seen if isinstance(seen, list) else [seen]), *entity.said]
                entities[name] = _Entity(
                    line, str(item.get("entitytype", "")), said, entity.related
                )
            elif body := next((item[k] for k in _TEXT_KEYS if isinstance(item.get(k), str)), ""):
                findings.append(Finding(body.strip(), line, line, _typed(kind)))
            else:
                problems.append(f"line {line}: neither an entity, a relation nor a line of text")
    findings += [entity.finding(name) for name, entity in entities.items()]
    return Reading(findings, problems)


def write(entries: Sequence[Entry]) -> str:
    labels = Counter(entry.label for entry in entries)
    names = {e.id: f"{e.label} ({e.id})" if labels[e.label] > 1 else e.label for e in entries}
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
    if kind.lower() in TYPES:
        return {"type": kind.lower()}
    return {"tags": [kind] if kind else []}
