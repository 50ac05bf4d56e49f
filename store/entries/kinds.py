"""The fixed sets of values that an entry's keys take."""

from enum import StrEnum


class Status(StrEnum):
    """The state of an entry or proposal. Agents are only ever sent live ones."""

    LIVE = "live"
    ARCHIVED = "archived"
    PROPOSED = "proposed"
    REJECTED = "rejected"
    SET_ASIDE = "set-aside"
    WITHHELD = "withheld"
    """Its file cannot be read, or nobody approved it."""
    APPROVED = "approved"
    """The private copy of a proposal that has become an entry."""
    UNREVIEWED = "unreviewed"
    """A line of the log, standing in as an entry among search results."""


class EntryType(StrEnum):
    """The types of entry, in the order in which a slice lists them."""

    RULE = "rule"
    DECISION = "decision"
    LESSON = "lesson"
    FACT = "fact"
    GUIDE = "guide"
    """A section of a document, in its author's words."""
    SKILL = "skill"
    REFERENCE = "reference"
    """A whole document that is read on demand, such as a decision record."""


class Priority(StrEnum):
    """How much an entry matters. A slice that is cut to a budget keeps high ones first."""

    HIGH = "high"
    NORMAL = "normal"
    LOW = "low"


class Enforcement(StrEnum):
    """What a hook does with a call that breaks a rule."""

    BLOCK = "block"
    WARN = "warn"


class Action(StrEnum):
    """What a proposal asks for."""

    ADD = "add"
    ARCHIVE = "archive"
    RESCOPE = "rescope"


SHARED = "shared"
"""Stands for a status where one is asked for: that of what a fetched branch offers."""


TYPES = tuple(EntryType)
PRIORITIES = tuple(Priority)


ON_DEMAND = (EntryType.SKILL, EntryType.REFERENCE)
"""The types that an agent is only told the name of, until it asks."""
