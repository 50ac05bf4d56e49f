"""Moves a section to the same kind of file in another folder."""

import os

from memtui.store.curation.in_place import archiving, document
from memtui.store.curation.in_place.document import OpenDocument
from memtui.store.entries.entry import Entry
from memtui.store.entries.naming import called
from memtui.store.errors import HostLoses, NeedsStore, Refusal
from memtui.store.formats import host_files, host_text, pointers
from memtui.store.formats.candidate import Candidate
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.formats.safe_folders import SafeFolders
from memtui.store.repo import git, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.place import Place
from memtui.store.storage.change import Change
from memtui.store.text import links
from memtui.store.text.sections import Heading, less_closing_comments


def require_a_file_for(change: Change, entry: Entry, place: Place) -> None:
    """Raise `NeedsStore` unless the section's kind of file can stand at this place."""
    assert entry.in_file
    repository = change.repository
    if place.match:
        raise NeedsStore("an instruction file is for one whole folder, and no other paths")
    for path, _, _ in entry.in_file.spans:
        name, target = pathname.name_of(path), _target(path, place)
        if name not in host_files.NESTED and path not in entry.in_file.generated:
            raise NeedsStore(f"no folder can have its own {name}")
        if target not in change.edits and not os.path.lexists(repository.locate(target)):
            is_safe = place.scope in SafeFolders(Tree(git.files(repository)))
            if not is_safe or git.is_ignored(repository, target):
                raise NeedsStore(f"{target} would be ignored, published or built in")
            _require_no_namesake(change, target)


def _require_no_namesake(change: Change, new: str) -> None:
    """Refuse a new file that macOS and Windows would take for one that is there."""
    folder, name = pathname.parent(new), pathname.name_of(new)
    on_disk = change.repository.locate(folder)
    for other in os.listdir(on_disk) if os.path.isdir(on_disk) else ():
        if other != name and other.casefold() == name.casefold():
            raise NeedsStore(f"{new} would differ from {other} beside it only by letter case")


def move(change: Change, entry: Entry, place: Place, *, anyway: bool = False) -> Entry:
    """Move each copy of a section, with its headings, and return it as it is there."""
    document.require_accepted(entry)
    require_a_file_for(change, entry, place)
    if not os.path.isdir(change.repository.locate(place.scope)):
        raise Refusal(f"there is no folder {place.scope}")
    moved: list[Entry | None] = []
    for file, found in document.copies(change, entry):
        path = change.repository.resolve(change.repository.locate(_target(file.path, place))).path
        _keep_hosts(change, entry, file.original, place, anyway=anyway)
        going = archiving.what_goes(found)
        trail = _headings_to_take(file, going)
        is_headed = bool(going.section and going.section.heading in trail)
        headings = [file.lines.text(heading.first, heading.last) for heading in trail]
        whole = file.lines.text(going.first, going.last)
        archiving.take_out(change, file, found, entry)
        target = OpenDocument(change, Original(path, FileKind.INSTRUCTIONS, place.scope))
        if going.body and going.body in target.lines.text() and moved:
            continue  # Two names of one file.
        if not trail or trail[0].level > 1:
            headings[:0] = _title_for(target, is_needed=bool(trail))
        elif not trail[1:] and going.body and trail[0].text in (h.text for h in _titles(target)):
            is_headed = False  # The title is there, perhaps from when the text left.
        under = "\n".join(headings[: len(headings) - is_headed])
        text = whole if is_headed else going.body + "\n"
        text = links.rebased(text, pathname.parent(file.path), pathname.parent(path))
        lead_in = less_closing_comments(found.section.lead_in) if found.section else ""
        if lead_in and lead_in not in target.lines.text():
            target.lines.insert(under, lead_in + "\n", is_headed=False, before=None)
            change.notes.append(f"What leads in to {called([entry])} is now in both files.")
        if is_headed and entry.headline in (heading.text for heading in target.lines.headings()):
            change.notes.append(f"{path} had a heading {called([entry])} already.")
        line = target.lines.insert(under, text, is_headed=is_headed, before=None)
        moved.append(target.save(line, entry.agents))
    document.note_loose_paths(change, entry, place)
    return document.note_move(change, entry, document.as_one(moved, entry))


def _target(path: str, place: Place) -> str:
    return pathname.join(place.scope, pathname.name_of(path))


def _headings_to_take(file: OpenDocument, found: Candidate) -> list[Heading]:
    """Return the headings that a section stands under, less a title that says nothing of it.

    That is one that only names the file's place, or the repository's over a heading of its own.
    """
    trail = list(found.section.trail) if found.section else []
    if not trail or trail[0].level > 1:
        return trail
    is_repositorys = not file.original.scope and _titles(file) == trail[:1] and trail[1:]
    return trail[1:] if is_repositorys or trail[0].text == _plain_title(file) else trail


def _title_for(target: OpenDocument, *, is_needed: bool) -> list[str]:
    """Return the title to put a section under that brings none, so that it takes on no subject."""
    if len(titles := _titles(target)) == 1:
        return [target.lines.text(titles[0].first, titles[0].last)]
    is_made = not len(target.lines) or (titles and is_needed)
    return [f"# {_plain_title(target)}\n"] if is_made else []


def _titles(file: OpenDocument) -> list[Heading]:
    return [heading for heading in file.lines.headings() if heading.level == 1]


def _plain_title(file: OpenDocument) -> str:
    return file.original.scope or pathname.name_of(file.path)


def _keep_hosts(change: Change, entry: Entry, source: Original, to: Place, *, anyway: bool) -> None:
    """Make the companion files by which hosts read the source, and refuse if one would lose it."""
    assert entry.in_file
    own = pathname.name_of(source.path)
    copied = {pathname.name_of(path) for path, _, _ in entry.in_file.spans}
    for name in (name for name in host_files.NESTED if name not in copied):
        here, there = (pathname.join(folder, name) for folder in (source.scope, to.scope))
        is_there = there in change.edits or os.path.lexists(change.repository.locate(there))
        is_linked = _leads_to(change, here, source.path)
        is_led = is_linked or pointers.names(change.repository, here, own)
        host = host_files.owner(name)
        if is_led and not is_there and name != host_files.AGENTS:
            _require_no_namesake(change, there)
            companion = OpenDocument(change, Original(there, FileKind.INSTRUCTIONS, to.scope))
            companion.lines.replace(1, 0, f"@{own}\n")
            companion.save()
            change.notes.append(f"Made {there}, by which {host} reads {own}.")
        elif is_linked and not is_there:
            change.notes.append(f"There is no {there}, so {host} gets it only through hooks.")
        elif is_there and not _leads_to(change, there, pathname.join(to.scope, own)):
            is_sent_on = pointers.names(change.repository, there, own)
            if not (anyway or is_sent_on) and (is_led or not entry.agents or host in entry.agents):
                raise HostLoses(f"{host} would lose it, since {there} does not include {own}")
    if own == host_files.AGENTS and to.scope and not source.scope:
        note = "Codex reads a folder's AGENTS.md only if it starts there, or through hooks."
        if note not in change.notes:
            change.notes.append(note)


def _leads_to(change: Change, path: str, other: str) -> bool:
    """Whether a file is a link to the other, or includes it."""
    repository = change.repository
    if os.path.islink(repository.locate(path)):
        return repository.resolve(repository.locate(path)).path == other
    text = host_text.as_read(change.content(path) or b"")
    return other in host_text.sure_includes(path, text)
