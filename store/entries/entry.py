"""`Entry` and its helpers: plain data, so that reading from the parse cache imports no parser."""

import sys
from collections.abc import Container, Sequence
from enum import StrEnum
from functools import cache
from operator import attrgetter

from memtui.store.entries.kinds import ON_DEMAND, Action, Enforcement, EntryType, Priority, Status
from memtui.store.entries.origin import MINE, STORE
from memtui.store.light import TYPE_CHECKING, Any, NamedTuple
from memtui.store.repo import layout, pathname
from memtui.store.repo.place import Place
from memtui.store.text.plain import digest

if TYPE_CHECKING:
    from memtui.store.entries.in_file import InFile
else:  # A field's type in quotes would start Python's compiler, at a thirtieth of a hook's time.
    InFile = tuple

Packed = tuple[tuple[Any, ...], str]
"""An entry as the caches hold it: its plain fields, and its enums in one string."""
_ENUMS = (Status, EntryType, Priority, Enforcement, Action)

DRAFTED_FROM = "entry:"
"""Begins the `resource` by which a rule cites the entry that it was drafted from."""


class Entry(NamedTuple):
    """An entry or a proposal, as read from its file."""

    id: str
    file: str
    digest: str
    """A hash of the file's bytes, so that a write can tell whether it changed since."""
    scope: str
    match: tuple[str, ...] = ()
    origin: str = STORE.name
    """The name of the origin that it lives in, or that a proposal is for."""
    title: str = ""
    body: str = ""
    tags: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    """The hosts that it is for. Empty if it is for all."""
    forbid: dict[str, Any] | None = None
    why: str = ""
    ruled_out: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    part: str = ""
    """For a part of a cut entry, the whole's name and its own number: `testing.002`."""
    sources: tuple[dict[str, str], ...] = ()
    generated: dict[str, str] | None = None
    verified: dict[str, str] | None = None
    stale_after: str = ""
    borrowed: dict[str, Any] | None = None
    """Set for a personal copy of what a branch says. `entry_file` lists its keys."""

    # Proposals only.
    target: str = ""
    branch: str = ""
    based_on: dict[str, str] | None = None
    """The `meaning` of each entry it would change, as the proposer saw it."""
    retired: bool = False
    """Already out of date at its source: approving files it in the archive."""
    rejected: dict[str, str] | None = None
    events: tuple[dict[str, str], ...] = ()
    """Log lines that came with it from an export."""

    # Worked out on reading.
    context: str = ""
    headline: str = ""
    body_leads: bool = True
    """The body opens with the headline, so a slice need not say it twice."""
    order: str = ""
    problem: str = ""
    conflicts: tuple[str, ...] = ()
    drift: str = ""
    """Why the last check thought that the code has left it behind."""
    has_moved: bool = False
    """That check found its scope's code elsewhere."""
    is_shadowed: bool = False
    """A borrowed copy is delivered in its place. What it forbids is still enforced."""
    in_file: InFile | None = None
    """Set for a section that is read in place. Its `file` is then `PATH#ID`."""

    # Last, so that `packed` can swap them for plain text in one step.
    status: Status = Status.LIVE
    type: EntryType = EntryType.FACT
    priority: Priority = Priority.NORMAL
    enforce: Enforcement = Enforcement.BLOCK
    action: Action = Action.ADD

    @property
    def place(self) -> Place:
        return Place(self.scope, self.match)

    @property
    def folder(self) -> str:
        return layout.DOCUMENTS if self.in_file else pathname.parent(self.file)

    @property
    def path(self) -> str:
        """The file on disk that holds it."""
        return self.in_file.spans[0][0] if self.in_file else self.file

    @property
    def line(self) -> int:
        """The line of that file on which a section begins, or 0 for a stored entry."""
        return self.in_file.spans[0][1] if self.in_file else 0

    @property
    def spare_id(self) -> str:
        """What a section is delivered as while a stored entry has its id."""
        return self.id[::-1]

    @property
    def is_on_request(self) -> bool:
        """Whether an agent is only told its name, whatever the task."""
        return self.type in ON_DEMAND or bool(self.in_file and self.in_file.is_on_request)

    @property
    def is_uncommitted(self) -> bool:
        """Whether it is a section with changes that nobody has committed or accepted."""
        return bool(self.in_file and self.in_file.is_uncommitted)

    @property
    def only_warns(self) -> bool:
        """Whether it is a rule in force that a person here could make block."""
        is_ours = self.status == Status.LIVE and not self.is_from_source
        return bool(self.forbid) and is_ours and self.enforce == Enforcement.WARN

    @property
    def drafted_words(self) -> str:
        """For a rule that enforces another entry's words, those words."""
        return self._drafted.get("quote", "")

    @property
    def drafted_from(self) -> str:
        """The id that the entry with those words had."""
        return self._drafted.get("resource", "").removeprefix(DRAFTED_FROM)

    @property
    def _drafted(self) -> dict[str, str]:
        sources = self.sources if self.forbid else ()
        return next((s for s in sources if s.get("resource", "").startswith(DRAFTED_FROM)), {})

    @property
    def label(self) -> str:
        """The title, or the opening words of an entry that has none."""
        return self.title or self.headline

    @property
    def is_mine(self) -> bool:
        return self.origin == MINE.name

    @property
    def is_in_force(self) -> bool:
        """Whether it changes what agents get: it is live, or a copy that retires an entry."""
        return self.status == Status.LIVE or bool(self.borrowed and self.borrowed["retires"])

    @property
    def status_label(self) -> str:
        """Its status in a person's words. A source has no archive, only overridden entries."""
        is_overridden = self.status == Status.ARCHIVED and self.is_from_source
        return "overridden" if is_overridden else self.status

    @property
    def is_from_source(self) -> bool:
        return self.origin != "store" and f"{layout.SOURCES}/{self.origin}/" in self.file

    @property
    def origin_label(self) -> str:
        """What marks it in a list as not the team's own: `mine`, or its source's name."""
        return self.origin if self.is_mine or self.is_from_source else ""

    @property
    def is_everywhere(self) -> bool:
        """Whether it is a personal entry for every repository."""
        return self.is_mine and layout.is_in_user_folder(self.file)

    @property
    def is_proposal(self) -> bool:
        return self.folder in layout.PROPOSAL_FOLDERS

    @property
    def may_be_offered(self) -> bool:
        """Whether a slice may list it by name in place of its text: by its type, or for `when`."""
        return self.is_on_request or bool(self.when)

    def is_offered(self, tasks: Container[str]) -> bool:
        """Whether a slice for these tasks lists it only by name.

        A skill or a reference always is, and an entry with `when` is until its task comes up.
        """
        return self.may_be_offered and (
            self.is_on_request or not any(task in tasks for task in self.when)
        )

    @property
    def affects(self) -> tuple[str, ...]:
        """The ids that approving this proposal would retire or move."""
        return (self.target,) if self.action != Action.ADD else self.supersedes

    @property
    def meaning(self) -> str:
        """A digest of what it says and where, which line ends and re-approval do not change."""
        said = (
            self.scope,
            self.match,
            str(self.type),
            self.title,
            self.body,
            self.why,
            self.forbid,
        )
        return digest(repr(said).encode())

    @property
    def version(self) -> str:
        """A digest of its `meaning` and of all else that decides who gets it, and how."""
        if self.in_file:
            return self.digest
        lists = (self.tags, self.when, self.agents, self.ruled_out, self.stale_after)
        return digest(f"{self.meaning}{lists!r}{self.priority}{self.enforce}".encode())

    def is_stale(self, today: str) -> bool:
        return bool(self.stale_after) and self.stale_after < today


