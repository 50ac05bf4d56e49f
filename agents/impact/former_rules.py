"""Finds what today's entries forbade in their former words, so that an edit undoes no breach."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from memtui.agents.impact.back_then import GONE, BackThen
from memtui.agents.impact.past import Past, entry_in
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.formats import host_text
from memtui.store.health.drafting import drafts
from memtui.store.repo.repository import Repository
from memtui.store.storage.catalog import Catalog
from memtui.store.text.plain import digest


class FormerRule(NamedTuple):
    """A rule as it was once saved, or as it would be drafted from words that have changed."""

    rule: Entry
    owner: Entry
    """The entry that it counts for today."""
    versions: Sequence[tuple[str, str]]
    """Each file that had it, and since when, as `Past.version` gives that."""
    until: str
    """When it was superseded, which may have left its file as it was."""


def find(
    repository: Repository,
    catalog: Catalog,
    past: Past,
    then: BackThen,
    pause: Callable[[], object],
) -> list[FormerRule]:
    wordings: dict[object, tuple[Entry, list[tuple[str, str]]]] = {}
    documents = {*past.loadable, *catalog.sections_of}
    for path in (*sorted(documents), *past.stored):
        read = _sections if path in documents else _stored
        for at in past.changes_to(path):
            pause()
            for old in read(past, then, path, at):
                key = (old.id, old.digest, old.place)
                wordings.setdefault(key, (old, []))[1].append((path, at))
    entries = [old for old, _ in wordings.values()]
    drafted = drafts.of_former_words(repository, catalog, entries, pause)
    return [
        FormerRule(rule, owner, versions, min(replaced, default="~"))
        for (old, versions), own in zip(wordings.values(), drafted, strict=True)
        for owner in [then.by_id[old.id]]
        for replaced in [past.changes_to(owner.path) if owner.id != old.id else []]
        for rule in ([old] if old.forbid else [draft.rule for draft in own])
    ]


def _sections(past: Past, then: BackThen, path: str, at: str) -> Iterator[Entry]:
    """Yield each of today's entries that this file then had otherwise, with that text."""
    texts: dict[str, bytes] = {}
    places, data = {}, cache(lambda: past.text(path, at).encode())
    for owner, piece in then.owners(path, at):
        if owner == GONE or not piece.section:  # A synced item is read from the store's past.
            continue
        entry = then.by_id[owner]
        place = piece.place or entry.place
        is_here = entry.in_file and any(span[0] == path for span in entry.in_file.spans)
        if not (is_here and (piece.words, place) == (then.words_now[owner], entry.place)):
            texts[owner] = texts.get(owner, b"") + data()[piece.start : piece.end]
            places[owner] = place
    for owner, text in texts.items():
        scope, match = places[owner]
        yield then.by_id[owner]._replace(
            body=host_text.as_read(text), digest=digest(text), scope=scope, match=match, forbid=None
        )


def _stored(past: Past, then: BackThen, path: str, at: str) -> Iterator[Entry]:
    """Yield the entry that this file then held, if it has been changed, moved or superseded."""
    if path in then.files and past.is_as_now(path, at):
        return
    old = entry_in(path, past.data(past.version(path, at)[1]))
    if old and old.status == Status.LIVE and old.id in then.by_id:
        yield old
