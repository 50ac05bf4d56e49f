"""Settles which of two is delivered: an imported entry, or the document that it came from."""

from collections.abc import Sequence

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, follows
from memtui.store.entries.kinds import Priority
from memtui.store.text.plain import digest, fold


def needless(
    stored: Sequence[Entry], sections: Sequence[Entry], *, only_reworded: bool = False
) -> dict[str, str]:
    """Return, by `file`, why each of these that need not be delivered is left out.

    An entry with a section's very text stands for it. One that is a part of a section, or whose
    section has been reworded since, gives way, unless a person has added to it.
    """
    by_path: dict[str, list[Entry]] = {}
    for section in sections:
        for path, _, _ in section.in_file.spans if section.in_file else ():
            by_path.setdefault(path, []).append(section)
    found: dict[str, str] = {}
    texts: dict[str, str] = {}
    for entry in stored:
        for source in filter(follows, entry.sources):
            if not (own := by_path.get(path := cited_file(source.get("resource", "")))):
                continue
            if equal := [s for s in own if s.body == entry.body and s.title == entry.title]:
                found[equal[0].file] = f"{entry.id} was imported from it, and says the same"
            elif _is_reworded(entry, source, own) or _is_retitled(entry, own):
                if not entry.forbid:
                    found[entry.file] = f"{path} has reworded it since it was imported"
            elif entry.body and not (only_reworded or _is_added_to(entry)):
                if path not in texts:
                    texts[path] = "\0".join(fold(s.body) for s in own if not s.is_on_request)
                if fold(entry.body) in texts[path]:
                    found[entry.file] = f"{path}, from which it was imported, still says it"
    return found


def overruled(stored: Sequence[Entry], sections: Sequence[Entry]) -> set[str]:
    """Return the files of the imported entries whose sections have been reworded since."""
    return needless(stored, sections, only_reworded=True).keys() & {e.file for e in stored}


def _is_reworded(entry: Entry, source: dict[str, str], sections: Sequence[Entry]) -> bool:
    id = source.get("section")
    return any(s.in_file and id in (s.id, *s.in_file.other_ids) for s in sections) and source[
        "digest"
    ] == digest(entry.body.encode())


def _is_retitled(entry: Entry, sections: Sequence[Entry]) -> bool:
    """Whether its file has the same words under other headings now."""
    is_whole = any("section" in source for source in entry.sources)
    is_plain = entry.body and not entry.when and entry.priority == Priority.NORMAL
    return bool(is_whole and is_plain) and any(section.body == entry.body for section in sections)


def _is_added_to(entry: Entry) -> bool:
    return bool(entry.forbid or entry.when or entry.why) or entry.priority != Priority.NORMAL
