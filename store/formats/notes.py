"""Reads skills, checklists, Claude Code's auto memory, and other agents' notebooks."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from memtui.store.entries.kinds import EntryType
from memtui.store.formats import documents, loose_front_matter, record_status, records
from memtui.store.formats.candidate import Candidate, Reading
from memtui.store.repo import pathname
from memtui.store.text import sections, titles
from memtui.store.text.plain import fold

_TYPES = {"feedback": "lesson", "user": "fact", "project": "fact", "reference": "fact"}
_WHY = re.compile(r"(?ms)^\*\*Why:?\*\*:?\s*(.+?)(?=\n\s*\n|\n\*\*|\Z)")


def stem(path: str) -> str:
    return pathname.name_of(path).rpartition(".")[0].lower()


def title_of(path: str, body: str, fields: Mapping[str, Any]) -> str:
    """What a whole file is called: in its front matter, by its opening heading, or by its name."""
    top = next(iter(sections.headings(body)), None)
    is_title = top and (top.level == 1 or body.lstrip().startswith("#"))
    named = top.text if top and is_title else pathname.name_of(path).rpartition(".")[0]
    return fold(str(fields.get("title") or named))


def read_skill(path: str, text: str) -> Reading:
    """Read a SKILL.md as one candidate, with its description as the `why`."""
    fields, body = loose_front_matter.take(text)
    name = fold(str(fields.get("name", ""))) or pathname.name_of(pathname.parent(path))
    written = {
        "type": EntryType.SKILL,
        "title": name,
        "why": fold(str(fields.get("description", ""))),
    }
    return Reading([Candidate.whole(text, written)] if body.strip() else [])


def read_checklist(text: str) -> Reading:
    body = loose_front_matter.take(text)[1]
    title = titles.headline(body.strip()) if body.strip().startswith("#") else "Review checklist"
    fields = {"type": EntryType.SKILL, "title": title, "when": ["review"]}
    return Reading([Candidate.whole(text, fields)] if body.strip() else [])


def read_auto_memory(path: str, text: str, exists: Callable[[str], bool]) -> Reading:
    """Read a file of Claude Code's auto memory: one topic, or MEMORY.md, which links to them."""
    fields, body = loose_front_matter.take(text)
    if stem(path) == "memory" or not fields:
        lines, problems = text.split("\n"), []
        for number, line in enumerate(lines):
            link = re.match(r"\s*[-*] \[[^\]]*\]\(([^)\s]+)\)", line)
            if link and exists(pathname.join(pathname.parent(path), link[1])):
                lines[number] = ""
                problems.append(f"line {number + 1}: only points to {link[1]}, which is imported")
        rest = documents.read(path, "\n".join(lines), exists).candidates
        if problems:  # What is left of an index is no span of it.
            rest = [found._replace(section=None) for found in rest if found.body]
        return Reading(rest, problems)
    metadata = fields.get("metadata")
    kind = str((metadata if isinstance(metadata, dict) else fields).get("type", "")).lower()
    why = _WHY.search(body)
    written = {
        "type": _TYPES.get(kind, "fact"),
        "title": fold(str(fields.get("description") or fields.get("name", ""))),
        "tags": [kind] if kind else [],
        "why": fold(why[1]) if why else "",
    }
    names = [stem(path), str(fields.get("name", "")).lower()]
    return Reading([Candidate.whole(text, written)._replace(names=names)])


def read_notebook(path: str, text: str) -> Reading:
    """Read a note of Serena's or of Cline's memory bank, which agents open by name."""
    fields, body = loose_front_matter.take(text)
    title = record_status.titled(title_of(path, body, fields), record_status.named(body, fields))
    found = Candidate.whole(text, {"type": EntryType.REFERENCE, "title": title})
    return Reading([found._replace(names=[stem(path)])] if body.strip() else [])


def read_lessons(text: str) -> Reading:
    return Reading([record.candidate(EntryType.LESSON) for record in records.cut(text)])
