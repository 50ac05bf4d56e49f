"""Keeps a statement from being proposed twice, or again once it has been settled."""

from collections.abc import Sequence
from typing import NamedTuple

from memtui.store.curation.curate import rewritten
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Action, Status
from memtui.store.formats import host_files, host_text
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.slices.select import slice_of
from memtui.store.storage.change import Change
from memtui.store.text.similarity import claim

_PROPOSALS = (layout.INBOX, layout.SHARED, layout.SET_ASIDE, layout.REJECTED)
_SAID = {Status.PROPOSED: "pending", Status.SET_ASIDE: "set aside"}


class Repeat(NamedTuple):
    """What already says it: an entry, or else one of the agents' own files."""

    entry: Entry | None = None
    file: str = ""

    @property
    def status(self) -> Status | None:
        return self.entry.status if self.entry else None

    def __str__(self) -> str:
        if self.entry is None:
            return f"in {self.file}"
        return f"{self.entry.id} is {_SAID.get(self.entry.status, self.entry.status)}"


def earlier(
    change: Change, new: Entry, *, loosely: bool = False, live: Sequence[Entry] = ()
) -> Repeat | None:
    """Find a proposal, live entry or agent's own file that already says what `new` says.

    `loosely` is for words taken from talk, where neither wording nor scope is exact.
    """
    own = claim(new.body)

    def is_same(other: Entry) -> bool:
        if other.problem or other.action != new.action or other.target != new.target:
            return False
        if not (loosely or _covers(other.place, new.place)):
            return False
        if new.forbid and other.forbid != new.forbid:
            return False
        if new.action != Action.ADD:
            return other.place == new.place
        return other.body == new.body or own.repeats(claim(other.body), loosely=loosely)

    for folder in _PROPOSALS:
        for other in change.entries_in(folder):
            if is_same(other) and (loosely or other.supersedes == new.supersedes):
                return Repeat(other)
    if new.affects:
        return None
    live = (
        live or slice_of(RepoPath(new.scope, True), change.store.origins, change.entries_in).entries
    )
    if twin := next(filter(is_same, live), None):
        return Repeat(twin)
    paths = [
        pathname.join(up, name) for up in pathname.ancestors(new.scope) for name in host_files.FILES
    ]
    for path in paths:
        text = "\n".join(host_text.loaded(change.repository, path, follow=True).values())
        lines = filter(str.strip, text.split("\n"))
        if any(own.repeats(claim(line), loosely=loosely) for line in lines):
            return Repeat(file=path)
    return None


def strengthen(
    change: Change, proposal: Entry, sources: Sequence[dict[str, str]], folder: str = ""
) -> Entry:
    """Add evidence to a private proposal, and with `folder`, move it there."""
    new = [source for source in sources if source not in proposal.sources]
    if proposal.folder == layout.SHARED or not (new or folder):
        return proposal
    fields: dict[str, object] = {"sources": [*proposal.sources, *new]}
    if folder:
        fields["rejected"] = None
    return rewritten(change, proposal, fields, folder)


def _covers(wide: Place, narrow: Place) -> bool:
    return wide == narrow or (not wide.match and pathname.within(narrow.scope, wide.scope))
