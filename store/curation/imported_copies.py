"""Keeps an archived text from being delivered on by its twin, where a file was imported too."""

from collections.abc import Sequence

from memtui.store.curation.steps import retire
from memtui.store.entries.entry import Entry
from memtui.store.entries.events import Verb
from memtui.store.entries.evidence import cited_file, follows
from memtui.store.entries.kinds import Status
from memtui.store.entries.naming import called
from memtui.store.entries.origin import STORE
from memtui.store.repo import pathname
from memtui.store.storage.change import Change


def archive_too(change: Change, archived: Sequence[Entry], why: str) -> None:
    """Archive the sections' imported copies, and name the sections that outlast their copies."""
    chosen = {entry.file for entry in archived}
    for entry in archived:
        if entry.in_file:
            for copy in change.entries_in(STORE.live_folder(entry.scope)):
                if copy.status == Status.LIVE and not copy.forbid and _is_copy(copy, entry):
                    retire(change, copy, Verb.ARCHIVED, why=why)
                    change.notes.append(f"Its imported copy, {copy.id}, is archived too.")
        elif any(map(follows, entry.sources)):
            for section in change.store.documents.of(pathname.ancestors(entry.scope))[0]:
                if section.file not in chosen and _is_copy(entry, section):
                    change.notes.append(
                        f"Agents still get {called([section])} from {section.path}. "
                        f"To take it out: memtui archive {section.id}"
                    )


def _is_copy(entry: Entry, section: Entry) -> bool:
    assert section.in_file
    cited = {cited_file(source.get("resource", "")) for source in entry.sources if follows(source)}
    is_from_it = any(path in cited for path, _, _ in section.in_file.spans)
    return is_from_it and (entry.title, entry.body) == (section.title, section.body)
