"""Reads and writes `memory.jsonl`, the knowledge graph of MCP's reference memory server."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import TYPES
from memtui.store.errors import Refusal
from memtui.store.formats import mcp_observations
from memtui.store.formats.candidate import Candidate, Reading
from memtui.store.repo.pathname import composed
from memtui.store.text import json_lines
from memtui.store.text.plain import fold

_TEXT_KEYS = ("content", "text", "memory", "summary", "fact", "body")
_RELATES = "relates to"


class _Entity(NamedTuple):
    line: int
    kind: str
    said: list[str]
    relations: list[tuple[str, str]]
    """Each with its type, and the name that it leads to."""

    def candidate(self, name: str) -> Candidate:
        if own := mcp_observations.read(name, self.kind, self.said):
            foreign = [f"{how}: {to}" for how, to in self.relations if how != _RELATES]
            body = "\n\n".join(filter(None, [own.body, *foreign]))
            found = Candidate(body, self.line, self.line, own.fields, own.place)
        else:
            found = self._of_another_tool(name)
        related = [to.lower() for _, to in self.relations]
        return found._replace(names=[name.lower()], links={"related": related})

    def _of_another_tool(self, name: str) -> Candidate:
        why, ruled_out, said = [], [], []
        for text in (*self.said, *(f"{how}: {to}" for how, to in self.relations)):
            if text.startswith(mcp_observations.WHY):
                why.append(text.removeprefix(mcp_observations.WHY))
            elif text.startswith(mcp_observations.RULED_OUT):
                ruled_out.append(text.removeprefix(mcp_observations.RULED_OUT))
            else:
                said.append(text)
        body = said[0] if len(said) == 1 else "\n".join(f"- {text}" for text in said)
        fields = {"title": fold(name), "why": " ".join(why), **_typed(self.kind)}
        fields["ruled_out"] = ruled_out
        return Candidate(body, self.line, self.line, fields)


def read(text: str) -> Reading:
    """Read a knowledge graph as one candidate for each entity.

    Other tools use the same file name for records of plain text; those are read as well.
    """
    candidates, problems = [], []
    entities: dict[str, _Entity] = {}
    for line, record in json_lines.records(composed(text)):
        if isinstance(record, str):
            problems.append(f"line {line}: {record}")
            continue
        for item in _unwrapped(record):
            kind = str(item.get("type", "")).lower()
            if "from" in item and "to" in item:
                entity = entities.setdefault(str(item["from"]), _Entity(line, "", [], []))
                entity.relations.append((str(item.get("relationtype", _RELATES)), str(item["to"])))
            elif "name" in item and (kind == "entity" or "observations" in item):
                name, seen = str(item["name"]), item.get("observations") or []
                entity = entities.get(name, _Entity(line, "", [], []))
                said = [*map(str, seen if isinstance(seen, list) else [seen]), *entity.said]
                entities[name] = _Entity(
                    line, str(item.get("entitytype", "")), said, entity.relations
                )
            elif body := next((item[k] for k in _TEXT_KEYS if isinstance(item.get(k), str)), ""):
                candidates.append(Candidate(body.strip(), line, line, _typed(kind)))
            else:
                problems.append(f"line {line}: neither an entity, a relation nor a line of text")
    for name, entity in entities.items():
        try:
            candidates.append(entity.candidate(name))
        except Refusal as refusal:
            problems.append(f"line {entity.line}: {refusal}")
    return Reading(candidates, problems)


def write(entries: Sequence[Entry]) -> str:
    labels = Counter(entry.label for entry in entries)
    names = {e.id: f"{e.label} ({e.id})" if labels[e.label] > 1 else e.label for e in entries}
    records: list[dict[str, Any]] = []
    for entry in entries:
        about = {"name": names[entry.id], "entityType": entry.type}
        records.append({"type": "entity", **about, "observations": mcp_observations.write(entry)})
    records += [
        {"type": "relation", "from": names[entry.id], "to": names[id], "relationType": _RELATES}
        for entry in entries
        for id in entry.related
        if id in names
    ]
    return json_lines.write(records)


def _unwrapped(record: dict[str, Any]) -> Iterable[dict[str, Any]]:
    """Return the entities and relations inside a `read_graph` result, or else just the record."""
    lists = [record[key] for key in ("entities", "relations") if isinstance(record.get(key), list)]
    inner = (item for listed in lists for item in listed if isinstance(item, dict))
    return [{key.lower(): value for key, value in item.items()} for item in inner] or [record]


def _typed(kind: str) -> dict[str, Any]:
    if kind.lower() in TYPES:
        return {"type": kind.lower()}
    return {"tags": [kind] if kind else []}
