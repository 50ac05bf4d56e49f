"""A checkbox that can be read without colour."""

from textual.widgets import Checkbox


class TickBox(Checkbox):
    """A checkbox that shows its X only when ticked.

    Textual draws the X in both states, and tells them apart by its colour alone.
    """

    def __init__(self, label: str, value: bool) -> None:
        super().__init__(label, value, compact=True)
        self._mark()

    def watch_value(self) -> None:
        self._mark()
        super().watch_value()

    def _mark(self) -> None:
        self.BUTTON_INNER = "X" if self.value else " "
