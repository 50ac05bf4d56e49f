"""Parses one document into plain rows, which the parse cache can hold."""

import os
from collections.abc import Callable
from typing import Any

from memtui.store.entries import section_ids
from memtui.store.entries.kinds import EntryType
from memtui.store.errors import Refusal
from memtui.store.formats import dispatch, host_text
from memtui.store.formats.candidate import Candidate
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.repo import git, pathname
from memtui.store.repo.place import Place
from memtui.store.repo.repository import Repository
from memtui.store.text import merge_conflicts, sections, titles
from memtui.store.text.plain import decode, digest

Parsed = dict[str, Any]


def parse(original: Original, data: bytes | str, exists: Callable[[str], bool]) -> Parsed:
    """Return a file's sections and what it includes, or the `problem` that keeps it unread."""
    try:
        if isinstance(data, str):
            raise Refusal(data)
        text = decode(data)
        reading = dispatch.read_markdown(original, text, exists)
    except Refusal as refusal:
        return {"problem": str(refusal), "rows": [], "includes": [], "blobs": []}
    return {
        "rows": [_row(original, id, found) for id, found in with_ids(original, reading.candidates)],
        "includes": [
            *reading.includes,
            *(path for _, path in host_text.includes(original.path, text)),
        ],
        "is_generated": reading.is_generated,
        "conflicts": [merge_conflicts.problem(line) for line in reading.conflicts],
        "blobs": [hash[:12] for hash in git.hashes_of(data)],
    }


def with_ids(original: Original, candidates: list[Candidate]) -> list[tuple[str, Candidate]]:
    """Return the candidates that are entries, each with its id."""
    found: dict[str, Candidate] = {}
    for number, candidate in enumerate(candidates):
        section = candidate.section
        is_bare_title = (
            len(candidates) == 1 and section and not section.body and section.trail[-1].level == 1
        )
        if candidate.text is None and not (
            is_bare_title or _is_only_comments(candidate, candidates[number + 1 : number + 2])
        ):
            anchor = section.anchor if section else str(number or "")
            if (id := section_ids.of(original.path, anchor)) in found:
                id = section_ids.of(original.path, f"{anchor} {number}")
            found[id] = candidate
    return list(found.items())


def _is_only_comments(candidate: Candidate, following: list[Candidate]) -> bool:
    """Whether it has no other text, nor a heading that stands by itself and so says something."""
    if not candidate.body or sections.less_closing_comments(candidate.body):
        return False
    heading = candidate.section.heading if candidate.section else None
    is_above = any(other.section and heading in other.section.trail for other in following)
    return not heading or heading.level == 1 or is_above


def digest_of(original: Original, candidate: Candidate) -> str:
    """Return a digest of all that a section says and of where it applies, whatever its lines."""
    fields, place = candidate.fields, candidate.place or Place(original.scope)
    lead_in = candidate.section.lead_in if candidate.section else ""
    keys = [str(fields.get(key) or "") for key in ("title", "type", "why", "when")]
    return digest(ascii((candidate.body, lead_in, *place, *keys)).encode())


def _row(original: Original, id: str, candidate: Candidate) -> dict[str, Any]:
    fields, section, body = candidate.fields, candidate.section, candidate.body
    place, title = candidate.place or Place(original.scope), str(fields.get("title") or "")
    type = str(fields.get("type") or EntryType.GUIDE)
    context, headline, body_leads = titles.parts(title, body)
    trail = title.split(titles.CRUMB)
    # `# AGENTS.md` and `# CLAUDE.md` name their files, and say nothing of the text.
    if trail[0].lower() == pathname.name_of(original.path).lower():
        del trail[0]
    return {
        "entry": {
            "id": id,
            "digest": digest_of(original, candidate),
            "scope": place.scope,
            "match": tuple(place.match),
            "title": title,
            "body": body,
            "why": str(fields.get("why") or ""),
            "when": tuple(map(str, fields.get("when") or ())),
            "context": context,
            "headline": headline,
            "body_leads": body_leads and not (title and type == EntryType.GUIDE),
            "order": f"{int(original.kind != FileKind.INSTRUCTIONS)}{original.path}\n"
            f"{candidate.first:08}",
        },
        "type": type,
        "lines": (candidate.first, candidate.last),
        "lead_in": section.lead_in if section else "",
        "inner": tuple(section_ids.of(original.path, h.anchor) for h in section.inner)
        if section
        else (),
        "says": digest(ascii((trail, body, type, *place)).encode()),
        "words": digest(ascii(body).encode()),
    }


def is_on_disk(repository: Repository, path: str) -> bool:
    """Whether the work tree has a file that a document includes."""
    on_disk = repository.locate(path)
    return not os.path.isabs(path) and os.path.isfile(on_disk) and repository.contains(on_disk)
