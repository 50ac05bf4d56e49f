"""`Statement`: a would-be proposal, as either distiller returns it."""

from collections.abc import Sequence
from typing import NamedTuple

from memtui.store.entries.kinds import EntryType


class Statement(NamedTuple):
    text: str
    type: EntryType
    quote: str
    moment: int
    why: str = ""
    ruled_out: Sequence[str] = ()
    paths: Sequence[str] = ()
    """Where a distiller says that it applies, if it says."""
    problem: str = ""
    """Why it cannot be trusted, if it cannot."""
    only_takes_back: bool = False
    """It does not sound lasting by itself, so it is set aside unless it reverses something."""
    is_exact: bool = False
    """It is made of commands, in which every word matters."""
