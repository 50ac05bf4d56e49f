"""The counts of every entry and day, as plain data that a cache can hold."""

from collections.abc import Mapping, Sequence
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple


class Column(IntEnum):
    """The numbers of one entry's day. Those of `Counts` come first, in its order."""

    BY_HOOK = 0
    BY_HOST = 1
    TOKENS = 2
    DENIED = 3
    BROKEN = 4
    WOULD_HAVE_CAUGHT = 5
    SAID_AGAIN = 6
    MATCHED = 7
    WATCHED = 8
    RELEVANT = 9
    JUDGED = 10


class Gap(StrEnum):
    """Why not all that a captured session loaded can be told."""

    NONE = ""
    HOST = "host"
    HISTORY = "history"
    TIME = "time"
    NAME = "name"
    HELPER = "helper"
    COPY = "copy"


class Seen(NamedTuple):
    """One session in one of the two records, with its first and last day."""

    first: str
    last: str
    by_hook: bool = False
    is_repeat: bool = False
    """The other record has it too."""
    gap: str = ""
    cut: int = 0
    """How many of its commands capture cut short."""
    lacks_text: bool = False
    """Whether it made an edit of which not all the added text is kept."""
    guess: str = ""
    """The `Gap` for which the files of another time stood in for its own."""


class Counted(NamedTuple):
    days: Mapping[str, Mapping[str, Sequence[int]]] = {}
    """By entry and day. The empty id has what went to text that has since been removed."""
    offences: Mapping[str, Sequence[Any]] = {}
    about_paths: Sequence[str] = ()
    """The entries whose relevance can be counted."""
    sessions: Sequence[Any] = ()
    """Each `Seen`."""
    is_slow: bool = False
    """Whether a rule's pattern ran out of time."""
    on_content: Sequence[str] = ()
    """The entry of each rule on content, saved or drafted."""
    lacking: int = 0
    """How many versions of files the clone does not have."""
    helped: Mapping[str, str] = {}
    """For each entry, the last day on which a sub-agent touched a path that it is about."""
