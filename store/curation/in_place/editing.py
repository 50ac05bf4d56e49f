"""Changes a section's words where it stands."""

import re

from memtui.store.curation import typed_text
from memtui.store.curation.in_place import document
from memtui.store.curation.in_place.document import OpenDocument
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.naming import called
from memtui.store.errors import NeedsStore, Refusal
from memtui.store.formats.candidate import Candidate
from memtui.store.storage.change import Change
from memtui.store.text import front_matter, sections
from memtui.store.text.sections import Heading, less_closing_comments, with_closing_comments
from memtui.store.text.titles import CRUMB


def fits_in_file(entry: Entry, changes: Draft) -> bool:
    """Whether a section's file can hold these changes: new words, or a new heading of its own."""
    title = str(changes.fields.get("title") or entry.title)
    keeps_trail = title.rpartition(CRUMB)[0] in ("", entry.context)
    return not changes.place and changes.fields.keys() <= {"title"} and keeps_trail


def edit(change: Change, entry: Entry, changes: Draft) -> Entry:
    """Rewrite a section in each file that has it, and return it as it is now."""
    if not fits_in_file(entry, changes):
        asked = ", ".join(changes.fields) or "globs"
        raise NeedsStore(f"{entry.path} has no place for a section's {asked}; the store has")
    if changes.body is None and changes.text is None:
        document.require_accepted(entry)
    edited: list[Entry | None] = []
    for file, found in document.copies(change, entry):
        old = file.lines.text(found.first, found.last)
        new = _rewritten(entry, found, old, changes, is_copy=bool(edited))
        new = with_closing_comments(new, of=old)
        typed_text.refuse_new_secrets(new, old, keep=changes.keep_secret)
        _replace(file, found, new)
        edited.append(file.save(found.first, entry.agents))
    return document.note_move(change, entry, document.as_one(edited, entry))


def append(change: Change, entry: Entry, text: str) -> Entry:
    """Add text to a section, before its subheadings. After a list, it is the next item.

    A list that something leads in to is not continued, since that could change what the text says.
    """
    document.require_accepted(entry)
    edited = []
    for file, found in document.copies(change, entry):
        inner = found.section.inner if found.section else ()
        last = inner[0].first - 1 if inner else found.last
        if found.section and found.section.tag:  # Below its closing tag, it would not be in it.
            last -= 1
        own = less_closing_comments(file.lines.text(found.first, last).rstrip("\n"))
        heading = found.section.heading if found.section else None
        said = own.split("\n")[heading.last - found.first + 1 if heading else 0 :]
        line = found.first + own.count("\n") + bool(own)
        _replace(file, found._replace(first=line, last=line - 1), following(said, text))
        edited.append(file.save(found.first, entry.agents))
    return document.as_one(edited, entry)


def following(lines: list[str], text: str) -> str:
    """Return the text as it goes below these lines: a list's next item, or else a paragraph."""
    bullets = [re.match("[-*+] ", line) for line in lines if line[:1].strip()]
    is_prose = all(block.kind == "paragraph" for block in sections.blocks(text)[:1])
    if is_prose and bullets and all(bullets) and (bullet := bullets[-1]):
        return bullet[0] + re.sub(r"\n(?=.)", "\n  ", text) + "\n"
    return f"\n{text}\n"


def accept(change: Change, entry: Entry) -> Entry:
    """Vouch for a section as it stands, so that agents are sent it before it is committed."""
    assert entry.in_file
    for file, found in document.copies(change, entry):
        file.save(found.first)
    return entry._replace(in_file=entry.in_file._replace(is_uncommitted=False))


def _rewritten(entry: Entry, found: Candidate, old: str, changes: Draft, *, is_copy: bool) -> str:
    heading = found.section.heading if found.section else None
    size = heading.last - heading.first + 1 if heading else 0
    head = "".join(line + "\n" for line in old.split("\n")[:size])
    if changes.text is not None:
        new = front_matter.trim(changes.text) + "\n"
        if not new.strip():
            raise Refusal("an entry needs some text")
        # A file's title names that file, so a copy keeps its own.
        is_title = is_copy and heading and heading.level == 1 and new.startswith("# ")
        return head + new.partition("\n")[2] if is_title else new
    rest = old[len(head) :]
    if changes.body is not None:
        body = front_matter.trim(changes.body.replace("\r\n", "\n"))
        if heading:
            head, body = _own_heading(heading, head, body)
        if not body:
            raise Refusal("an entry needs some text")
        above, was, below = rest.rpartition(entry.body) if entry.body else ("\n", "-", "\n")
        if not was:
            raise Refusal(f"{called([entry])} is no plain span of {entry.path}; edit the file")
        rest = above + body + below
    if title := str(changes.fields.get("title") or "").rpartition(CRUMB)[2]:
        if not heading:
            raise Refusal(f"{called([entry])} has no heading of its own to change")
        head = f"{'#' * heading.level} {title}\n"
    return head + rest


def _own_heading(heading: Heading, head: str, body: str) -> tuple[str, str]:
    """Return a section's heading and text, where the new text may open with a heading for it."""
    for new in (new for new in sections.headings(body) if new.first == 1):
        lines = body.split("\n")
        rest = front_matter.trim("\n".join(lines[new.last :]))
        if new.text == heading.text and new.level <= heading.level:
            return head, rest
        if new.level == heading.level:
            return "\n".join(lines[: new.last]) + "\n", rest
    return head, body


def _replace(file: OpenDocument, found: Candidate, text: str) -> None:
    """Replace a span, unless the new text would swallow what follows it."""
    later = [heading.text for heading in file.lines.headings() if heading.first > found.last]
    file.lines.replace(found.first, found.last, text)
    end = found.first + text.count("\n")
    if [heading.text for heading in file.lines.headings() if heading.first >= end] != later:
        raise Refusal("that would take in the sections below it; is a code block or tag left open?")
