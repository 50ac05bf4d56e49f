"""What a distiller finds: would-be proposals, and the moments that they rest on."""

from collections.abc import Sequence
from typing import NamedTuple

from memtui.store.entries.kinds import EntryType
from memtui.store.storage import sessions


class Quote(NamedTuple):
    """Words from one moment of a session."""

    session: str
    moment: int
    words: str

    @property
    def source(self) -> dict[str, str]:
        return {"resource": sessions.citation(self.session, self.moment), "quote": self.words}


class Statement(NamedTuple):
    """A would-be proposal."""

    text: str
    type: EntryType
    quotes: Sequence[Quote]
    why: str = ""
    path: str = ""
    """The file or folder that it is for, if it is not for the whole repository."""
    is_mine: bool = False
    """It is one person's habit, and no rule of the team's."""
    replaces: str = ""
    """The id of an entry that it makes untrue."""
    failure: str = ""
    """For a recurring failure, a name that stays the same as its count grows."""
    problem: str = ""
    """Why it is to be set aside, if it is."""


class Repetition(NamedTuple):
    """A moment at which a person said what an entry already says."""

    entry: str
    quote: Quote
