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
    KEPT = "kept"
    UNKEPT = "unkept"
    ARCHIVED = "archived"
    SUPERSEDED = "superseded"
    ROTATED = "rotated"
    RESTORED = "restored"
    RESCOPED = "rescoped"
    UNDID = "undid"
    REDID = "redid"


_WORDING = {
    Verb.CONFIRMED: "Confirmed {entry} as still true",
    Verb.KEPT: "Kept {entry} in every session",
    Verb.UNKEPT: "Undid keeping {entry} in every session",
    Verb.SUPERSEDED: "Superseded {entry}: now {successor}",
    Verb.RESCOPED: "Rescoped {entry} from {was} to {now}",
    Verb.UNDID: "Undid the last change to {entry}",
    Verb.REDID: "Redid the change to {entry}",
}


def summary(
    verb: Verb, entry: str, *, successor: str = "", was: str = "", now: str = "", why: str = ""
) -> str:
    """Say in a line what was done to an entry. `entry` and `successor` are what to call them."""
    wording = _WORDING.get(verb, f"{verb.capitalize()} {{entry}}")
    said = wording.format(entry=entry, successor=successor, was=was, now=now)
    return f"{said}: {why}" if why else said
