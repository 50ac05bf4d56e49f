"""Tells exactly whether an instruction file states an entry in its own text, outside the block."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, is_import
from memtui.store.entries.kinds import EntryType
from memtui.store.text import meaning, titles

if TYPE_CHECKING:
    from memtui.store.formats.candidate import Candidate


class Stated:
    """One file's passages. `names` are the file's paths: its own, and that of a link to it."""

    def __init__(self, names: Collection[str], passages: Mapping[str, bool]) -> None:
        self._names, self._passages = names, passages

    def __contains__(self, entry: Entry) -> bool:
        """Whether a passage has the entry's headings and words, and is known to mean the same.

        It does if the entry was imported from this file, or if nothing leads in to the passage.
        """
        if not self._passages:
            return False
        whole = self._passages.get(_key(entry.title, entry.body, entry.why, *entry.ruled_out))
        sources = (cited_file(s.get("resource", "")) for s in entry.sources if is_import(s))
        is_from_here = any(source in self._names for source in sources)
        if whole is not None:
            return whole or is_from_here
        if entry.why or entry.ruled_out or entry.type == EntryType.GUIDE or not entry.body:
            return False
        heading = entry.context.rpartition(titles.CRUMB)[2] if entry.body_leads else entry.headline
        found = [self._passages.get(_key("point", heading, text)) for text in _points(entry.body)]
        return None not in found and (is_from_here or found == [True])


def passages(text: str, candidates: Sequence["Candidate"]) -> dict[str, bool]:
    """Return a key for each passage of the text, and whether nothing leads in to it.

    A passage is a section or a record, or a paragraph or list item in a section.
    """
    found: dict[str, bool] = {}
    lines = text.split("\n")
    for candidate in candidates:
        title, why = (str(candidate.fields.get(name) or "") for name in ("title", "why"))
        key = _key(title, candidate.body, why, *candidate.fields.get("ruled_out") or ())
        section = candidate.section
        # A key does not tell code or a quotation from the same words as an instruction.
        is_quoted = candidate.body.startswith(("```", "~~~", ">", "    ", "\t"))
        found[key] = found.get(key, False) or not (is_quoted or (section and section.lead_in))
        if not section:
            continue
        top = section.heading.last if section.heading else section.first - 1
        for heading in (*(section.trail[-1:] or [None]), *section.inner):
            start = heading.last if heading and heading in section.inner else top
            end = next((h.first - 1 for h in section.inner if h.first > start), section.last)
            is_clear = not section.lead_in and heading not in section.inner
            for point in _points("\n".join(lines[start:end])):
                is_clear = is_clear and point[:2] in ("- ", "* ", "+ ")
                key = _key("point", heading.text if heading else "", point)
                found[key] = found.get(key, False) or is_clear
                if heading and heading.level == 1:  # 0.2.0 left a file's title out.
                    found.setdefault(_key("point", "", point), False)
    return found


def points_of(entry: Entry) -> set[str]:
    """Return a key for each of the entry's paragraphs and list items, whatever stands above it."""
    text = re.sub(r"(?m)^#+ .*", "\n", entry.body)
    return {_key(point) for point in _points(text) or [entry.headline]}


def _points(text: str) -> list[str]:
    parts = re.split(r"\n[ \t]*\n|\n(?=[ \t]*+(?:[-*+]|\d{1,9}[.)]) )", text)
    return [part.strip("\n") for part in parts if part.strip()]


def _key(*parts: str) -> str:
    return meaning.of("\n\0\n".join(parts))
