"""Keeps a statement from being proposed twice, or again once it has been settled."""

from collections.abc import Sequence
from typing import NamedTuple

from memtui.store.curation.curate import rewritten
from memtui.store.entries.entry import Entry
from memtui.store.formats import host_text
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.slices.select import slice_of
from memtui.store.storage.change import Change
from memtui.store.text.similarity import claim

_NATIVE = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_AT_ROOT = (".claude/CLAUDE.md", ".cursorrules", ".github/copilot-instructions.md", ".clinerules")
_PROPOSALS = {
    "pending": (layout.INBOX, layout.SHARED),
    "set aside": (layout.SET_ASIDE,),
    "rejected": (layout.REJECTED,),
}


class Repeat(NamedTuple):
    where: str
    """pending, set aside, live, rejected, or the name of a file."""
    entry: Entry | None = None


def earlier(
    change: Change, new: Entry, *, loosely: bool = False, live: Sequence[Entry] = ()
) -> Repeat | None:
    """`loosely` is for words taken from talk, where neither wording nor scope is exact."""
    own = claim(new.body)

    def is_same(other: Entry) -> bool:
        if other.problem or other.action != new.action or other.target != new.target:
            return False
        if not (loosely or _covers(other.place, new.place)):
            return False
        if new.forbid and other.forbid != new.forbid:
            return False
        if new.action != "add":
            return other.place == new.place
        return other.body == new.body or own.repeats(claim(other.body), loosely=loosely)

    for where, names in _PROPOSALS.items():
        for other in (entry for name in names for entry in change.entries_in(name)):
            if is_same(other) and (loosely or other.supersedes == new.supersedes):
                return Repeat(where, other)
    if new.affects:
        return None
    live = live or slice_of(RepoPath(new.scope, True), change.entries_in).entries
    if twin := next(filter(is_same, live), None):
        return Repeat("live", twin)
    paths = [pathname.join(up, name) for up in pathname.ancestors(new.scope) for name in _NATIVE]
    for path in (*paths, *_AT_ROOT):
        text = "\n".join(host_text.loaded(change.repository, path, follow=True).values())
        lines = filter(str.strip, text.split("\n"))
        if any(own.repeats(claim(line), loosely=loosely) for line in lines):
            return Repeat(path)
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
