"""Removes approved passages from the files that they were imported from."""

import codecs
import os
import re
from collections.abc import Sequence
from itertools import islice

from memtui.store.adopt.passages import Known, passages
from memtui.store.entries import entry_file
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, follows
from memtui.store.entries.kinds import ON_DEMAND, Status
from memtui.store.formats import (
    discovery,
    dispatch,
    documents,
    host_files,
    host_text,
    loose_front_matter,
    managed_block,
)
from memtui.store.formats.candidate import Reading
from memtui.store.formats.discovery import (
    FileKind,
    Original,
    is_read_by_a_host,
    name_for_hosts,
    other_case,
)
from memtui.store.repo import pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change
from memtui.store.sync import pointers, sync_targets, target_hosts
from memtui.store.sync.homes import Homes
from memtui.store.text import sections
from memtui.store.text.plain import decode
from memtui.store.text.secrets import Redactor, has_redactions

# Another tool rewrites what stands between such markers, so it is left alone.
_GENERATED = re.compile(
    r"(?ims)^<!--[^\n]*\b(?:start|begin)\b[^\n]*-->.*?^<!--[^\n]*\bend\b[^\n]*-->[^\n]*"
)
_UNDERSTOOD = {"description", "globs", "paths", "applyto", "alwaysapply", "name", "title"}


class Remover:
    """What is pending or was rejected stays where it is, and so does what no synced file takes."""

    def __init__(self, change: Change, catalog: Catalog, homes: Homes) -> None:
        self._change, self._repository, self._homes = change, change.repository, homes
        self._catalog, self._known = catalog, Known(catalog.entries)
        # With no target at all, the team has said that hooks deliver everything.
        self._is_hooks_only = not (homes.targets or homes.closed)

    def remove(self, tree: Tree, originals: Sequence[Original]) -> int:
        """Remove the passages, and return how many were removed."""
        repository, chosen = self._repository, self._chosen(originals)
        read = list(dispatch.read_all(repository, tree, chosen, Redactor(keep_lines=True)))
        needed = {original.same_as for original in originals}
        needed.update(p for _, found in read if not isinstance(found, str) for p in found.includes)
        generated = next((path for path in tree.files if self._is_generated(path)), "")
        # An include can lead to a file that is not ours to shorten.
        removable = {original.path for original in chosen}
        removed = 0
        for original, found in read:
            if isinstance(found, str) or original.path not in removable:
                continue
            path = repository.resolve(repository.locate(original.path)).path
            data = self._change.content(path) or b""
            if not (spans := self._adopted(original, found, decode(data))):
                continue
            left = _without(data, {line for span, _ in spans for line in span})
            is_empty = not loose_front_matter.take(decode(left))[1].strip()
            pointer = is_empty and pointers.to(repository, path, self._catalog.live)
            if reason := self._why_kept(original, decode(data), generated, pointer or ""):
                self._change.notes.append(f"{original.path} is kept: {reason}.")
                continue
            removed += len(spans)
            self._note_removed([entry for _, entry in spans], original.path)
            can_go = is_empty and not pointer and path not in needed and path == original.path
            self._change.put(path, None if can_go else left)
        return removed

    def _note_removed(self, entries: Sequence[Entry], path: str) -> None:
        """Mark the entries as standing by themselves, so that the file no longer overrules them."""
        change, mark = self._change, {"removed": self._change.now.date().isoformat()}
        for entry in entries:
            text = decode(change.content(entry.file) or b"")
            sources = [
                source | mark
                if follows(source) and cited_file(source["resource"]) == path
                else source
                for source in entry_file.parse(entry.file, text).sources
            ]
            change.put(entry.file, entry_file.rewrite(text, {"sources": sources}).encode())

    def _chosen(self, originals: Sequence[Original]) -> list[Original]:
        kinds = [FileKind.INSTRUCTIONS, FileKind.RULE_FILE]
        if "docs-memory" in self._homes.targets:
            kinds.append(FileKind.FACTS)
        chosen = [o for o in originals if o.kind in kinds and not os.path.isabs(o.path)]
        kept = [o.path for o in chosen if not (self._is_hooks_only or self._serving(o))]
        if kept:
            names = ", ".join(kept[:5])
            self._change.notes.append(f"Kept, as no target stands in for them: {names}.")
        return [original for original in chosen if original.path not in kept]

    def _serving(self, original: Original) -> list[str]:
        return sync_targets.serving(original, self._homes.targets)

    def _is_generated(self, path: str) -> bool:
        return host_files.is_loaded(path) and discovery.is_generated(
            host_text.text_of(self._repository, path)
        )

    def _is_rewritten(self, original: Original) -> bool:
        """Whether sync writes its block into this very file."""
        name = pathname.name_of(original.path)
        return original.path == pathname.join(original.scope, name) and any(
            sync_targets.NESTED.get(target) == name for target in self._homes.targets
        )

    def _why_kept(self, original: Original, text: str, generated: str, pointer: str) -> str:
        exact = name_for_hosts(original)
        if other_case(self._repository, exact):
            return f"on this disk, sync cannot write {exact} beside it"
        if not is_read_by_a_host(self._repository, original):
            return "no agent reads a file of that name"
        if loose_front_matter.take(text)[0].keys() - _UNDERSTOOD:
            return "its front matter says more than the store can"
        if discovery.is_generated(text):
            return "it is generated"
        if self._is_rewritten(original):
            return ""
        if generated:
            return f"{generated} may be generated from it"
        return pointer and f"{pointer} points to it"

    def _adopted(self, original: Original, found: Reading, text: str) -> list[tuple[range, Entry]]:
        """Return the line ranges of the passages that the store holds and that can be removed."""
        spans: list[tuple[range, Entry]] = []
        staying = _protected(original.path, text)
        for passage in passages(original, found.candidates):
            candidate = passage.candidate
            span = range(candidate.first - 1, candidate.last)
            # What was redacted never reached the store; what waits to be asked for is free.
            is_kept = has_redactions(candidate.body) or candidate.fields["type"] in ON_DEMAND
            entry = self._known.get(passage)
            if entry and not is_kept and self._arrives(original, entry):
                spans.append((span, entry))
            else:
                staying.update(span)
        spans = [(span, entry) for span, entry in spans if staying.isdisjoint(span)]
        if not self._is_rewritten(original):
            return spans
        # The block comes last, so a section that returns in it must not pass one that stays.
        going = {line for span, _ in spans for line in span}
        own = documents.sections_of(text)
        last = max((s.last for s in own if s.last - 1 not in going), default=0)
        return [
            (span, entry)
            for span, entry in spans
            if span.start >= last or entry.status != Status.LIVE or entry.scope != original.scope
        ]

    def _arrives(self, original: Original, entry: Entry) -> bool:
        """Whether the original's host will have the entry from a synced file, or should not."""
        if self._is_hooks_only or entry.status != Status.LIVE:
            return True
        return any(target_hosts.takes(target, entry) for target in self._serving(original))


