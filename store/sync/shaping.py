"""Adjusts an entry's title and headings for writing it as an item of a synced block."""

import re

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.text import markdown, titles

_HEADING = re.compile(r"(?m)^#{1,6} +(.+)")


def under_its_heading(entry: Entry) -> Entry:
    """Return an imported table, list or code block with its title turned back into a heading.

    Any other entry is returned as it is.
    """
    if entry.body_leads or entry.may_be_offered or titles.is_prose(entry.body):
        return entry
    return entry._replace(context=entry.title, body_leads=True) if imported_from(entry) else entry


def without_sections(entry: Entry) -> Entry:
    """Return the entry with the headings in its body turned into bold lines.

    Otherwise they would read as headings of the synced file.
    """
    body = markdown.outside_blocks(entry.body, lambda prose: _HEADING.sub(_as_label, prose))
    if body == entry.body:
        return entry
    if not entry.body_leads:
        body = f"**{entry.headline}**\n\n{body}"
    return entry._replace(body=body, body_leads=True)


def _as_label(heading: re.Match[str]) -> str:
    return f"**{heading[1].strip('#* ')}**"
