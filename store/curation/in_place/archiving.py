"""Takes a section out of its files and into the store, and puts it back in its place."""

import os
import re
from collections.abc import Mapping

from memtui.store.curation.in_place import document, editing, subsections
from memtui.store.curation.in_place.document import OpenDocument
from memtui.store.curation.in_place.lines import FileLines
from memtui.store.entries import entry_file, section_ids
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, is_import
from memtui.store.entries.kinds import ON_DEMAND
from memtui.store.entries.naming import called
from memtui.store.entries.origin import STORE
from memtui.store.errors import Refusal
from memtui.store.formats import documents, host_files, pointers
from memtui.store.formats.candidate import Candidate
from memtui.store.repo import layout, pathname
from memtui.store.repo.place import Place
from memtui.store.storage.change import Change
from memtui.store.text import links
from memtui.store.text.plain import digest, fold
from memtui.store.text.sections import Heading, comments, less_closing_comments

_AT_END = "end"
_HOOKS_ONLY = "Agents now get it from memtui's hooks or MCP server, and no longer from the file."


def what_goes(found: Candidate) -> Candidate:
    """Return a section less the comments at its end, which may be a generator's marks."""
    body = less_closing_comments(found.body)
    if not (section := found.section) or body == found.body:
        return found
    last = found.last - found.body[len(body) :].count("\n")
    last = section.heading.last if section.heading and not body else last
    return found._replace(body=body, last=last, section=section._replace(body=body, last=last))


def take_out(change: Change, file: OpenDocument, found: Candidate, entry: Entry) -> dict[str, str]:
    """Remove a section from one file, and return a source that says where it stood.

    Its heading stays while other text stands under it. One that it leaves empty goes too, unless
    that repeats an earlier one, which `restore` would then take for it.
    """
    if not (section := what_goes(found).section) or (entry.type in ON_DEMAND and not section.trail):
        raise Refusal(f"{called([entry])} is all of {file.path}; move or delete that file instead")
    lines, trail = file.lines, list(section.trail)
    following = next((h for h in lines.headings() if h.first > section.last), None)
    is_last = not lines.text(found.last + 1, following and following.first - 1).strip()
    first = section.last - section.body.count("\n") if section.body else section.last + 1
    top, opening = first, ""
    # An element that is a section of its own does not keep the heading above it.
    end = following.first if following else len(lines) + 1
    rest = [] if is_last else documents.sections_of(lines.text())
    rest = [other for other in rest if section.last < other.first < end]
    is_left_empty = bool(section.heading and rest and all(other.tag for other in rest))
    staying = 0 if is_last else len(trail) - is_left_empty
    while len(trail) > staying and not (following and following.level > trail[-1].level):
        heading = trail[-1]
        is_title = heading.level == 1 and heading == lines.headings()[0]
        is_all_it_says = heading == section.heading and not section.body
        if (is_title and not is_all_it_says) or lines.text(heading.last + 1, top - 1).strip():
            break
        if heading != section.heading and lines.repeats(trail):
            break
        top = trail.pop().first
        if heading == section.heading:
            opening = lines.text(top, first - 1)
    leads_in = following and trail and following.level > trail[-1].level > 1
    if leads_in and not (opening or section.tag):
        change.notes.append(f"{called([entry])} led in to the sections below it in {file.path}.")
    above = section.trail[:-1] if opening else section.trail
    source = {
        "resource": f"{file.path}#L{section.first}-L{section.last}",
        "section": entry.id,
        "quote": opening,
        "under": "\n".join(lines.text(heading.first, heading.last) for heading in above),
    }
    if section.last < found.last and lines.text(section.last + 1, section.last + 1).strip():
        source["tight"] = "true"
    if above and above[0].level == 1 and above[0] == lines.headings()[0]:
        source["titled"] = "true"
    later = sum(heading.first > section.last for heading in lines.headings())
    beside = {pathname.join(file.original.scope, name) for name in host_files.NESTED}
    beside &= file.included()
    lines.remove(top, section.last)
    for path in sorted(beside - file.included()):
        raise Refusal(
            f"{called([entry])} has the line by which {file.path} includes {path}, and all of that "
            "would be lost to its host; edit the section instead"
        )
    # Only now, since a heading's id counts the earlier ones of the same name.
    source["before"] = (
        section_ids.of(file.path, lines.headings()[-later].anchor) if later else _AT_END
    )
    marks = _marks(lines.text())
    is_in_place = section.last < found.last and marks.count(marks[top - 1]) == 1
    if is_in_place or not is_last:  # A comment or more text follows under the same heading.
        source["before"] = marks[min(top, len(marks)) - 1]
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
    document.require_accepted(entry)
    if change.store.sync_targets is None and _HOOKS_ONLY not in change.notes:
        change.notes.append(_HOOKS_ONLY)
    for copy in document.copies(change, entry):
        take_out(change, *copy, entry)
    document.note_loose_paths(change, entry, place)
    return copy_into_store(change, entry, place)


