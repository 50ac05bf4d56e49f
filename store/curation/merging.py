"""Joins several entries, or several proposals, into one that keeps all of their words."""

from collections.abc import Iterable, Sequence
from typing import Any

from memtui.store.curation import reshaping, steps
from memtui.store.entries import entry_file
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import PRIORITIES, EntryType
from memtui.store.entries.naming import called
from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.repo.place import Place
from memtui.store.storage.change import changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.text import joining, markdown
from memtui.store.text.titles import CRUMB


def merge(store: Store, entries: Sequence[Entry]) -> Outcome:
    """Replace entries with one, at the place that covers them all. They go to the archive.

    Pieces of one file are joined in that file's order, and others in the order given.
    """
    entries = list({entry.file: entry for entry in entries}.values())
    require_mergeable(entries)
    if len(files := set(map(imported_from, entries))) == 1 and all(files):
        entries.sort(key=lambda entry: (entry.order[1:], entry.id))  # Whatever their priority.
    first, place = entries[0], Place.covering([entry.place for entry in entries])
    whole = joining.join([*map(_piece, entries)])
    types = {entry.type for entry in entries}
    fields = pooled(entries) | {
        "id": entry_file.new_id(),
        "type": EntryType.GUIDE if EntryType.GUIDE in types else first.type,
        "title": CRUMB.join(whole.trail),
        "match": place.match,
        "part": first.part and first.part + ".001",  # The first one's place in the order.
        "why": "\n".join(_once(entry.why for entry in entries if entry.why)),
    }
    if whole.trail and fields["type"] != EntryType.GUIDE and first.body_leads:
        fields["title"] = first.title if first.context == fields["title"] else fields["title"]
    with changing(store) as change:
        if first.is_proposal:
            is_shared = all(entry.folder == layout.SHARED for entry in entries)
            folder = layout.SHARED if is_shared else layout.INBOX
            fields |= _as_proposal(entries) | {"scope": place.scope or "."}
        else:
            folder = store.origin_at(first.folder).live_folder(place.scope)
            fields |= {"supersedes": [entry.id for entry in entries], "verified": change.stamp()}
        text = entry_file.rewrite(change.text(first), fields, whole.body)
        merged = reshaping.write_successor(change, folder, text, entries)
        for entry in change.each(entries):
            if entry.is_proposal:
                change.data(entry)
                change.put(entry.file, None)
            else:
                steps.supersede(change, entry, merged)
        if any(entry.place != place for entry in entries):
            change.notes.append(f"All of it now applies to {place}.")
        if len(types) > 1:
            change.notes.append(f"Their types differed; it is a {merged.type}.")
        return change.finish(f"Merged {called(entries)} into {called([merged])}")


def pooled(entries: Sequence[Entry]) -> dict[str, Any]:
    """Return the labels and evidence of them all, with the highest priority and earliest date."""
    sources = {repr(source): source for entry in entries for source in entry.sources}
    return {
        "priority": min((entry.priority for entry in entries), key=PRIORITIES.index),
        "tags": _once(tag for entry in entries for tag in entry.tags),
        "related": _once(id for entry in entries for id in entry.related),
        "ruled_out": _once(option for entry in entries for option in entry.ruled_out),
        "sources": [*sources.values()],
        "stale_after": min((e.stale_after for e in entries if e.stale_after), default=""),
    }


def _as_proposal(proposals: Sequence[Entry]) -> dict[str, Any]:
    return {
        "supersedes": _once(id for proposal in proposals for id in proposal.supersedes),
        "based_on": {id: was for p in proposals for id, was in (p.based_on or {}).items()},
        "events": [event for proposal in proposals for event in proposal.events],
    }


def _piece(entry: Entry) -> joining.Joinable:
    is_quote = entry.body_leads and entry.type != EntryType.GUIDE and not entry.may_be_offered
    title = entry.context if is_quote else entry.title
    return joining.Joinable(tuple(title.split(CRUMB)) if title else (), entry.body)


def require_mergeable(entries: Sequence[Entry]) -> None:
    """Refuse entries that one entry could not stand for."""
    if len(entries) < 2:
        raise Refusal("merging takes at least two entries")
    reshaping.require_reshapable(entries)
    for entry in entries:
        lines = [*entry.body.split("\n"), ""]
        if len(lines) - 1 in markdown.fenced_lines(lines):
            raise Refusal(f"{called([entry])} ends in an open code block; close it first")
        if entry is not entries[0] and (cause := _unlike(entries[0], entry)):
            both = f"{called(entries[:1])} and {called([entry])}"
            raise Refusal(f"{both} cannot be one entry: {cause}")


def _unlike(one: Entry, other: Entry) -> str:
    """Say what two entries differ in that one entry could not say, or return ""."""
    causes = {
        "only one of them is approved": one.is_proposal != other.is_proposal,
        "only one of them is mine": one.is_mine != other.is_mine,
        "only one of them is for every repository": one.is_everywhere != other.is_everywhere,
        "one of them is for the archive": one.retired != other.retired,
        "they differ in enforcement (`forbid`)": one.forbid != other.forbid,
        "they differ in enforcement (`enforce`)": one.forbid and one.enforce != other.enforce,
        "they are enforced in different places": one.forbid and one.place != other.place,
        "they are for different tasks (`when`)": set(one.when) != set(other.when),
        "they are for different hosts (`agents`)": set(one.agents) != set(other.agents),
        "only one of them is read on demand (`type`)": one.may_be_offered != other.may_be_offered,
    }
    return next((cause for cause, holds in causes.items() if holds), "")


def _once(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