def signer(stamp: dict[str, str] | None) -> str:
    """The name in a `generated` or `verified` stamp, as people say it."""
    return (stamp or {}).get("by", "").removeprefix("human:")


def day(stamp: dict[str, str] | None) -> str:
    """Return the date in a stamp as YYYY-MM-DD, or "" if it has none."""
    return (stamp or {}).get("at", "")[:10]


def in_reading_order(entries: Sequence[Entry]) -> list[Entry]:
    """Sort one scope's entries: those with no heading, the rest grouped by heading, then guides."""
    groups: dict[str, list[Entry]] = {"": []}
    guides: list[Entry] = []
    for entry in sorted(entries, key=attrgetter("order", "id", "file")):
        is_guide = entry.type is EntryType.GUIDE
        (guides if is_guide else groups.setdefault(entry.context, [])).append(entry)
    return [entry for group in (*groups.values(), guides) for entry in group]


def packed(entry: Entry) -> Packed:
    plain = (*entry[: -len(_ENUMS) - 1], entry.in_file and tuple(entry.in_file))
    return plain, sys.intern(" ".join(map(str, entry[-len(_ENUMS) :])))


def unpacked(plain: tuple[Any, ...], words: str) -> Entry:
    if in_file := plain[-1]:
        from memtui.store.entries.in_file import InFile

        plain = (*plain[:-1], InFile._make(in_file))
    return tuple.__new__(Entry, plain + _enums(words))


@cache
def _enums(words: str) -> tuple[StrEnum, ...]:
    return tuple(kind(word) for kind, word in zip(_ENUMS, words.split(), strict=True))