def copy_into_store(change: Change, entry: Entry, place: Place) -> Entry:
    assert entry.in_file
    body = "\n\n".join(filter(None, (less_closing_comments(entry.in_file.lead_in), entry.body)))
    moved = entry._replace(body=links.rebased(body, pathname.parent(entry.path), place.scope))
    fields = {"match": place.match, "part": entry.part, "verified": change.stamp()}
    return _stored(change, moved, STORE.live_folder(place.scope), fields)


def restore(change: Change, entry: Entry) -> Entry | None:
    """Put an archived section back. Return None if it was none, or its files have gone."""
    sources = [s for s in entry.sources if s.get("section") and not is_import(s)]
    if sources and "before" not in sources[0]:
        return _as_new_version(change, entry, sources[0]["section"])
    restored, holding = [], []
    for source in sources:
        known, cited = change.store.documents, cited_file(source.get("resource", ""))
        path = known.cited_as(cited) if known.exist else ""
        if not os.path.isfile(change.repository.locate(path)):
            continue
        file = OpenDocument(change, change.store.documents.original(path, entry.scope))
        if any(found.fields.get("title", "") == entry.title for _, found in file.holding(entry)):
            holding.append(path)
        else:
            restored.append(file.save(_put_back(change, file, entry, source), entry.agents))
    if holding and not restored:
        raise Refusal(f"{called([entry])} is in {holding[0]} already, with the same text")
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
    path = fold(file.path)
    own = (s for old in archived for s in old.sources if cited_file(s.get("resource", "")) == path)
    onward = {other.get("section"): other.get("before", "") for other in own}
    before = source.get("before", "")
    while before not in named and before in onward:
        before = onward.pop(before)
    marks, under = _marks(lines.text()), _as_called_now(lines, source, named.get(before))
    if marks.count(before) == 1:
        line = marks.index(before) + 1
        # Only above a closing comment may the headings over it have gone with it.
        is_comment = lines.text(line, line).lstrip().startswith("<!--")
        missing = lines.missing(under, line) if is_comment else ""
        lines.replace(line, line - 1, missing + text + "\n" * ("tight" not in source))
        return line + missing.count("\n")
    # An element that is named by its tag stands among the headings, as one of them.
    is_element = entry.title and entry.body.lstrip().startswith(f"<{entry.headline}")
    is_headed = bool(opening or is_element)
    return lines.insert(under, text, is_headed=is_headed, before=named.get(before))


def _as_called_now(lines: FileLines, source: Mapping[str, str], before: Heading | None) -> str:
    """Return the headings that a section stood under, each by its new name if it was renamed.

    That shows for the file's title, and for one that the section's follower still stands under.
    """
    under, found = FileLines(source.get("under", "").encode()), lines.headings()
    texts = []
    for old in under.headings():
        now = None
        if before and before.level > old.level:
            now = [None, *(h for h in found[: found.index(before)] if h.level <= old.level)][-1]
        elif old.level == 1 and "titled" in source and found:
            now = found[0]
        is_gone = all((other.level, other.text) != (old.level, old.text) for other in found)
        file, heading = (lines, now) if is_gone and now and now.level == old.level else (under, old)
        texts.append(file.text(heading.first, heading.last))
    return "\n".join(texts)


def _marks(text: str) -> list[str]:
    """Return a name for each line. Equal comments are numbered, since they stay in the file."""
    marks = ["line-" + digest(line.strip().encode()) for line in text.split("\n")]
    equal: dict[str, list[int]] = {}
    for _, span in comments(text):
        equal.setdefault(marks[span.start], []).append(span.start)
    for lines in equal.values():
        for number, line in enumerate(lines if len(lines) > 1 else (), 1):
            marks[line] += f"-{number}-of-{len(lines)}"
    return marks


def _slug(heading: str) -> str:
    """Return the name by which a link points to a heading, on GitHub and most other sites."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _as_new_version(change: Change, old: Entry, id: str) -> Entry | None:
    """Give a superseded section its old words again. Its present ones go to the archive."""
    for now in change.store.entries_in(layout.DOCUMENTS):
        if now.in_file and id in (now.id, *now.in_file.other_ids):
            now = now if now.id == id else subsections.named(change.repository, now, id)
            is_same = less_closing_comments(now.body) == less_closing_comments(old.body)
            return now if is_same else supersede(change, now, Draft(old.body))[0]
    return None


def _stored(change: Change, entry: Entry, folder: str, fields: Mapping[str, object]) -> Entry:
    """Write a section as an entry's file. It keeps its id, unless that could mean two entries."""
    taken = {e.id for own in STORE.folders_of(entry.scope) for e in change.entries_in(own)}
    taken |= {e.id for e in change.entries_in(folder)}
    entry = pointers.for_all_its_readers(change.repository, entry)
    kept = {key: getattr(entry, key) for key in ("type", "title", "match", "when", "agents", "why")}
    id = entry_file.new_id() if entry.id in taken else entry.id
    body = less_closing_comments(entry.body)
    return change.write(folder, entry_file.rewrite("", {"id": id, **kept, **fields}, body))
