"""Holds each source against its pin, offline, and describes how a range of commits moves them."""

from collections.abc import Iterator
from contextlib import closing

from memtui.store.entries import overrides
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.origin import STORE, Origin
from memtui.store.errors import Refusal
from memtui.store.health.diff_summary import quoted
from memtui.store.health.finding import Finding, FindingKind, Fix, FixAction
from memtui.store.repo import git, layout
from memtui.store.storage import pins, revisions
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store
from memtui.store.team.sources import fetching, review, updating
from memtui.store.text.secrets import without_sure


def findings(store: Store, catalog: Catalog) -> Iterator[Finding]:
    present = set(updating.files_in(store, layout.SOURCES))
    read = {entry.file: entry for entries in catalog.folders.values() for entry in entries}
    for source in store.sources:
        own = {name for name in present if source.holds(name)}
        present -= own
        if own:
            yield from _against_pin(source, store.pin(source), own, read)
    for name in sorted(present):
        yield _error(name, "it belongs to no source")
    for entry in catalog.entries:
        if entry.is_from_source and not entry.problem and entry.id != read[entry.file].id:
            advice = f"`memtui source update {entry.origin}` settles on {entry.id} for it"
            message = f"another origin has the id {read[entry.file].id} too; {advice}"
            yield Finding(FindingKind.SHARED_ID, message, [entry])
    yield from _void_overrides(catalog)


def _against_pin(
    source: Origin, pin: pins.Pin, present: set[str], read: dict[str, Entry]
) -> Iterator[Finding]:
    file = pins.file_of(source)
    if pin.problem:
        yield _error(file, f"{pin.problem}, so every entry of {source.name} is withheld")
        return
    try:
        fetching.refuse_if_unsafe(pin.url, pin.ref)
    except Refusal as refusal:
        yield _error(file, str(refusal))
    mend = f"Restore it with git, or run: memtui source update {source.name}"
    listed = {f"{source.root}/{name}" for name in pin.files}
    for name in sorted((listed | present) - {file}):
        if name not in present:
            yield _error(name, "it is missing", mend)
        elif name not in listed or name not in read:
            yield _error(name, f"{source.name} had no such entry at {pin.commit[:7]}", mend)
        elif read[name].problem:
            yield _error(name, read[name].problem, mend)


def _error(name: str, problem: str, *advice: str) -> Finding:
    return Finding(FindingKind.ALTERED_SOURCE, f"{name}: {problem}", (), (), advice, paths=[name])


def _void_overrides(catalog: Catalog) -> Iterator[Finding]:
    for entry in (e for e in catalog.live if e.supersedes and e.origin == STORE.name):
        for old in filter(None, map(catalog.by_id.get, entry.supersedes)):
            if old.is_from_source and (reason := overrides.obstacle(entry, old)):
                fix = Fix(FixAction.EDIT, "edit it", [entry])
                yield Finding(FindingKind.VOID_OVERRIDE, reason, [entry], [fix])


def described(store: Store, base: str, head: str, before: Catalog, after: Catalog) -> list[str]:
    """Return Markdown on each source that differs. Without `head`, it ends at the work tree."""
    lines = []
    overriding = overrides.in_force(before.entries)
    with closing(git.Objects(store.repository)) as objects:
        for source in sorted({o for o in (*before.origins, *after.origins) if o.is_read_only}):
            old = revisions.pin(objects, base, source) if base else pins.MISSING
            new = revisions.pin(objects, head, source) if head else store.pin(source)
            if old == new:
                continue
            changes = review.Changes.between(
                *([e for e in side.entries if source.holds(e.file)] for side in (before, after))
            )
            verb = "added" if old == pins.MISSING else "removed" if new == pins.MISSING else "moved"
            where = quoted(without_sure(review.moved(old, new)))
            lines += [f"### The source `{source.name}`", f"- is {verb}, `{where}`: {changes}"]
            lines += [
                f"- {what} {theirs.id}, which {ours.id} overrides"
                for theirs, ours, what in changes.overridden(overriding, {})
            ]
            lines.append("")
    return lines


def withheld_at(commit: str, then: Catalog, now: Catalog) -> Iterator[Finding]:
    """Yield the files that differ from their pin in a commit, though not in the work tree."""
    known = {(entry.file, entry.digest) for entry in now.entries if entry.problem}
    for entry in then.entries:
        is_new = entry.status == Status.WITHHELD and (entry.file, entry.digest) not in known
        if is_new and entry.is_from_source:
            yield _error(entry.file, f"as committed in {commit[:7]}, {entry.problem}")
