"""A list with a cursor and marks, for any number of rows."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Generic, TypeVar

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.strip import Strip

from memtui.tui import keys
from memtui.tui.widgets.lines import Lines

T = TypeVar("T")


class RowList(Lines, Generic[T]):
    """A scrolling list of rows, with a cursor and marks.

    `key` names a row across reloads. The cursor passes over rows whose key is empty.
    """

    BINDINGS = keys.bindings([keys.CHOOSING, *keys.MARKING])

    def __init__(
        self,
        draw: Callable[[T, int], Text],
        key: Callable[[T], str],
        moved: Callable[[], None] = lambda: None,
        *,
        markable: Callable[[T], bool] = lambda row: False,
        id: str | None = None,
    ) -> None:
        super().__init__(id)
        self.rows: Sequence[T] = ()
        self.cursor = 0
        self.marks: set[str] = set()
        self.empty = Text()
        """What to say when there are no rows."""
        self.has_boxes = False
        """Show each row's mark as a ticked or empty box, as dialogs do."""
        self.is_active = False
        """Draw the cursor as if focused, because keys typed elsewhere move it."""
        self.chosen: Callable[[], object] = lambda: None
        """Called on enter, or a double click."""
        self._draw, self._key, self._markable = draw, key, markable
        # A call and not a message, so that what follows the cursor is painted in the same frame.
        self._moved = moved
        self._range: tuple[int, set[str]] | None = None

    @property
    def length(self) -> int:
        return len(self.rows)

    @property
    def current(self) -> T | None:
        if self.cursor < len(self.rows) and self._key(self.rows[self.cursor]):
            return self.rows[self.cursor]
        return None

    @property
    def marked(self) -> list[T]:
        return [row for row in self.rows if self._key(row) in self.marks] if self.marks else []

    @property
    def selection(self) -> list[T]:
        """What an action applies to: the marked rows, or else the one under the cursor."""
        return self.marked or ([] if self.current is None else [self.current])

    def show(self, rows: Sequence[T], *, at: str = "", fresh: bool = False) -> None:
        """Replace the rows. The cursor stays with its row, or else moves on to the next one."""
        old, offset = self.rows, self.cursor - self.top
        self.rows = rows
        if not self.marks or rows != old:
            self._range = None
        if fresh:
            old, offset, self.top = (), 0, 0
            self.marks = set()
        self.cursor = self._position(old, at)
        if not fresh and not at:
            self.top = self.cursor - offset
        self._reveal()
        self.refresh()
        self._moved()

    def go_to(self, position: int, direction: int = 1) -> None:
        was, self.cursor = self.cursor, self._selectable(position, direction)
        if self._range:
            start, before = self._range
            span = self.rows[min(start, self.cursor) : max(start, self.cursor) + 1]
            self.marks = before | {self._key(row) for row in span if self._markable(row)}
            self.refresh()
        self._reveal()
        for changed in (was, self.cursor):
            self.refresh(Region(0, changed - self.top, self.size.width, 1))
        if was != self.cursor:
            self._moved()

    def clear_marks(self) -> None:
        self.marks, self._range = set(), None
        self.refresh()
        self._moved()

    def line(self, number: int, width: int) -> Strip:
        if not self.rows:
            lines = self.empty.wrap(self.app.console, max(width - 2, 1))
            text = Text(" ") + lines[number - 1] if 0 < number <= len(lines) else Text()
            return self.strip(text)
        if number >= len(self.rows):
            return Strip([])
        row = self.rows[number]
        is_cursor = number == self.cursor and self.current is not None
        is_bright = is_cursor and (self.has_focus or self.is_active)
        is_marked = bool(self.marks) and self._key(row) in self.marks
        if is_marked and not self.has_boxes:
            gutter = ("◆" if is_cursor else "◇", "warning")
        elif is_cursor:
            gutter = ("▌", "primary" if is_bright else "faint")
        else:
            gutter = (" ", "")
        if self.has_boxes:
            box = ("[x] ", "success") if is_marked else ("[ ] ", "muted")
            text = Text.assemble(box, self._draw(row, width - 5))
        else:
            text = self._draw(row, width - 1)
        text.truncate(width - 1, overflow="ellipsis", pad=True)
        strip = self.strip(Text.assemble(gutter, text))
        if not is_cursor:
            return strip
        style = self.app.console.get_style("cursor" if is_bright else "cursor.idle")
        return Strip(Segment.apply_style(strip, style))

    def action_move(self, by: int) -> None:
        self.go_to(self.cursor + by, 1 if by > 0 else -1)

    def action_choose(self) -> None:
        self.chosen()

    def action_mark(self) -> None:
        self._toggle_mark()
        self.action_move(1)

    def action_range(self) -> None:
        self._range = None if self._range else (self.cursor, set(self.marks))
        self.go_to(self.cursor)
        self._moved()

    def action_mark_all(self) -> None:
        self.marks = {self._key(row) for row in self.rows if self._markable(row)}
        self.refresh()
        self._moved()

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at and at.x < self.size.width - 1 and self.top + at.y < len(self.rows):
            self.go_to(self.top + at.y)
            if event.ctrl or at.x <= 3 * self.has_boxes:
                self._toggle_mark()
            elif event.chain == 2:
                self.action_choose()

    def on_resize(self) -> None:
        self._reveal()

    def _toggle_mark(self) -> None:
        if (row := self.current) is not None and self._markable(row):
            self.marks ^= {self._key(row)}
            self.refresh()
            self._moved()

    def _position(self, old: Sequence[T], at: str) -> int:
        wanted = at or (self._key(old[self.cursor]) if self.cursor < len(old) else "")
        if not wanted:
            return self._selectable(0, 1)
        if not self.marks and self.cursor < len(self.rows):
            here = self._key(self.rows[self.cursor])
            if here == wanted:
                return self.cursor
        positions = {self._key(row): number for number, row in enumerate(self.rows)}
        positions.pop("", None)
        self.marks &= positions.keys()
        following = (self._key(row) for row in old[self.cursor :])
        for key in chain([wanted], following):
            if key in positions:
                return positions[key]
        return self._selectable(self.cursor if old else 0, 1)

    def _selectable(self, position: int, direction: int) -> int:
        position = max(0, min(position, len(self.rows) - 1))
        for step in (direction, -direction):
            for candidate in range(position, len(self.rows) if step > 0 else -1, step):
                if candidate < len(self.rows) and self._key(self.rows[candidate]):
                    return candidate
        return 0

    def _reveal(self) -> None:
        """Keep the cursor in view, with a row or two to spare."""
        if height := self.size.height:
            margin = min(2, height // 4)
            lowest, highest = self.cursor - height + 1 + margin, self.cursor - margin
            self.show_from(max(lowest, min(self.top, highest)))
