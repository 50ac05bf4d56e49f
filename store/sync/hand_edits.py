"""Turns hand edits in a synced block into proposals, and keeps the edits until they are settled."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from memtui.store.curation import proposals
from memtui.store.entries import entry_file, keys, overrides
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.keys import Role
from memtui.store.entries.kinds import Action, EntryType, Status
from memtui.store.errors import Refusal
from memtui.store.formats import managed_block
from memtui.store.formats.block_items import NO_HEADING, Item
from memtui.store.repo import git, layout
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change
from memtui.store.sync.sync_targets import BlockStyle, SyncedFile
from memtui.store.text import front_matter, sections, titles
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
    def __init__(self, change: Change, catalog: Callable[[], Catalog]) -> None:
        self._change, self._catalog = change, catalog
        self.filed: list[Entry] = []
        self.waiting: set[str] = set()
        """The files that hold an edit which nobody has settled."""

    @cached_property
    def _by_key(self) -> dict[str, Entry]:
        entries = self._catalog().everything()
        return {source.get("digest", ""): entry for entry in entries for source in entry.sources}

    @cached_property
    def _from_sources(self) -> set[str]:
        return {entry.id for entry in self._catalog().live if entry.is_from_source}

    def merged(self, document: SyncedFile, wanted: list[Item], found: Sequence[Item]) -> list[Item]:
        """Return the wanted items with unsettled hand edits kept. New edits become proposals."""
        edited = [item for item in found if item.is_edited]
        edited += self._deleted_with_marker(document, wanted, found)
        for item in self._paired(document, edited):
            old = self._catalog().by_id.get(item.id)
            if old and old.is_from_source and old.status == Status.LIVE and not item.text:
                self._change.notes.append(
                    f"{overrides.read_only(old)}. It stays in {document.path}."
                )
                continue
            early, key = (
                digest(f"{document.place}\n{item.id}\n{written}".encode())
                for written in (item.early_digest, item.digest)
            )
            key = early if early in self._by_key else key
            if key not in self._by_key and (item.text or (old and old.status == Status.LIVE)):
                self._by_key[key] = self._file(document, item, old, key, wanted)
            if key in self._by_key and self._by_key[key].status == Status.PROPOSED:
                self.waiting.add(document.path)
                ids = [other.id or None for other in wanted]
                if item.id in ids:
                    wanted[ids.index(item.id)] = item
                else:
                    later = found[found.index(item) :] if item in found else ()
                    at = (ids.index(other.id) for other in later if other.id in ids)
                    wanted.insert(next(at, len(wanted)), item)
        return wanted

    def _deleted_with_marker(
        self, document: SyncedFile, wanted: Sequence[Item], found: Sequence[Item]
    ) -> list[Item]:
        """Return an empty item for each that is gone, though git has it beside the same entry."""
        if not found:
            return []
        present = {item.id for item in found} | {entry.id for entry in self._change.entries}
        # A source's entry comes back when its override goes, which is no deletion by hand.
        missing = [i for i in wanted if i.id not in present and i.id not in self._from_sources]
        if not (missing and git.head(repository := self._change.repository)):
            return []
        settled = git.run(repository, "rev-list", "-1", "HEAD", "--", layout.MEMORY).strip()
        had: set[str] = set()
        for commit in {"HEAD", settled} - {""}:
            with suppress(Refusal):
                if git.ls_tree(repository, commit, "--", *git.literal([document.path])):
                    text = git.run(repository, "cat-file", "blob", f"{commit}:{document.path}")
                    had.update(item.token for item in managed_block.read(text))
        return [item._replace(heading="", text="") for item in missing if item.token in had]

    def _paired(self, document: SyncedFile, edited: list[Item]) -> list[Item]:
        """Give a changed item the token of the missing one that it most resembles."""
        if not edited:
            return []
        from rapidfuzz import fuzz

        whole = [item for item in edited if item.is_section]
        changed = [item for item in edited if item.text and not item.is_section]
        missing = [item for item in edited if not (item.text or item.is_section)]
        scored = [
            (fuzz.ratio(item.text[:2000], document.item(old).text[:2000]), number, gone)
            for gone in missing
            if (old := self._catalog().by_id.get(gone.id))
            for number, item in enumerate(changed)
        ]
        for score, number, gone in sorted(scored, reverse=True):
            is_alike = score >= _SAME_ENTRY or len(scored) == 1
            if is_alike and gone in missing and not changed[number].token:
                changed[number] = changed[number]._replace(token=gone.token)
                missing.remove(gone)
        return changed + missing + whole

    def _file(
        self, document: SyncedFile, item: Item, old: Entry | None, key: str, wanted: Sequence[Item]
    ) -> Entry:
        affects = [old] if old and old.status == Status.LIVE else []
        if item.text and item.is_section:
            written = next((other.text for other in wanted if old and other.id == old.id), "")
            draft = _section_draft(document, item.text, old, written)
        elif item.text:
            draft = _draft(document, item, old)
        else:
            why = f"It was deleted from {document.path}."
            draft = Draft("", {"action": Action.ARCHIVE, "why": why, "title": old and old.headline})
        if old and old.is_from_source and not draft.fields.get("why"):  # An override needs one.
            why = f"It was reworded by hand in {document.path}."
            draft = draft._replace(fields={**draft.fields, "why": why})
        sources = [{"resource": document.path, "digest": key}]
        # Each clone that finds this edit gives it the same id, so their approvals merge.
        id = entry_file.derived_id(key)
        draft = draft._replace(fields={**draft.fields, "sources": sources, "id": id})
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
    if old and old.is_from_source:
        text = re.sub(rf"^\(from {old.origin}(?:\)\s|(; ))", lambda m: "(" * bool(m[1]), text)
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


def _section_draft(document: SyncedFile, text: str, old: Entry | None, written: str) -> Draft:
    """Turn a hand-edited section back into a draft. `written` is what sync has for it."""
    fields = {key: getattr(old, key) for key in keys.having(Role.UNSYNCED)} if old else {}
    own = len(_leading(written)) - len(_leading(old.body)) if old and written else 1
    headings = _leading(text)[: max(own, 0)]
    trail = [heading.text for heading in headings if heading.text != NO_HEADING]
    if old and old.title:
        above = old.title.split(titles.CRUMB)
        trail = above[: max(len(above) - len(trail), 0)] + trail
    body = front_matter.trim("\n".join(text.split("\n")[headings[-1].last if headings else 0 :]))
    if old and old.is_from_source:
        body = body.removeprefix(f"(from {old.origin})").lstrip("\n")
    if old and "(only `" in written and "(only `" not in old.body:
        body = re.sub(r"\A\(only `.*`\)\n*", "", body)
    for key, label in (("ruled_out", "Ruled out"), ("why", "Why")):
        before, _, said = body.rpartition(f"\n\n{label}: ")
        if old and getattr(old, key) and before:
            body, fields[key] = before, said if key == "why" else listed(said, ";")
    fields |= {"type": EntryType.GUIDE, "title": titles.CRUMB.join(trail)}
    return Draft(body, fields, old.place if old else document.place)


def _leading(text: str) -> list[sections.Heading]:
    """Return the headings that stand before any other text."""
    lines, end, found = text.split("\n"), 0, []
    for heading in sections.headings(text):
        if "".join(lines[end : heading.first - 1]).strip():
            break
        found.append(heading)
        end = heading.last
    return found
