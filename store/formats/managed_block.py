"""The marked block that `sync` keeps in a file it does not own.

A marker after each entry holds its id and a digest of it as written. That tells a hand edit from a
change in the store, in any clone, and no line changes with every entry. 0.2.0 listed all of them
in the last marker instead.
"""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from memtui.store.errors import Refusal
from memtui.store.formats import block_items
from memtui.store.formats.block_items import NO_HEADING, Item
from memtui.store.formats.host_text import BEGIN, END
from memtui.store.text import merge_conflicts
from memtui.store.text.front_matter import trim

_OPENING = f"{BEGIN} (from .memory/; an edit here becomes a proposal) -->"
# Prettier would restyle an author's Markdown, and even the code in it.
_KEEP, _KEPT = "<!-- prettier-ignore-start -->", "<!-- prettier-ignore-end -->"
_SECTION = "section"
INCLUDE = "@AGENTS.md"
_MARKER = re.compile(rf"(?m)^(?:\ufeff)?({BEGIN}|{END})([^\n]*?)-->[ \t]*(?:\r?\n|\Z)")
_CONFLICT = re.compile(
    r"(?ms)^<{7,} [^\n]*\n(?P<ours>.*?)(?:^\|{7,}[^\n]*\n.*?)?"
    r"^={7,}\r?\n(?P<theirs>.*?)^>{7,} [^\n]*(?:\n|\Z)"
)


@lru_cache(maxsize=8)  # Reading and writing one block asks many times.
def span(text: str) -> tuple[int, int] | None:
    """Return the block's start and end offsets, or None if the text has no block.

    They take in a merge conflict that holds only the block. Broken markers are refused.
    """
    markers = list(_MARKER.finditer(text))
    if not markers:
        return None
    start, end = markers[0].start(1), markers[-1].end()
    hunks = _conflicts(text)
    if inside := [hunk for hunk in hunks if hunk.start() < end and start < hunk.end()]:
        start, end = min(start, inside[0].start()), max(end, inside[-1].end())
        if len(inside) < len(hunks) or not all(map(_is_block, _sides(text[start:end]))):
            raise _conflict(text, "reaches outside memtui's block")
        return start, end
    if not _are_in_order(markers):
        line = text.count("\n", 0, markers[-1].start()) + 1
        raise Refusal(f"line {line}: there must be one memtui:begin and then one memtui:end")
    return markers[0].start(1), markers[-1].end()


def _conflicts(text: str) -> list[re.Match[str]]:
    return list(_CONFLICT.finditer(text)) if "<<<<<<< " in text else []


def _are_in_order(markers: Sequence[re.Match[str]]) -> bool:
    """Whether they are a beginning, the ends of entries, and then the end of the block."""
    if [marker[1] for marker in markers] != [BEGIN] + [END] * max(len(markers) - 1, 1):
        return False
    *inner, last = (marker[2].strip() for marker in markers[1:])
    return not inner or (all(inner) and not last)


def blanked(text: str) -> str:
    """Return the text with memtui's block replaced by blank lines, so that line numbers hold."""
    start, end = span(text) or (0, 0)
    return text[:start] + "\n" * text.count("\n", start, end) + text[end:]


def conflicts_outside(text: str) -> list[merge_conflicts.Markers]:
    """Return the merge conflicts in a file's own text. Sync settles those in the block."""
    return merge_conflicts.find(blanked(text)) if merge_conflicts.may_have(text) else []


def is_conflicted(text: str) -> bool:
    """Whether a merge left two versions of the block. An entry may also just quote a conflict."""
    block = text[slice(*span(text) or (0, 0))]
    return bool(hunks := _conflicts(block)) and (
        not _is_block(block)
        or any(_MARKER.search(hunk[0]) for hunk in hunks)
        or any(item.is_edited and _CONFLICT.search(item.text) for item in _parts(block))
    )


def read(text: str, *, whole: bool = False, current: Collection[str] = ()) -> list[Item]:
    """The block's items. An item that was deleted by hand has a token and no text.

    A merge conflict has none to keep, and is refused unless all of it is generated text.
    `current` holds the tokens of what the store would write.
    """
    if not (found := span(text)):
        return []
    block = text[slice(*found)]
    if not is_conflicted(text):
        return _items(block, whole)
    sides = [side for side in _sides(block) if side.strip()]
    items = [item for side in sides for item in _items(side, whole)]
    # Git merges the lines that it can, so an item may be listed by the other side alone, or none.
    written = {*map(block_items.written_digest, (*current, *(item.token for item in items)))}
    has_new_text = any(i.text and written.isdisjoint((i.digest, i.early_digest)) for i in items)
    # Git can also put one item's text above another's marker, which is no deletion.
    chunks = [chunk for side in sides for chunk in _chunks(side)]
    displaced = {words[-1] for text, words in chunks if text and len({*words} - {_SECTION}) == 1}
    bare = {words[-1] for text, words in chunks if words and not text}
    gone = {item.token for item in items if not item.text} - (displaced - bare)
    has_deletion = not gone.isdisjoint(current)
    if has_new_text or has_deletion:
        raise _conflict(text, "holds a hand edit, or entries that git has mixed up")
    return []


