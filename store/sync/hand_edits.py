"""Turns hand edits in a synced block into proposals, and keeps the edits until they are settled."""

import re
from collections.abc import Sequence
from functools import cached_property

from rapidfuzz import fuzz

from memtui.store.curation import proposals
from memtui.store.entries import keys
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.keys import Role
from memtui.store.entries.kinds import Action, EntryType, Status
from memtui.store.formats.managed_block import Item
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change
from memtui.store.sync.sync_targets import BlockStyle, SyncedFile
from memtui.store.text.plain import digest
from memtui.store.text.plain import items as listed

AUTHOR = "a hand edit"
"""Who such a proposal is signed by."""
_SAME_ENTRY = 45
_PARTS = re.compile(
    r"(?s)(?:\((?:only `|conflicts with )[^\n]*?(?:`|\w{8})\)\s)?(?P<body>.*?)"
    r"(?:\nWhy: (?P<why>[^\n]*))?(?:\nRuled out: (?P<ruled_out>[^\n]*))?"
)


class HandEdits:
    def __init__(self, change: Change) -> None:
        self._change = change
        self.filed: list[Entry] = []
        self.waiting: set[str] = set()
        """The files that hold an edit which nobody has settled."""

    @cached_property
    def _catalog(self) -> Catalog:
        return self._change.catalog()

    @cached_property
    def _by_key(self) -> dict[str, Entry]:
        entries = self._catalog.everything()
        return {source.get("digest", ""): entry for entry in entries for source in entry.sources}

    def merged(self, document: SyncedFile, wanted: list[Item], found: Sequence[Item]) -> list[Item]:
        """Return the wanted items with unsettled hand edits kept. New edits become proposals."""
        edited = [item for item in found if item.is_edited]
        for item in self._paired(document, edited):
            old = self._catalog.by_id.get(item.id)
            key = digest(f"{document.place}\n{item.id}\n{item.digest}".encode())
            if key not in self._by_key and (item.text or (old and old.status == Status.LIVE)):
                self._by_key[key] = self._file(document, item, old, key)
            if key in self._by_key and self._by_key[key].status == Status.PROPOSED:
                self.waiting.add(document.path)
                at = next((n for n, other in enumerate(wanted) if other.id == item.id), len(wanted))
                wanted[at : at + 1] = [item]
        return wanted

    def _paired(self, document: SyncedFile, edited: list[Item]) -> list[Item]:
        """Give a changed item the token of the missing one that it most resembles."""
        changed = [item for item in edited if item.text]
        missing = [item for item in edited if not item.text]
        scored = [
            (fuzz.ratio(item.text[:2000], document.item(old).text[:2000]), number, gone)
            for gone in missing
            if (old := self._catalog.by_id.get(gone.id))
            for number, item in enumerate(changed)
        ]
        for score, number, gone in sorted(scored, reverse=True):
            is_alike = score >= _SAME_ENTRY or len(scored) == 1
            if is_alike and gone in missing and not changed[number].token:
                changed[number] = changed[number]._replace(token=gone.token)
                missing.remove(gone)
        return changed + missing

    def _file(self, document: SyncedFile, item: Item, old: Entry | None, key: str) -> Entry:
        affects = [old] if old and old.status == Status.LIVE else []
        if item.text:
            draft = _draft(document, item, old)
        else:
            why = f"It was deleted from {document.path}."
            draft = Draft("", {"action": Action.ARCHIVE, "why": why, "title": old and old.headline})
        sources = [{"resource": document.path, "digest": key}]
        draft = draft._replace(fields={**draft.fields, "sources": sources})
        self.filed.append(proposals.file(self._change, draft, affects, by=AUTHOR, verbatim=True))
        return self.filed[-1]


def _draft(document: SyncedFile, item: Item, old: Entry | None) -> Draft:
    """Turn a hand-edited item back into a draft, keeping the fields that items do not show."""
    fields = {key: getattr(old, key) for key in keys.having(Role.UNSYNCED)} if old else {}
    place = old.place if old else document.place
    if document.style == BlockStyle.SKILL:
        fields |= {"type": EntryType.SKILL, "title": old and old.title, "why": old and old.why}
        return Draft(item.text, fields, place)
    text = re.sub(r"^[-*+] +", "", item.text).replace("\n  ", "\n")
    parts = _PARTS.fullmatch(text)
    assert parts  # Every part of the pattern is optional.
    body = parts["body"]
    if old and not old.body_leads and (titled := re.match(r"(?s)\*\*(.+?)\*\*:?\s?(.*)", body)):
        fields["title"], body = old.title.removesuffix(old.headline) + titled[1], titled[2]
    elif old and not old.body_leads and item.heading == old.title:
        fields["title"] = old.title
    fields |= {"why": parts["why"], "ruled_out": listed(parts["ruled_out"] or "", ";")}
    return Draft(body, fields, place).under(
        item.heading if document.style != BlockStyle.LIST else ""
    )
