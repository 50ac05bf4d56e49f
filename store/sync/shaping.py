"""Shapes an entry as an item of a synced block. Hooks use it, so it imports little."""

import re

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import EntryType
from memtui.store.formats.block_items import Item
from memtui.store.slices import slice_text
from memtui.store.text import markdown, meaning, titles


def version(entry: Entry) -> str:
    """Return what tells this wording of the entry from others, wherever it is written."""
    said = (entry.title, entry.body, entry.why, *entry.ruled_out, *entry.match, *entry.when)
    return meaning.of("\n".join((*said, *entry.conflicts, str(entry.may_be_offered))))[:6]


def is_section(entry: Entry) -> bool:
    """Whether the entry is written as its author had it, and not as a list item."""
    return entry.type == EntryType.GUIDE and not entry.may_be_offered


def item(entry: Entry, *, heading: str | None = None, says_globs: bool = True) -> Item:
    """Return the entry as a list item: under `heading`, or else under its own."""
    if heading is None:
        entry = under_its_heading(entry)
        heading = entry.context
    entry = without_sections(entry)._replace(match=globs(entry, says_globs))
    # Staleness comes with the calendar, and would fail `sync --check` with nothing changed.
    text = slice_text.item(entry._replace(stale_after="", drift=""), entry.may_be_offered)
    return Item.of(heading, markdown.without_padding(text))


def globs(entry: Entry, says_globs: bool) -> tuple[str, ...]:
    """Return the globs to state. A rule file's front matter says all but negated ones."""
    return entry.match if says_globs or any(g.startswith("!") for g in entry.match) else ()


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
    body = markdown.outside_blocks(
        entry.body, lambda prose: re.sub(r"(?m)^#{1,6} +(.+)", _as_label, prose)
    )
    if body == entry.body:
        return entry
    if not entry.body_leads:
        body = f"**{entry.headline}**\n\n{body}"
    return entry._replace(body=body, body_leads=True)


def _as_label(heading: re.Match[str]) -> str:
    return f"**{heading[1].strip('#* ')}**"
