"""Keeps the very same thing from being proposed twice, or again once it has been settled."""

from collections.abc import Sequence
from typing import NamedTuple

from memtui.store.curation.curate import rewritten
from memtui.store.entries.differences import differences
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import Priority, Status
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices.select import slice_of
from memtui.store.storage.change import Change
from memtui.store.text.similarity import same

_PROPOSALS = (layout.DECLINED, layout.INBOX, layout.SHARED, layout.SET_ASIDE, layout.REJECTED)
_SAID = {Status.PROPOSED: "pending", Status.SET_ASIDE: "set aside"}


class Repeat(NamedTuple):
    """The entry or proposal that already says it."""

    entry: Entry

    @property
    def status(self) -> Status:
        return self.entry.status

    def __str__(self) -> str:
        return f"{self.entry.id} is {_SAID.get(self.entry.status, self.entry.status)}"


def earlier(change: Change, new: Entry) -> Repeat | None:
    """Find a proposal that is the same as `new`, or a live entry to which it would add nothing."""
    for folder in _PROPOSALS:
        for other in change.entries_in(folder):
            if _aim(other) == _aim(new) and _repeats(new, other):
                return Repeat(other)
    if new.affects:
        return None
    for live in slice_of(
        RepoPath(new.scope, True), change.store.origins, change.entries_in
    ).entries:
        if _repeats(new if new.why else new._replace(why=live.why), live):
            return Repeat(live)
    if new.forbid or new.why or imported_from(new):
        return None
    for section in change.store.documents.of(pathname.ancestors(new.scope))[0]:
        is_sent = not (section.agents or section.is_on_request or section.is_uncommitted)
        if is_sent and section.place == new.place and same(new.body, section.body):
            return Repeat(section)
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


def _aim(proposal: Entry) -> object:
    """What approving it would do to other entries, and how they stood when it was filed."""
    return proposal.action, set(proposal.affects), proposal.based_on or None, proposal.retired


def _repeats(new: Entry, old: Entry) -> bool:
    if old.problem or old.place != new.place or not same(new.body, old.body):
        return False
    return (
        not differences(new, old)
        and new.priority in (Priority.NORMAL, old.priority)
        and set(new.tags) <= set(old.tags)
        and set(new.related) <= set(old.related)
        and set(new.ruled_out) <= set(old.ruled_out)
    )
