"""Reads skills, checklists, Claude Code's auto memory, and other agents' notebooks."""

import re
from collections.abc import Callable
from datetime import timedelta

from memtui.store.entries.kinds import EntryType, Priority
from memtui.store.formats import agents_md, loose_front_matter
from memtui.store.formats.candidate import Candidate, Reading
from memtui.store.repo import pathname
from memtui.store.text import dates, titles
from memtui.store.text.plain import fold

_TYPES = {"feedback": "lesson", "user": "fact", "project": "fact", "reference": "fact"}
_WHY = re.compile(r"(?ms)^\*\*Why:?\*\*:?\s*(.+?)(?=\n\s*\n|\n\*\*|\Z)")
_PASSING = ("activecontext.md", "progress.md")


def stem(path: str) -> str:
    return pathname.name_of(path).rpartition(".")[0].lower()


def read_skill(path: str, text: str) -> Reading:
    """Read a SKILL.md as one candidate, with its description as the `why`."""
    fields, body = loose_front_matter.take(text)
    name = fold(str(fields.get("name", ""))) or pathname.name_of(pathname.parent(path))
    written = {
        "type": EntryType.SKILL,
        "title": name,
        "why": fold(str(fields.get("description", ""))),
    }
    return Reading([Candidate.whole(body, written)] if body.strip() else [])


def read_checklist(text: str) -> Reading:
    body = loose_front_matter.take(text)[1]
    title = titles.headline(body.strip()) if body.strip().startswith("#") else "Review checklist"
    fields = {"type": EntryType.SKILL, "title": title, "when": ["review"]}
    return Reading([Candidate.whole(body, fields)] if body.strip() else [])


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
        return agents_md.read(path, "\n".join(lines), exists)._replace(problems=problems)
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
    return Reading([Candidate.whole(body, written)._replace(names=names)])


def read_notebook(path: str, text: str, exists: Callable[[str], bool]) -> Reading:
    """Read a file of Serena's memories or Cline's memory bank."""
    reading = agents_md.read(path, text, exists)
    candidates = reading.candidates
    if pathname.name_of(path).lower() in _PASSING:  # Where the work stood, not what stays true.
        passing = {
            "priority": Priority.LOW,
            "stale_after": str((dates.now() + timedelta(30)).date()),
        }
        candidates = [found._replace(fields={**found.fields, **passing}) for found in candidates]
    named = [found._replace(names=[stem(path)]) for found in candidates[:1]]
    return reading._replace(candidates=named + candidates[1:])
