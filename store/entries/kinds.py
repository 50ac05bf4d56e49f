"""The fixed sets of values that an entry's keys take."""

from enum import StrEnum


class Status(StrEnum):
    """Where an entry stands. Agents are only ever sent live ones."""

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
    """What an entry is, in the order in which a slice lists them."""

    RULE = "rule"
    DECISION = "decision"
    LESSON = "lesson"
    FACT = "fact"
    SKILL = "skill"


class Priority(StrEnum):
    """What a budget keeps first."""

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


TYPES = tuple(EntryType)
PRIORITIES = tuple(Priority)
