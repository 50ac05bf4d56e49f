"""One of the team's documents, opened for a change."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from textwrap import shorten
from typing import Any

from memtui.store.curation.in_place import subsections
from memtui.store.curation.in_place.lines import FileLines
from memtui.store.entries import section_ids
from memtui.store.entries.entry import Entry
from memtui.store.entries.naming import called
from memtui.store.errors import Refusal
from memtui.store.formats import discovery, dispatch, documents, host_text
from memtui.store.formats.candidate import Candidate
from memtui.store.formats.discovery import Original
from memtui.store.repo import layout, pathname, references
from memtui.store.repo.place import Place
from memtui.store.storage.change import Change
from memtui.store.storage.documents import listing, merging, rows
from memtui.store.storage.documents.record import SectionRecord
from memtui.store.text.plain import count
from memtui.store.text.sections import less_closing_comments
from memtui.store.text.titles import CRUMB


class OpenDocument:
    def __init__(self, change: Change, original: Original) -> None:
        self._change, self.original, self.path = change, original, original.path
        # A link at a section's destination may have led here.
        is_inside = change.repository.contains(change.repository.locate(self.path))
        if not (is_inside and self.path.lower().endswith(listing.ENDINGS)):
            raise Refusal(f"{self.path} is no document of the work tree, so memtui leaves it alone")
        self._exists = partial(rows.is_on_disk, change.repository)
        self.lines = FileLines(change.content(self.path) or b"")
        if discovery.is_generated(self.lines.text()):
            raise Refusal(f"{self.path} is generated; change the file that it is made from")
        self._included = self.included()
        self._before = {row["entry"]["digest"] for row in self._parsed()["rows"]}

    def included(self) -> set[str]:
        """Return the files that its `@path` lines have a host read."""
        named = host_text.includes(self.path, self.lines.text())
        return {path for _, path in named if self._exists(path)}

    def holding(self, entry: Entry) -> list[tuple[str, Candidate]]:
        """Return the sections that have the entry's own heading and text, each with its id."""
        reading = dispatch.read_markdown(self.original, self.lines.text(), self._exists)
        # The comments at a section's end pass to the one above it when it goes.
        body = less_closing_comments(entry.body)
        return [
            (id, found)
            for id, found in rows.with_ids(self.original, reading.candidates)
            if less_closing_comments(found.body) == body
            and _last(found.fields.get("title")) == _last(entry.title)
        ]

    def find(self, entry: Entry) -> Candidate:
        """Return the entry's section, which must still say what the caller saw."""
        ids = (entry.id, *(entry.in_file.other_ids if entry.in_file else ()))
        equal = self.holding(entry)
        # An earlier part of this change may have shrunk the file, which then has fewer sections.
        may_be_inside = self.path in self._change.edits or (entry.in_file and entry.in_file.part_of)
        if may_be_inside and not any(id in ids for id, _ in equal):
            equal += [
                (section_ids.of(self.path, section.anchor), Candidate.of_section(section))
                for section in documents.sections_of(self.lines.text(), down_to=entry.body)
                if section.body == entry.body and _last(section.title) == _last(entry.title)
            ]
        # It may also have shifted the ids of headings that repeat.
        for _, found in [pair for pair in equal if pair[0] in ids] or equal:
            return found
        raise Refusal(f"{called([entry])} has changed or gone since it was read; look at it again")

    def save(self, line: int = 0, agents: tuple[str, ...] = ()) -> Entry | None:
        """Add the file to the change, and return the section or the part of one at this line.

        What the change wrote counts as accepted, since a person did it.
        """
        change, parsed = self._change, self._parsed()
        if (was := change.content(self.path) or b"") != bytes(self.lines):
            FileLines(was).require_merged(self.path)
            self.lines.require_merged(self.path)
            if lost := FileLines(was).comments() - self.lines.comments():
                first = shorten(next(iter(lost)), 80, placeholder=" …")
                change.notes.append(
                    f"{self.path} loses {count(lost.total(), 'comment')} with that text: {first}. "
                    "If a generator marks its blocks so, check that each START still has its END."
                )
            for path in sorted(self._included - self.included()):
                change.notes.append(f"{self.path} no longer includes {path}.")
        if "problem" in parsed:
            raise Refusal(f"{self.path} could not be read after that: {parsed['problem']}")
        change.put(self.path, bytes(self.lines))
        listed = (self.path, str(self.original.kind), self.original.scope, agents, "", "")
        digests = [row["entry"]["digest"] for row in parsed["rows"]]
        entries = merging.entries(change.repository, [(True, listed, parsed)], lambda _: digests)
        here = next((entry for entry in reversed(entries) if 0 < entry.line <= line), None)
        # A new heading or lead-in gives other sections new digests, and vouches for none of them.
        unvouched = {e.body for e in change.store.entries_in(layout.DOCUMENTS) if e.is_uncommitted}
        new = [e for e in entries if e.digest not in self._before and e.body not in unvouched]
        accept(change, self.path, [entry.digest for entry in (*new, here) if entry], digests)
        if here and here.line < line:
            for heading in (heading for heading in self.lines.headings() if heading.first == line):
                return subsections.under(heading, self.lines, self.path, here) or here
        return here

    def _parsed(self) -> dict[str, Any]:
        return rows.parse(self.original, bytes(self.lines), self._exists)


