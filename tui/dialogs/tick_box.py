"""A checkbox that can be read without colour."""

from textual.content import Content
from textual.widgets import Checkbox


class TickBox(Checkbox):
    """A checkbox drawn as the lists draw theirs.

    Textual draws an X in both states, and tells them apart by its colour alone.
    """

    def __init__(self, label: str, value: bool) -> None:
        super().__init__(label, value, compact=True)

    def render(self) -> Content:
        box = ("[x]", "$success") if self.value else ("[ ]", "$text-muted")
        label = self.label.stylize_before(self.get_visual_style("toggle--label"))
        return Content.assemble(box, " ", label)
