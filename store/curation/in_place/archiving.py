"""Takes a section out of its files and into the store, and puts it back in its place."""

import os
import re
from collections.abc import Mapping

from memtui.store.curation.in_place import document, editing
from memtui.store.curation.in_place.document import OpenDocument
from memtui.store.entries import entry_file, section_ids
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, is_import
from memtui.store.entries.kinds import ON_DEMAND
from memtui.store.entries.naming import called
from memtui.store.entries.origin import STORE
from memtui.store.errors import Refusal
from memtui.store.formats.candidate import Candidate
from memtui.store.repo import layout, pathname
from memtui.store.repo.place import Place
from memtui.store.storage.change import Change
from memtui.store.text import links
from memtui.store.text.plain import digest

_AT_END = "end"
_HOOKS_ONLY = "What is in the store reaches agents only through `memtui install` or `memtui sync`."


def take_out(change: Change, file: OpenDocument, found: Candidate, entry: Entry) -> dict[str, str]:
    """Remove a section from one file, and return a source that says where it stood.

    Its heading stays while other text stands under it. One that it leaves empty goes too.
    """
    if not (section := found.section) or (entry.type in ON_DEMAND and not section.trail):
        raise Refusal(f"{called([entry])} is all of {file.path}; move or delete that file instead")
    lines, trail = file.lines, list(section.trail)
    following = next((h for h in lines.headings() if h.first > section.last), None)
    is_last = not lines.text(section.last + 1, following and following.first - 1).strip()
    first = section.last - section.body.count("\n") if section.body else section.last + 1
    top, opening = first, ""
    while trail and is_last and not (following and following.level > trail[-1].level):
        heading = trail[-1]
        is_title = heading.level == 1 and heading == lines.headings()[0]
        is_all_it_says = heading == section.heading and not section.body
        if (is_title and not is_all_it_says) or lines.text(heading.last + 1, top - 1).strip():
            break
        top = trail.pop().first
        if heading == section.heading:
            opening = lines.text(top, first - 1)
    if following and trail and not opening and following.level > trail[-1].level > 1:
        change.notes.append(f"{called([entry])} led in to the sections below it in {file.path}.")
    above = section.trail[:-1] if opening else section.trail
    source = {
        "resource": f"{file.path}#L{section.first}-L{section.last}",
        "section": entry.id,
        "quote": opening,
        "under": "\n".join(lines.text(heading.first, heading.last) for heading in above),
    }
    later = sum(heading.first > section.last for heading in lines.headings())
    lines.remove(top, section.last)
    # Only now, since a heading's id counts the earlier ones of the same name.
    source["before"] = (
        section_ids.of(file.path, lines.headings()[-later].anchor) if later else _AT_END
    )
    if not is_last:  # More text follows under the same heading.
        source["before"] = _mark(lines.text(top, top))
    if opening and section.heading and f"(#{_slug(section.heading.text)})" in lines.text():
        change.notes.append(f"{file.path} still links to “{section.heading.text}”.")
    file.save()
    return {key: value for key, value in source.items() if value}


def archive(change: Change, entry: Entry) -> Entry:
    sources = [take_out(change, *copy, entry) for copy in document.copies(change, entry)]
    return _stored(change, entry, STORE.archive_folder(entry.scope), {"sources": sources})


def supersede(change: Change, entry: Entry, changes: Draft) -> tuple[Entry, Entry]:
    """Replace a section's text and archive the old. Return the new version, then the old."""
    new = editing.edit(change, entry, changes)
    source = {"resource": entry.path, "section": new.id}
    fields = {"id": entry_file.new_id(), "sources": [source]}
    return new, _stored(change, entry, STORE.archive_folder(entry.scope), fields)


def into_store(change: Change, entry: Entry, place: Place) -> Entry:
    """Move a section out of its files, to be a live entry with the text that leads in to it."""
    assert entry.in_file
    document.require_accepted(entry)
    if change.store.sync_targets is None and _HOOKS_ONLY not in change.notes:
        change.notes.append(_HOOKS_ONLY)
    for copy in document.copies(change, entry):
        take_out(change, *copy, entry)
    body = "\n\n".join(filter(None, (entry.in_file.lead_in, entry.body)))
    moved = entry._replace(body=links.rebased(body, pathname.parent(entry.path), place.scope))
    fields = {"match": place.match, "verified": change.stamp()}
    return _stored(change, moved, STORE.live_folder(place.scope), fields)


def restore(change: Change, entry: Entry) -> Entry | None:
    """Put an archived section back. Return None if it was none, or its files have gone."""
    sources = [s for s in entry.sources if s.get("section") and not is_import(s)]
    if sources and "before" not in sources[0]:
        return _as_new_version(change, entry, sources[0]["section"])
    restored = []
    for source in sources:
        path = cited_file(source.get("resource", ""))
        if not (
            change.store.documents.exist
            and change.store.documents.has(path)
            and os.path.isfile(change.repository.locate(path))
        ):
            continue
        file = OpenDocument(change, change.store.documents.original(path, entry.scope))
        restored.append(file.save(_put_back(change, file, entry, source), entry.agents))
    if not (restored and restored[0]):
        return None
    change.data(entry)
    change.put(entry.file, None)
    return document.note_move(change, entry, restored[0])


def _put_back(change: Change, file: OpenDocument, entry: Entry, source: Mapping[str, str]) -> int:
    """Insert an archived section before what followed it, and return its line."""
    lines, opening = file.lines, source.get("quote", "")
    text = opening + (entry.body and entry.body + "\n")
    named = {section_ids.of(file.path, heading.anchor): heading for heading in lines.headings()}
    # What followed it may be in the archive too, and then knows what followed that.
    archived = change.store.entries_in(STORE.archive_folder(entry.scope))
    own = (
        s for old in archived for s in old.sources if cited_file(s.get("resource", "")) == file.path
    )
    onward = {other.get("section"): other.get("before", "") for other in own}
    before = source.get("before", "")
    while before not in named and before in onward:
        before = onward.pop(before)
    marks = [_mark(line) for line in lines.text().split("\n")]
    if marks.count(before) == 1:
        line = marks.index(before) + 1
        lines.replace(line, line - 1, text + "\n")
        return line
    under = source.get("under", "")
    return lines.insert(under, text, is_headed=bool(opening), before=named.get(before))


def _mark(line: str) -> str:
    return "line-" + digest(line.strip().encode())


def _slug(heading: str) -> str:
    """Return the name by which a link points to a heading, on GitHub and most other sites."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _as_new_version(change: Change, old: Entry, id: str) -> Entry | None:
    """Give a superseded section its old words again. Its present ones go to the archive."""
    for now in change.store.entries_in(layout.DOCUMENTS):
        if now.in_file and id in (now.id, *now.in_file.other_ids):
            return now if now.body == old.body else supersede(change, now, Draft(old.body))[0]
    return None


def _stored(change: Change, entry: Entry, folder: str, fields: Mapping[str, object]) -> Entry:
    """Write a section as an entry's file. It keeps its id, unless that could mean two entries."""
    taken = {e.id for own in STORE.folders_of(entry.scope) for e in change.entries_in(own)}
    taken |= {e.id for e in change.entries_in(folder)}
    kept = {key: getattr(entry, key) for key in ("type", "title", "match", "when", "agents", "why")}
    id = entry_file.new_id() if entry.id in taken else entry.id
    return change.write(folder, entry_file.rewrite("", {"id": id, **kept, **fields}, entry.body))