def copies(change: Change, entry: Entry) -> Iterator[tuple[OpenDocument, Candidate]]:
    """Yield each file that holds the section, with its place there. A generated one is named."""
    assert entry.in_file
    if entry.problem:
        raise Refusal(f"{entry.path} cannot be read: {entry.problem}")
    change.require_unshared(entry)
    if entry.in_file.part_of:
        change.require_unshared(entry._replace(id=entry.in_file.part_of))
    paths = dict.fromkeys(path for path, _, _ in entry.in_file.spans)
    written = [path for path in paths if path not in entry.in_file.generated]
    for path in written or paths:
        document = OpenDocument(change, change.store.documents.original(path, entry.scope))
        yield document, document.find(entry)
    for path in dict.fromkeys(entry.in_file.generated):
        if (
            note := f"{path} is generated, and was left alone: generate it again."
        ) not in change.notes:
            change.notes.append(note)


def as_one(saved: Sequence[Entry | None], before: Entry) -> Entry:
    """Return the entry that the saved copies of a section make, so that it can be changed again."""
    if not ((first := saved[0]) and first.in_file):
        return before
    spans = tuple(span for copy in saved if copy and copy.in_file for span in copy.in_file.spans)
    return first._replace(in_file=first.in_file._replace(spans=spans))


def require_accepted(entry: Entry) -> None:
    """Refuse to carry along words that no person has vouched for, as that would vouch for them."""
    if entry.is_uncommitted:
        raise Refusal(f"{called([entry])} has uncommitted changes; commit or accept them first")


def accept(change: Change, path: str, digests: list[str], present: list[str] | None = None) -> None:
    """Record that a person vouches for these sections. With `present`, forget all others."""
    record = SectionRecord(change.content(layout.SECTIONS))
    kept = (d for d in record.accepted.get(path, ()) if present is None or d in present)
    record.accepted[path] = sorted({*kept, *digests})
    change.put(layout.SECTIONS, bytes(record))


def note_move(change: Change, old: Entry, new: Entry) -> Entry:
    """Let the old id go on resolving, and return the new entry."""
    if old.id != new.id:
        record = SectionRecord(change.content(layout.SECTIONS))
        record.note_move(old.id, new.id)
        change.put(layout.SECTIONS, bytes(record))
    return new


def _last(title: object) -> str:
    """Return a section's own heading, unless that is the file's title, in which copies differ."""
    above, _, own = str(title or "").rpartition(CRUMB)
    return own if above else ""


def note_loose_paths(change: Change, entry: Entry, place: Place) -> None:
    """Name the paths in a section's words that were meant from the folder that it leaves."""

    def is_found(folder: str, name: str) -> bool:
        return os.path.lexists(change.repository.locate(pathname.join(folder, name)))

    loose = [
        f"`{name}`"
        for name in dict.fromkeys(references.path_names(entry.body))
        if is_found(entry.scope, name) and f"]({name}" not in entry.body.replace("](./", "](")
        if not any(is_found(above, name) for above in pathname.ancestors(place.scope))
    ]
    if loose:
        names = shorten(", ".join(loose), 120)
        change.notes.append(f"{called([entry])} names {names} from {entry.scope}; check its words.")
