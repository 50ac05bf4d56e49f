"""Where a section stands in the team's own documents."""

from memtui.store.light import NamedTuple

Span = tuple[str, int, int]
"""A file, and the first and last line in it, from 1."""


class InFile(NamedTuple):
    spans: tuple[Span, ...]
    """Each copy of the text. The first is the one that its id comes from."""
    generated: tuple[str, ...] = ()
    """The files among them that another tool writes."""
    lead_in: str = ""
    """The text that leads in to it, if it was cut out of a larger section."""
    other_ids: tuple[str, ...] = ()
    """The ids of the headings inside it, and of its copies."""
    is_on_request: bool = False
    """No host loads its file unasked, so it is only named."""
    is_uncommitted: bool = False
    """It differs from HEAD, and no person has accepted it. Agents are not sent it."""
    part_of: str = ""
    """The id of the section that holds it, if it is only what stands under one subheading."""
