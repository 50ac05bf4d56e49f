"""The fixed sets of values in a line of the log."""

from enum import StrEnum


class EventType(StrEnum):
    """The types that memtui writes. Other tools' lines may have any."""

    COMPLETION = "completion"
    DECISION = "decision"
    PITFALL = "pitfall"
    FACT_ARCHIVE = "fact-archive"
    LOG = "log"
    CURATION = "curation"


class Verb(StrEnum):
    """What a person did to an entry: the `did` of a line."""

    ADDED = "added"
    APPROVED = "approved"
    EDITED = "edited"
    CONFIRMED = "confirmed"
    ARCHIVED = "archived"
    SUPERSEDED = "superseded"
    ROTATED = "rotated"
    RESTORED = "restored"
    RESCOPED = "rescoped"
    UNDID = "undid"
    REDID = "redid"
