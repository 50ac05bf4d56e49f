"""Carries the change to one section from a version of its file over to another version.

Files are compared heading by heading, since two versions may be cut into different sections.
"""

import os
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import pairwise

from memtui.store.curation.in_place.lines import FileLines
from memtui.store.errors import Refusal
from memtui.store.formats import managed_block
from memtui.store.repo import unattended
from memtui.store.repo.repository import Repository
from memtui.store.text import sections

Key = tuple[str, ...]
"""The headings down to a part. The text above all of them has none."""
_TITLE, _SYNCED, _BELOW_SYNCED = ("\ntitle",), ("\nsynced",), ("\nbelow",)


class Clash(Refusal):
    """Raised when the other version has changed the same lines."""


class Outline:
    """A file's parts: each heading with its own text, and each element that holds headings."""

    def __init__(self, data: bytes | None) -> None:
        self.data, self.lines = data, FileLines(data or b"")
        text = self.lines.text()
        starts: dict[int, Key] = {1: ()}
        if block := managed_block.span(text):
            first, below = (text.count("\n", 0, offset) + 1 for offset in block)
            starts |= {first: _SYNCED, below: _BELOW_SYNCED}
        for element in self.lines.elements():
            starts[element.lines.start] = (element.anchor,)
            starts.setdefault(element.lines.stop, (element.anchor_below,))
        above: list[tuple[int, Key]] = []
        seen = Counter[Key]()
        for number, heading in enumerate(self.lines.headings()):
            if (number, heading.level) == (0, 1):
                starts[heading.first] = _TITLE
                continue
            above = [pair for pair in above if pair[0] < heading.level]
            parent = above[-1][1] if above else ()
            seen[*parent, heading.text] += 1
            starts[heading.first] = (*parent, f"{heading.text}\n{seen[*parent, heading.text]}")
            above.append((heading.level, starts[heading.first]))
        rows = text.split("\n")
        for first, following in pairwise([*sorted(starts), len(rows) + 1]):
            # The comments at a part's end are the file's, and stay when the part goes.
            top = (
                following
                if starts[first] == _SYNCED
                else self.lines.last_own(first, following - 1) + 1
            )
            for said, span in sections.comments("\n".join(rows[top - 1 : following - 1])):
                seen[said,] += 1
                starts[top + span.start] = (f"{said}\n{seen[said,]}",)
        self.spans: dict[Key, tuple[int, int]] = {}
        for first, following in pairwise([*sorted(starts), len(rows) + 1]):
            if filled := [n for n in range(first, following) if rows[n - 1].strip()]:
                self.spans[starts[first]] = filled[0], filled[-1]
        self.texts = {key: self.lines.text(*span) for key, span in self.spans.items()}

    def keys_in(self, spans: Iterable[tuple[int, int]]) -> set[Key]:
        """Return the parts that have any of these lines.

        The comments that they end in count only if one further up could be their other half.
        """
        cut = ((start, self.lines.last_own(start, end), end) for start, end in spans)
        spans = [(a, end if sections.comments(self.lines.text(a, b)) else b) for a, b, end in cut]
        return {
            key
            for start, end in spans
            for key, (first, last) in self.spans.items()
            if first <= end and start <= last and key != _SYNCED
        }

    def of(self, keys: Collection[Key]) -> list[tuple[Key, str]]:
        return [pair for pair in self.texts.items() if pair[0] in keys]


def carried(
    repository: Repository, keys: Collection[Key], old: Outline, new: Outline, onto: Outline
) -> bytes | None:
    """Return the bytes of `onto`, with these parts changed as they are from `old` to `new`."""
    for version in (new, onto) if keys else ():
        version.lines.require_merged("its file")
    wanted = {
        key: merged(repository, *(version.texts.get(key) for version in (old, new, onto)))
        for key in keys
    }
    kept = [key for key, _ in new.of(keys) if key in old.texts]
    is_reordered = kept != [key for key, _ in old.of(kept)]
    _with_headings(wanted, old, new, onto)
    for key in reversed(list(onto.texts)):
        if key in wanted and (wanted[key] is None or (is_reordered and key in kept)):
            onto = _put(onto, key, None, new)
    for key in new.texts:
        if (text := wanted.get(key)) and text != onto.texts.get(key):
            onto = _put(onto, key, text, new)
    return None if new.data is None and not onto.texts else onto.data


