"""Keeps the very same thing from being proposed twice, or again once it has been settled."""

from collections.abc import Sequence
from typing import NamedTuple

from memtui.store.curation.steps import rewritten
from memtui.store.entries.differences import differences
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import Priority, Status
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices.select import slice_of
from memtui.store.storage.change import Change
from memtui.store.text.similarity import same, wording

_PROPOSALS = (layout.DECLINED, layout.INBOX, layout.SHARED, layout.SET_ASIDE, layout.REJECTED)
_SAID = {Status.PROPOSED: "pending", Status.SET_ASIDE: "set aside"}


class Repeat(NamedTuple):
    """The entry or proposal that already says it."""

    entry: Entry

    @property
    def status(self) -> Status:
        return self.entry.status

    @property
    def note(self) -> str:
        """What to tell whoever proposed it again."""
        why = (self.entry.rejected or {}).get("why")
        return f"Not filed again: {self}{f' ({why})' if why else ''}."

    def __str__(self) -> str:
        return f"{self.entry.id} is {_SAID.get(self.entry.status, self.entry.status)}"


class Earlier:
    """Finds what a new proposal repeats. One serves all the proposals that a change files."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._by_wording: dict[str, dict[str, Entry]] = {}
        self._live: dict[str, dict[str, list[Entry]]] = {}
        for folder in _PROPOSALS:
            for proposal in change.entries_in(folder):
                self.add(proposal)

    def add(self, proposal: Entry) -> None:
        """Take note of a proposal that has been filed or rewritten."""
        self._by_wording.setdefault(wording(proposal.body), {})[proposal.file] = proposal

    def find(self, new: Entry) -> Repeat | None:
        """Find a proposal that is the same as `new`, or a live entry that it adds nothing to."""
        others = self._by_wording.get(wording(new.body), {}).values()
        for other in sorted(others, key=lambda other: _PROPOSALS.index(other.folder)):
            if _aim(other) == _aim(new) and _repeats(new, other):
                return Repeat(other)
        for live in () if new.affects else self._live_at(new.scope).get(wording(new.body), ()):
            if live.in_file:
                is_same = live.place == new.place and not (
                    new.forbid or new.why or imported_from(new)
                )
            else:
                is_same = _repeats(new if new.why else new._replace(why=live.why), live)
            if is_same:
                return Repeat(live)
        return None

    def _live_at(self, scope: str) -> dict[str, list[Entry]]:
        """Return the entries, and the sections that every host is sent, by their wording."""
        if scope not in self._live:
            store, found = self._change.store, self._live.setdefault(scope, {})
            stored = slice_of(RepoPath(scope, True), store.origins, self._change.entries_in).entries
            sections = store.documents.of(pathname.ancestors(scope))[0]
            sent = (s for s in sections if not (s.agents or s.is_on_request or s.is_uncommitted))
            for entry in (*stored, *sent):
                found.setdefault(wording(entry.body), []).append(entry)
        return self._live[scope]


def strengthen(change: Change, proposal: Entry, sources: Sequence[dict[str, str]]) -> Entry:
    """Add evidence to a private proposal."""
    new = [source for source in sources if source not in proposal.sources]
    if proposal.folder == layout.SHARED or not new:
        return proposal
    return rewritten(change, proposal, {"sources": [*proposal.sources, *new]})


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