def _protected(path: str, text: str) -> set[int]:
    lines: set[int] = set()
    for region in _GENERATED.finditer(text):
        first = text.count("\n", 0, region.start())
        lines.update(range(first, first + region[0].count("\n") + 1))
    for number, line in enumerate(text.split("\n")):
        if host_text.includes(pathname.name_of(path), line) or "<private>" in line.lower():
            lines.add(number)
    return lines


def _without(data: bytes, going: set[int]) -> bytes:
    """Return `data` without the lines in `going`, or the headings left empty."""
    text = loose_front_matter.blanked(managed_block.blanked(decode(data)))
    plain, raw = text.split("\n"), data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
    going, headings = set(going), sections.headings(text)
    for position, heading in reversed(list(enumerate(headings))):
        later = (
            h.first - 1 for h in islice(headings, position + 1, None) if h.level <= heading.level
        )
        own, below = (
            range(heading.first - 1, heading.last),
            range(heading.last, next(later, len(plain))),
        )
        if any(plain[n].strip() and n not in going for n in below):
            going.difference_update(own)  # What stays is still under it.
        elif not going.isdisjoint(below):
            going.update(own)
    kept: list[bytes] = []
    for number, line in enumerate(raw):
        leaves_gap = not line.strip() and number - 1 in going and not (kept and kept[-1].strip())
        if number in going or leaves_gap:
            going.add(number)
        else:
            kept.append(line)
    while kept and not kept[-1].strip() and len(raw) - 1 in going:
        kept.pop()
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    return bom + b"".join(kept)