def _sides(text: str) -> list[str]:
    return [_CONFLICT.sub(rf"\g<{side}>", text).lstrip() for side in ("ours", "theirs")]


def _is_block(text: str) -> bool:
    """Whether the text is exactly one block, or is empty, as where a branch removed the block."""
    markers = list(_MARKER.finditer(text))
    if not _are_in_order(markers):
        return not text.strip()
    return not (text[: markers[0].start(1)] + text[markers[-1].end() :]).strip()


def _conflict(text: str, why: str) -> Refusal:
    line = _CONFLICT.split(text, maxsplit=1)[0].count("\n") + 1
    return Refusal(f"line {line}: a merge conflict {why}; resolve it, then run `memtui sync`")


def _chunks(block: str) -> list[tuple[str, list[str]]]:
    """Return the text above each marker but the first, and the words in that marker."""
    block = block.replace("\r\n", "\n")
    chunks = [
        (trim(block[above.end() : marker.start()]), marker[2].split())
        for above, marker in pairwise(_MARKER.finditer(block))
    ]
    opening = trim(chunks[0][0].removeprefix(INCLUDE)).removeprefix(_KEEP)
    chunks[0] = (trim(opening), chunks[0][1])
    chunks[-1] = (trim(chunks[-1][0].replace(_KEPT, "")), chunks[-1][1])
    return chunks


def _parts(block: str) -> list[Item]:
    """Return the text between each two markers as one item."""
    return [Item("", text, "".join(words[-1:])) for text, words in _chunks(block)]


def _items(block: str, whole: bool) -> list[Item]:
    items: list[Item] = []
    tokens: list[str] = []
    heading = ""
    for text, words in _chunks(block):
        if words[:1] == [_SECTION]:
            items += block_items.section(text, "".join(words[1:2]))
            heading = ""
            continue
        tokens += words
        if whole:
            items += [Item("", text)] if text else []
        elif not words and items and items[-1].is_section:
            items += block_items.added(text)
        else:
            found, heading = block_items.listed(text.split("\n"), heading)
            items += found
    return list(block_items.with_tokens(items, tokens))


def has_preface(text: str) -> bool:
    """Whether the block opens by including AGENTS.md."""
    inside = text[slice(*span(text) or (0, 0))].partition("\n")[2]
    return inside.lstrip().startswith(INCLUDE)


def holds(text: str, found: Sequence[Item], items: Sequence[Item], preface: str) -> bool:
    """Whether the block, read as `found`, has just these items, in whatever layout."""

    def said(some: Sequence[Item]) -> tuple[list[tuple[str, str]], set[str]]:
        return [(i.heading, i.text) for i in some if i.text], {i.token for i in some} - {""}

    is_same = said(found) == said(items) and bool(preface) == has_preface(text)
    return is_same and bool(items or preface) and not is_conflicted(text)


def write(text: str, items: Sequence[Item], preface: str = "") -> str:
    """Return the text with its block set to these items, or removed if there is nothing to say."""
    body = [preface, _KEEP, *_body(items), _KEPT] if items else [preface]
    parts = filter(None, [_OPENING, *body, f"{END} -->\n"])
    block = "\n\n".join(parts) if items or preface else ""
    newline = "\r\n" if "\r\n" in text else "\n"
    block = block.replace("\n", newline)
    if found := span(text):
        before, after = text[: found[0]], text[found[1] :]
        if not (block or after) and before.endswith(newline * 2):
            before = before.removesuffix(newline)
        return before + block + after
    if block and text.strip("\ufeff"):
        text += newline if text.endswith("\n") else newline * 2
    return text + block


def _body(items: Sequence[Item]) -> list[str]:
    """Return the paragraphs. Git needs the blank lines between them to merge neighbours."""
    parts, heading = [], ""
    for item in items:
        if item.is_section:
            heading = ""
        elif item.text and item.heading != heading:
            heading = item.heading
            parts.append(f"### {heading or NO_HEADING}")
        words = " ".join(filter(None, [_SECTION * item.is_section, item.token]))
        parts += [item.text, words and f"{END} {words} -->"]
    return parts


def is_all_of(text: str) -> bool:
    """Whether a file has only the block. It is then sync's file, and no host's own."""
    with suppress(Refusal):
        return BEGIN in text and not blanked(text).strip()
    return False
