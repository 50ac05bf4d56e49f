"""The contents of the header and of the status line."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from memtui.store.entries.entry import Entry
from memtui.store.text.plain import count
from memtui.tui.views.rows import line
from memtui.tui.widgets.bars import Part, spread

_LEAST_NAMED = 30


class Header(NamedTuple):
    where: str
    tabs: Sequence[tuple[str, int]]
    """Each tab's name, and how much is waiting there."""
    current: str
    uncommitted: int
    new_sessions: int
    is_past: bool

    def parts(self, width: int) -> list[Part]:
        where = line(self.where, "warning" if self.is_past else "muted")
        gap = " " * (width >= 110)
        left = [(Text.assemble((" memtui  ", "key"), where, f" {gap * 2}"), "")]
        for name, waiting in self.tabs:
            label, style = (f" {name} {waiting} ", "") if waiting else (f" {name} ", "muted")
            if name == self.current:
                style = "tab"
            left.append((Text.assemble((label, style), gap), f"tab('{name}')"))
        right = []
        if self.new_sessions:
            new = count(self.new_sessions, "new session")
            if width < 110:
                new = f"{self.new_sessions} new"
            right.append((Text.assemble((" D ", "key"), (f"{new} ", "accent")), "distill"))
        if self.uncommitted and not self.is_past:
            right.append(
                (Text.assemble((f" {self.uncommitted:,} uncommitted ", "warning")), "commit")
            )
        return spread(left, right, width)


class Notice(NamedTuple):
    text: str = ""
    style: str = ""
    key: tuple[str, str, str] | None = None
    """A key to offer, its label and its action."""
    approved: Sequence[Entry] = ()
    """What has just been approved. While this offers it, that is what the key `U` shares."""

    @property
    def signed(self) -> str:
        """The text, with "!" before an error so that colour is not the only sign of one."""
        return f"! {self.text}" if self.style == "error" else self.text

    def parts(self, width: int) -> list[Part]:
        share = ("U", f"shares {'them' if self.approved[1:] else 'it'}", "share")
        keys = [
            (Text.assemble("  ", (key, "key"), (f" {label} ", "muted")), action)
            for key, label, action in filter(None, (self.key, share if self.approved else None))
        ]
        # An entry's name gives way first, since what follows it says what happened.
        text = Text.assemble(" ", line(self.signed, self.style))
        if (end := text.plain.find("”")) > 0:
            name, rest = text[:end], text[end:]
            room = width - rest.cell_len - sum(shown.cell_len for shown, _ in keys)
            name.truncate(max(room, _LEAST_NAMED), overflow="ellipsis")
            text = name + rest
        return spread([(text, ""), *keys], [], width)
