"""Shapes an entry as an item of a synced block. Hooks use it, so it imports little."""

import re

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.formats.managed_block import Item
from memtui.store.slices import slice_text
from memtui.store.text import markdown, titles

_HEADING = re.compile(r"(?m)^#{1,6} +(.+)")


def item(entry: Entry, *, heading: str | None = None, says_globs: bool = True) -> Item:
    """Return the entry as sync writes it: under `heading`, or else under its own."""
    if heading is None:
        entry = under_its_heading(entry)
        heading = entry.context
    entry = without_sections(entry)
    if not (says_globs or any(glob.startswith("!") for glob in entry.match)):
        entry = entry._replace(match=())
    # Staleness comes with the calendar, and would fail `sync --check` with nothing changed.
    text = slice_text.item(entry._replace(stale_after="", drift=""), entry.may_be_offered)
    return Item.of(entry.id, heading, markdown.without_padding(text))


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
