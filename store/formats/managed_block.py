"""The marked block that `sync` keeps in a file it does not own.

Its last line lists each item's id and a digest of the item as written. That tells a hand edit from
a change in the store, in any clone, and keeps the items themselves plain Markdown.
"""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from memtui.store.errors import Refusal
from memtui.store.formats.host_text import BEGIN, END
from memtui.store.text.markdown import fenced_lines, without_padding
from memtui.store.text.plain import digest, fold

_OPENING = f"{BEGIN} (from .memory/; an edit here becomes a proposal) -->"
# Stands over the items that have no heading, where they follow some that do.
_NO_HEADING = "More"
_MARKER = re.compile(rf"(?m)^(?:\ufeff)?({BEGIN}|{END})([^\n]*?)-->[ \t]*(?:\r?\n|\Z)")
_CONFLICT = re.compile(
    r"(?ms)^<{7,} [^\n]*\n(?P<ours>.*?)(?:^\|{7,}[^\n]*\n.*?)?"
    r"^={7,}\r?\n(?P<theirs>.*?)^>{7,} [^\n]*(?:\n|\Z)"
)


class Item(NamedTuple):
    heading: str
    text: str
    token: str = ""
    """`id:digest`, or empty for what someone added by hand."""

    @classmethod
    def of(cls, id: str, heading: str, text: str) -> "Item":
        if heading == _NO_HEADING:
            heading = ""
        # Text that spelled one of our markers would end the block early.
        item = cls(heading, text.rstrip("\n").replace("<!-- memtui:", "<!-- memtui\\:"))
        return item._replace(token=f"{id}:{item.digest}")

    @property
    def id(self) -> str:
        return self.token.partition(":")[0]

    @property
    def digest(self) -> str:
        # Formatters change white space and bullets, which is no edit.
        return digest(fold(f"{self.heading}\n{self.text.lstrip('-*+')}").encode())[:6]

    @property
    def is_edited(self) -> bool:
        return self.token.partition(":")[2] != self.digest


def span(text: str) -> tuple[int, int] | None:
    """Return the block's start and end offsets, or None if the text has no block.

    They take in a merge conflict that holds only the block. Broken markers are refused.
    """
    markers = list(_MARKER.finditer(text))
    if not markers:
        return None
    start, end = markers[0].start(1), markers[-1].end()
    hunks = list(_CONFLICT.finditer(text))
    if inside := [hunk for hunk in hunks if hunk.start() < end and start < hunk.end()]:
        start, end = min(start, inside[0].start()), max(end, inside[-1].end())
        if len(inside) < len(hunks) or not all(map(_is_block, _sides(text[start:end]))):
            raise _conflict(text, "reaches outside memtui's block")
        return start, end
    if [marker[1] for marker in markers] != [BEGIN, END]:
        line = text.count("\n", 0, markers[-1].start()) + 1
        raise Refusal(f"line {line}: there must be one memtui:begin and then one memtui:end")
    return markers[0].start(1), markers[1].end()


def blanked(text: str) -> str:
    """Return the text with memtui's block replaced by blank lines, so that line numbers hold."""
    start, end = span(text) or (0, 0)
    return text[:start] + "\n" * text.count("\n", start, end) + text[end:]


def is_conflicted(text: str) -> bool:
    """Whether a merge left two versions of the block. An entry may also just quote a conflict."""
    block = text[slice(*span(text) or (0, 0))]
    return bool(_CONFLICT.search(block)) and (
        not _is_block(block) or any(item.is_edited for item in _items(block, whole=True))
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
    items = [item for side in _sides(block) if side.strip() for item in _items(side, whole)]
    # Git merges the lines that it can, so an item may be listed by the other side alone.
    written = {item.token.partition(":")[2] for item in items}
    has_new_text = any(item.text and item.digest not in written for item in items)
    has_deletion = any(not item.text and item.token in current for item in items)
    if has_new_text or has_deletion:
        raise _conflict(text, "holds a hand edit")
    return []


def _sides(text: str) -> list[str]:
    return [_CONFLICT.sub(rf"\g<{side}>", text).lstrip() for side in ("ours", "theirs")]


def _is_block(text: str) -> bool:
    """Whether the text is exactly one block, or is empty, as where a branch removed the block."""
    markers = list(_MARKER.finditer(text))
    if [marker[1] for marker in markers] != [BEGIN, END]:
        return not text.strip()
    return not (text[: markers[0].start(1)] + text[markers[1].end() :]).strip()


def _conflict(text: str, why: str) -> Refusal:
    line = _CONFLICT.split(text, maxsplit=1)[0].count("\n") + 1
    return Refusal(
        f"line {line}: a merge conflict {why}; resolve it, keeping one memtui:end line, "
        "then run `memtui sync`"
    )


def _items(block: str, whole: bool) -> list[Item]:
    _, *lines, last = block.replace("\r\n", "\n").rstrip().split("\n")
    items = [Item("", "\n".join(lines).strip("\n"))] if whole else _cut(lines)
    tokens = last.removeprefix(END).removesuffix("-->").split()
    waiting: dict[str, list[str]] = {}
    for token in tokens:
        waiting.setdefault(token.partition(":")[2], []).append(token)
    items = [_with_token(item, waiting) for item in items]
    used = {item.token for item in items}
    return items + [Item("", "", token) for token in tokens if token not in used]


def _with_token(item: Item, waiting: dict[str, list[str]]) -> Item:
    # A formatter aligns a table again, which is no edit.
    for form in (item, item._replace(text=without_padding(item.text))):
        if waiting.get(form.digest):
            return form._replace(token=waiting[form.digest].pop(0))
    return item


def write(text: str, items: Sequence[Item], preface: str = "") -> str:
    """Return the text with its block set to these items, or removed if there is nothing to say."""
    body = "\n".join(filter(None, [preface, _body(items)]))
    tokens = "".join(f" {item.token}" for item in items if item.token)
    block = f"{_OPENING}\n\n{body}\n\n{END}{tokens} -->\n" if items or preface else ""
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


def _body(items: Sequence[Item]) -> str:
    lines, heading = [], ""
    for item in items:
        if not item.text:
            continue
        if item.heading != heading:
            heading = item.heading
            lines += ["", f"### {heading or _NO_HEADING}", ""]
        lines.append(item.text)
    return "\n".join(lines).strip("\n")


def _cut(lines: list[str]) -> list[Item]:
    found: list[tuple[str, list[str]]] = []
    heading, is_open = "", False
    # An item's own fences are indented, and one that it leaves open must not swallow the next.
    fenced = fenced_lines([line if line[:1].strip() else "" for line in lines])
    for number, line in enumerate(lines):
        at_margin = bool(line[:1].strip()) and number not in fenced
        if at_margin and (titled := re.match(r"#{1,6} +(.*)", line)):
            heading, is_open = titled[1].strip(), False
        elif at_margin and line.startswith("@") and not found:
            continue
        elif line.strip() and (not is_open or at_margin):
            found.append(("" if heading == _NO_HEADING else heading, [line]))
            is_open = True
        elif is_open:
            found[-1][1].append(line)
    return [Item(heading, "\n".join(text).rstrip()) for heading, text in found]
