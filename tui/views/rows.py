"""Renders the one-line rows for entries, dividers and originals."""

from typing import NamedTuple

from rich.text import Text

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Action, Priority, Status
from memtui.store.entries.naming import listed
from memtui.store.formats import host_files
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.repo import pathname
from memtui.store.repo.place import Place
from memtui.store.text.plain import fold, today, tokens, visible
from memtui.store.text.titles import CRUMB, unmarked

_PRECEDENCE: dict[FileKind | None, int] = {
    FileKind.INSTRUCTIONS: 0,
    FileKind.RULE_FILE: 1,
    FileKind.SKILL: 3,
}


class Divider(NamedTuple):
    label: str
    note: str = ""


def said(text: str, style: str = "") -> Text:
    """Return a user's text as Rich text: no markup is read, and hidden characters stand out."""
    shown = visible(text)
    result = Text(shown)
    if style:
        result.stylize(style)
    if shown is not text and len(shown) != len(text):
        result.highlight_regex(r"‹U\+[0-9A-F]{4,5}›", "hidden")
    return result


def line(text: str, style: str = "") -> Text:
    return said(fold(text), style)


def hint(before: str, key: str, after: str) -> Text:
    """Return an empty pane's hint, with the key to press highlighted."""
    return Text.assemble((before, "muted"), (key, "key"), (after, "muted"))


def steps(*pairs: tuple[str, str]) -> Text:
    """Return an empty pane's list of keys to press, each with what it does."""
    return Text("\n").join(hint("", key, f"  {does}") for key, does in pairs)


def about(size: int) -> str:
    """Format a size in bytes as an estimate of tokens, such as "~1.2k tokens"."""
    estimate = tokens(size)
    return f"~{estimate / 1000:.1f}k tokens" if estimate >= 1000 else f"~{estimate} tokens"


def but_not_mine(number: int) -> str:
    """Return the words that say how many personal entries a copy leaves out, if any."""
    return f" (not {number:,} of mine)" if number else ""


def justified(left: Text, right: Text, width: int) -> Text:
    """Join two texts in one line, with `right` right-aligned in at most half of the width."""
    if right:
        right.truncate(max(width // 2, 1), overflow="ellipsis")
        left.truncate(max(width - right.cell_len - 1, 1), overflow="ellipsis", pad=True)
        left.append(" ").append(right)
    return left


def type_tag(entry: Entry) -> Text:
    if entry.problem:
        return Text.assemble(("UNREAD", "error"))
    if entry.action != Action.ADD:
        return Text.assemble((entry.action.upper(), "warning"))
    is_retired = entry.status in (Status.ARCHIVED, Status.REJECTED)
    return Text.assemble((entry.type.upper(), "muted" if is_retired else f"type.{entry.type}"))


def entry_row(entry: Entry, width: int, note: Text | None = None) -> Text:
    """Render an entry as one row. `note` replaces the usual remarks on the right."""
    sign = {"proposed": ("+", "success"), "withheld": ("!", "error"), "live": (" ", "")}
    tag = type_tag(entry)
    tag.pad_right(max(9 - tag.cell_len, 1))
    left = Text.assemble(sign.get(entry.status, ("○", "muted")), " ", tag)
    left.append(line(listed(entry), "retired" if entry.status == Status.ARCHIVED else ""))
    right = remarks(entry) if note is None else note
    while (
        "  " in right.plain
        and left.cell_len + right.cell_len >= width
        and right.cell_len > width // 3
    ):
        right = right[: right.plain.rindex("  ")]  # The last remark matters least.
    room = width - left.cell_len - right.cell_len - 3
    # Of a section, the file's name is shown, which says as much as its title.
    if entry.context and room > 8 and (CRUMB in entry.context or not entry.in_file):
        context = line(unmarked(entry.context.rpartition(CRUMB)[2]), "muted")
        context.truncate(room, overflow="ellipsis")
        left.append("  ").append(context)
    return justified(left, right, width)


def divider_row(divider: Divider, width: int) -> Text:
    text = Text.assemble("  ", line(divider.label, "muted"), " ")
    if divider.note and text.cell_len + len(divider.note) + 4 < width:
        text.append(f"· {divider.note} ", "muted")
    return text.append("─" * (width - text.cell_len), "faint")


def precedence(kind: FileKind | None) -> int:
    """Return the sort key for a kind of original: what agents always load first, skills last."""
    return _PRECEDENCE.get(kind, 2)


def original_row(original: Original, width: int) -> Text:
    note = f"link to {original.same_as}" if original.same_as else about(original.size)
    label, name = "FILE", original.path
    if original.kind == FileKind.SKILL:  # Their paths differ only near the end, which is cut off.
        label, name = "SKILL", pathname.name_of(pathname.parent(original.path))
    left = Text.assemble((f"≡ {label:9}", "primary"), line(name))
    return justified(left, line(note, "muted"), width)


def remarks(entry: Entry, *, is_said_again: bool = False) -> Text:
    """Return what stands at the right of an entry's row."""
    if entry.problem:
        return line("withheld", "error")
    notes = []
    if entry.borrowed and entry.borrowed["is_edited"]:
        notes.append(line("mine, edit not shared", "warning"))
    elif entry.borrowed:
        notes.append(line("mine until merged", "primary"))
    elif entry.is_mine:
        notes.append(line("mine, everywhere" if entry.is_everywhere else "mine", "primary"))
    if entry.is_from_source:
        notes.append(line(entry.origin, "primary"))
    if not entry.is_in_force:
        style = "success" if entry.status == Status.PROPOSED else "muted"
        return Text("  ").join([*notes, line(entry.status_label.replace("-", " "), style)])
    if entry.is_uncommitted:
        notes.append(line("uncommitted", "warning"))
    if entry.is_shadowed:
        notes.append(line("shadowed", "warning"))
    if entry.conflicts:
        notes.append(line("! conflict", "error"))
    if entry.drift:
        notes.append(line("! code moved" if entry.has_moved else "! code changed", "warning"))
    if entry.is_stale(today()):
        notes.append(line("! stale", "warning"))
    if is_said_again:
        notes.append(line("said again", "warning"))
    if entry.forbid:
        notes.append(line(f"{entry.enforce}s", "error"))
    if entry.priority != Priority.NORMAL:
        notes.append(
            line(entry.priority, "warning" if entry.priority == Priority.HIGH else "muted")
        )
    if entry.part:
        notes.append(line(f"part {entry.part.rpartition('.')[2].lstrip('0')}", "accent"))
    elif entry.supersedes:
        notes.append(line(f"replaces {len(entry.supersedes)}", "accent"))
    if entry.match:
        notes.append(line(str(Place("", entry.match)).removeprefix("the root "), "muted"))
    if entry.in_file and not entry.match and (name := _file_name(entry)) != entry.headline:
        notes.append(line(name, "muted"))
    return Text("  ").join(notes)


def _file_name(entry: Entry) -> str:
    """Return the part of a document's path that tells it from others. Every skill is a SKILL.md."""
    name, folder = pathname.name_of(entry.path), pathname.parent(entry.path)
    if name in host_files.NESTED and folder != entry.scope:  # The scope may have one too.
        return pathname.join(pathname.name_of(folder), name)
    return pathname.name_of(folder) if name == "SKILL.md" else name
