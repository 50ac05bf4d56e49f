"""What was counted, as the Impact tab and `memtui report` show it. Days are YYYY-MM-DD, in UTC."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from memtui.store.entries.entry import Entry


class Counts(NamedTuple):
    """What happened to an entry, or to several, in one day or over a period."""

    by_hook: int = 0
    by_host: int = 0
    """Times that the host loaded it from its own files."""
    tokens: int = 0
    """An estimate from bytes. Each delivery counts once, however many turns it stayed."""
    denied: int = 0
    broken: int = 0
    """Calls that ran against words that stood at the time."""
    would_have_caught: int = 0
    """Calls that today's rule matches, from before its words are known to have stood."""
    said_again: int = 0
    matched: int = 0
    """As `broken`, where the pattern cannot check all the words, so the call may be allowed."""

    @property
    def delivered(self) -> int:
        return self.by_hook + self.by_host


def total(counts: Sequence[Sequence[int]]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


class Offence(NamedTuple):
    """One call that a rule, saved or drafted, matches."""

    rule: str
    """Empty if only a former version of the rule, or of its words, matches."""
    session: str
    """The id of the captured session. Empty if only a hook saw the call."""
    moment: int
    at: str
    deed: str
    """The command, or what was changed. It is a session's text, so it stays in this clone."""
    stood: bool = False
    """Whether the rule's words are known to have stood then."""
    is_exact: bool = True
    """Whether the pattern checks all that the words say."""
    is_echo: bool = False
    """Whether a saved rule that enforces this entry's words counts it too."""
    also: Sequence[str] = ()
    """The entry's other rules that match it."""

    @property
    def column(self) -> str:
        """The one of `Counts` that it adds to."""
        return ("broken" if self.is_exact else "matched") if self.stood else "would_have_caught"


def with_offences(days: Mapping[str, Counts], offences: Iterable[Offence]) -> dict[str, Counts]:
    """Return each day's counts with these calls added, in order."""
    days = dict(days)
    for offence in offences:
        counts = days.get(day := offence.at[:10], Counts())
        days[day] = counts._replace(**{offence.column: getattr(counts, offence.column) + 1})
    return dict(sorted(days.items()))


class Remedy(StrEnum):
    NARROW = "narrow"
    """Or archive: it is costly, and no session touched a path that it is about."""
    ENFORCE = "enforce"
    REWORD = "reword"


class Advice(NamedTuple):
    remedy: Remedy
    reason: str
    """The counts behind it, as a sentence with no session's text."""
    rule: str = ""
    """For `ENFORCE`, the id of the drafted or warning rule that was broken most."""


class EntryImpact(NamedTuple):
    entry: Entry
    counts: Counts
    days: Mapping[str, Counts]
    """Only the days on which something happened."""
    offences: Sequence[Offence] = ()
    """Of its own rule and of those drafted from it, newest first."""
    watched: int = 0
    """The captured sessions that had it in context."""
    relevant: int | None = None
    """Those that touched a path that it names or reaches. None if it is about no certain path."""
    judged: int = 0
    """Those that read or edited some file, and so show where they worked."""
    is_touched_by_helpers: bool = False
    """Whether a sub-agent touched such a path."""
    own_days: Mapping[str, Counts] = {}
    """`days` without the echoes, for a sum over entries."""
    carried_from: Sequence[str] = ()
    """The entries that it superseded, whose counts are among its own."""
    advice: Sequence[Advice] = ()

    @property
    def own_counts(self) -> Counts:
        return total(list(self.own_days.values()))


class PathImpact(NamedTuple):
    own: Counts
    """Of the entries that hang on this folder."""
    within: Counts
    """Of those, and of all that hang below it."""


class Coverage(NamedTuple):
    """How many sessions a record has in the period, and its first and last day."""

    sessions: int = 0
    first: str = ""
    last: str = ""


class Impact(NamedTuple):
    entries: Sequence[EntryImpact]
    """Every live entry and section, the costliest first."""
    paths: Mapping[str, PathImpact]
    """By folder, with every folder above one that has entries. The root is ""."""
    days: Mapping[str, Counts]
    captured: Coverage
    hooked: Coverage
    sessions: int = 0
    """Those of both records, each once."""
    notes: Sequence[str] = ()
    """What could not be counted, and what was left out, a sentence each."""

    @property
    def counts(self) -> Counts:
        return total(list(self.days.values()))
