"""Removes approved passages from the files that they were imported from."""

import codecs
import os
import re
from collections.abc import Sequence

from memtui.store.adopt.passages import Known, passages
from memtui.store.formats import dispatch, host_text, loose_front_matter, managed_block
from memtui.store.formats.candidate import Reading
from memtui.store.formats.discovery import (
    FileKind,
    Original,
    is_read_by_a_host,
    name_for_hosts,
    other_case,
)
from memtui.store.formats.markdown_split import Heading, outline
from memtui.store.repo import pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.repository import Repository
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change
from memtui.store.text.plain import decode
from memtui.store.text.secrets import Redactor, has_redactions

# Another tool rewrites what stands between such markers, so it is left alone.
_GENERATED = re.compile(
    r"(?ims)^<!--[^\n]*\b(?:start|begin)\b[^\n]*-->.*?^<!--[^\n]*\bend\b[^\n]*-->[^\n]*"
)
_UNDERSTOOD = {"description", "globs", "paths", "applyto", "alwaysapply", "name", "title"}


def remove_originals(
    change: Change,
    catalog: Catalog,
    tree: Tree,
    originals: Sequence[Original],
    kinds: Sequence[FileKind],
) -> int:
    """Remove approved passages from their originals, and return how many were removed.

    What is pending or was rejected stays where it is.
    """
    repository = change.repository
    known = Known(catalog.entries)
    chosen = [o for o in originals if o.kind in kinds and not os.path.isabs(o.path)]
    read = list(dispatch.read_all(repository, tree, chosen, Redactor(keep_lines=True)))
    needed = {original.same_as for original in originals}
    needed.update(
        path for _, found in read if not isinstance(found, str) for path in found.includes
    )
    # An include can lead to a file that is not ours to shorten.
    removable = {original.path for original in chosen}
    removed = 0
    for original, found in read:
        if isinstance(found, str) or original.path not in removable:
            continue
        path = repository.resolve(repository.locate(original.path)).path
        data = change.content(path) or b""
        if reason := _why_kept(repository, original, path, decode(data)):
            change.notes.append(reason)
            continue
        spans = _adopted(original, found, known, _protected(path, decode(data)))
        removed += len(spans)
        if going := {line for span in spans for line in span}:
            left = _without(data, going)
            is_empty = not loose_front_matter.take(decode(left))[1].strip()
            can_go = is_empty and path not in needed and path == original.path
            change.put(path, None if can_go else left)
    return removed


def _why_kept(repository: Repository, original: Original, path: str, text: str) -> str:
    exact = name_for_hosts(original)
    if other_case(repository, exact):
        return f"{original.path} is kept: on this disk, sync cannot write {exact} beside it."
    if not is_read_by_a_host(repository, original):
        return f"{original.path} is kept: no agent reads a file of that name."
    if loose_front_matter.take(text)[0].keys() - _UNDERSTOOD:
        return f"{path} is kept: its front matter says more than the store can."
    return ""


def _adopted(original: Original, found: Reading, known: Known, protected: set[int]) -> list[range]:
    """Return the line ranges of the passages that the store holds and that can be removed.

    A passage stays if it shares a line with one that stays, or with `protected`.
    """
    spans, staying = [], set(protected)
    for passage in passages(original, found.candidates):
        candidate = passage.candidate
        span = range(candidate.first - 1, candidate.last)
        # What was redacted never reached the store; what waits to be asked for is free.
        is_kept = has_redactions(candidate.body) or candidate.fields["type"] == "skill"
        if known.get(passage) and not is_kept:
            spans.append(span)
        else:
            staying.update(span)
    return [span for span in spans if staying.isdisjoint(span)]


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
    """Return `data` without the lines in `going`, or the headings and lead-ins left empty."""
    text = loose_front_matter.take(managed_block.blanked(decode(data)))[1]
    plain, raw = text.split("\n"), data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
    going = set(going)

    def is_spent(start: int, end: int) -> bool:
        rest = [n for n in range(start, end) if plain[n].strip("-* \t") and n not in going]
        is_lead_in = (
            plain[n].rstrip(" *").endswith((":", "："))
            or re.fullmatch(r"\*\*[^*]+\*\*\s*", plain[n])
            for n in rest
        )
        return not going.isdisjoint(range(start, end)) and all(is_lead_in)

    # The whole file counts as the outermost section.
    headings = [Heading(0, "", -1), *outline(text)]
    for position, (level, _, start) in reversed(list(enumerate(headings))):
        later = (h.line for h in headings[position + 1 :] if h.level <= level)
        end = next(later, len(plain))
        if is_spent(start + 1, end):
            going.update(n for n in range(max(start, 0), end) if plain[n].strip())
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