def merged(
    repository: Repository, old: str | None, new: str | None, other: str | None
) -> str | None:
    """Merge two changes to a text as git would, or raise `Clash`. None is no text."""
    if other in (old, new) or old == new:
        return other if old == new else new
    if old is None or new is None or other is None:
        raise Clash
    with tempfile.TemporaryDirectory() as scratch:
        paths = [os.path.join(scratch, name) for name in "abc"]
        for path, text in zip(paths, (other, old, new), strict=True):
            with open(path, "wb") as file:
                file.write(text.encode())
        answer = unattended.call(repository, "merge-file", "--stdout", *paths)
    if answer.status:
        raise Clash
    return os.fsencode(answer.output).decode() + "\n"


def _with_headings(
    wanted: dict[Key, str | None], old: Outline, new: Outline, onto: Outline
) -> None:
    """Add the headings that a new part stands under, and drop those that went with an old one."""
    for key in [key for key, text in wanted.items() if text and key not in onto.texts]:
        for above in (key[:depth] for depth in range(1, len(key))):
            if above not in onto.texts:
                wanted[above] = new.texts[above]
        if not onto.texts and _TITLE in new.texts:
            wanted.setdefault(_TITLE, new.lines.text(1, new.lines.headings()[0].last))
    for key in [key for key, text in wanted.items() if text is None]:
        for above in (*(key[:depth] for depth in range(len(key) - 1, 0, -1)), _TITLE):
            left = [other for other in onto.texts if other != above and wanted.get(other, True)]
            if above == _TITLE:
                is_bare = onto.texts.get(above, "").count("\n") == 1 and left in ([], [_SYNCED])
            else:
                is_bare = all(other[: len(above)] != above for other in left)
            if is_bare and above not in new.texts and onto.texts.get(above) == old.texts.get(above):
                wanted[above] = None


def _put(onto: Outline, key: Key, text: str | None, new: Outline) -> Outline:
    lines = FileLines(onto.data or b"")
    if text is None:
        lines.remove(*onto.spans[key])
    elif key in onto.spans:
        lines.replace(*onto.spans[key], text)
    elif last := _last_line_before(onto, key, new):
        top, end = new.spans[key]
        above, below = (new.lines.text(n, n).strip() for n in (max(top - 1, 1), end + 1))
        # Beside a comment, it is spaced as it was.
        following = next((a for a, _ in onto.spans.values() if a > last), 0)
        if onto.lines.text(last, last).rstrip().endswith("-->"):
            gap = "\n" * bool(following and not below)
            lines.replace(last + 1, max(last, following - 1), "\n" * (not above) + text + gap)
        elif below.startswith("<!--") and below == onto.lines.text(following, following).strip():
            lines.replace(last + 1, following - 1, "\n" + text)
        else:
            lines.replace(last + 1, last, "\n" + text)
    else:
        lines.replace(1, 0, text + "\n" * bool(onto.texts))
    return Outline(bytes(lines))


def _last_line_before(onto: Outline, key: Key, new: Outline) -> int:
    """Return where a new part goes: below the one that it follows, and that one's subheadings."""
    order, own = list(new.texts), list(onto.texts)
    earlier = [(), _TITLE, *order[: order.index(key)]] if key not in ((), _TITLE) else [()]
    if not (found := [other for other in earlier if other in onto.spans]):
        return 0
    at = own.index(found[-1])
    while at + 1 < len(own) and len(own[at + 1]) > len(key):
        at += 1
    return onto.spans[own[at]][1]
