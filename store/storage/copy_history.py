"""Reads from git's history whether, and how, the default branch has settled borrowed copies."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from memtui.store.entries import borrowed
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.supersession import Lineage
from memtui.store.formats import discovery
from memtui.store.light import Any
from memtui.store.repo import branches, diffs, git, layout, pathname
from memtui.store.repo.diffs import FileChange
from memtui.store.repo.repository import Repository
from memtui.store.storage.branch_files import BlobEntry, BranchFiles, by_id
from memtui.store.storage.documents.listing import Way
from memtui.store.text import three_way
from memtui.store.text.plain import digest

_FOLDERS = (layout.SCOPES, layout.SHARED, layout.DECLINED)
_WORDS = (
    *("title", "body", "context", "headline", "body_leads", "why", "ruled_out", "match"),
    *("tags", "when", "forbid", "stale_after"),
)
_Said = dict[str, BlobEntry]


def fates(repository: Repository, copies: Sequence[Entry]) -> dict[str, dict[str, Any]]:
    """Return, by each copy's file, the keys of its `borrowed` that history decides."""
    # A section's copy is followed in the sections that its file had when it was made.
    alike: dict[str, list[Entry]] = {}
    for copy in copies:
        tie = copy.borrowed or {}
        is_stored = all(pathname.within(path, layout.MEMORY) for path in tie["paths"])
        alike.setdefault("HEAD" if is_stored else tie["base"], []).append(copy)
    histories = ((_BranchHistory(repository, own, like), own) for like, own in alike.items())
    return {copy.file: history.fate(copy) for history, own in histories for copy in own}


class _BranchHistory:
    def __init__(self, repository: Repository, copies: Sequence[Entry], like: str) -> None:
        self._repository, self._head = repository, git.head(repository)
        ties = [copy.borrowed for copy in copies if copy.borrowed]
        known = {
            path: [Way(discovery.included(path, copy.scope), ())]
            for copy in copies
            for path in (copy.borrowed["paths"] if copy.borrowed else ())
        }
        self._files = BranchFiles(repository, known, like=like)
        self._paths = git.literal([*_FOLDERS, *sorted(known)])
        self._ends = _ends(ties)
        self._tips, self._tree = cache(self._tip_and_fork), cache(self._listed)
        self._log, self._lacking = cache(self._changes), cache(self._not_in_head)
        self._exists = cache(lambda commit: git.commit_named(repository, commit))

    def fate(self, copy: Entry) -> dict[str, Any]:
        tie = copy.borrowed
        assert tie
        tip, fork = self._tips(tie["onto"])
        if not (tip and self._exists(tie["base"])):
            return {}
        ends, id = _ends([tie]), tie["id"]
        began, now, forked = (self._at(commit, ends) for commit in (tie["base"], tip, fork))
        pushed = self._at(self._exists(f"refs/remotes/{tie['branch']}") or "", ends).get(id)
        words = pushed.entry.body if pushed and tie["is_edited"] else copy.body
        is_beside = partial(_is_beside, None if tie["retires"] else began.get(id), words)
        settling = self._settling(tie, tip, {id, tie["proposal"] or id}, is_beside)
        heir = None if id in now else _in_its_place(copy, began, now)
        if heir and not settling and self._has_become(copy, heir):
            settling = self._settling(tie, tip, {heir.entry.id}, is_beside)
        fate: dict[str, Any] = {"settled_by": settling[-1] if settling else ""}
        if settling and id in began and not (tie["proposal"] or began[id].entry.is_proposal):
            fate["is_overtaken"] = not self._has_landed(copy, tip, settling, began[id], pushed)
        if settling and not self._lacking(tip).issuperset(settling):
            return fate | {"has_ended": True}
        # Whatever the default branch said before the copy is older than it.
        fate["at_fork"] = {
            own: borrowed.state(forked[own].entry)
            for own in (id, *tie["over"])
            if own in forked and not forked[own].entry.is_proposal
        }
        if not settling and is_beside(now.get(id)):
            merged = partial(three_way.merged, began[id].entry.body, now[id].entry.body)
            version = digest((merged(words) or "").encode())
            return fate | {"merged_body": merged(copy.body) or "", "version": version}
        if not settling:
            return fate | {"rival": heir.entry.headline if heir else ""}
        if not tie["retires"] and (heir := heir or self._successor(now.get(id), tip)):
            now[id] = heir
        return fate | _followed(copy, now, forked)

    def _settling(
        self,
        tie: dict[str, Any],
        tip: str,
        ids: set[str],
        is_beside: Callable[[BlobEntry | None], bool],
    ) -> list[str]:
        """Return the commits of the default branch that decide about these ids, newest first."""
        ends, settling = _ends([tie]), []
        began, now = (self._at(commit, ends) for commit in (tie["base"], tip))

        def decides(before: _Said, after: _Said) -> bool:
            own = (id for id in ids if not is_beside(after.get(id)))
            return any(_settles(began.get(id), before.get(id), after.get(id)) for id in own)

        for commit, changes in self._log(tie["base"], tip).items():
            own = [change for change in changes if f"/{change.path}".endswith(ends)]
            before = self._said((change.path, change.blob) for change in own)
            if decides(before, self._said((change.path, change.new_blob) for change in own)):
                settling.append(commit)
        # A merge commit can make a change of its own.
        return [tip] if not settling and decides(began, now) else settling

    def _has_landed(
        self, copy: Entry, tip: str, settling: list[str], began: BlobEntry, pushed: BlobEntry | None
    ) -> bool:
        """Whether the default branch has had the change of the copy's branch, or that is gone."""
        tie = copy.borrowed
        assert tie
        branch = self._exists(f"refs/remotes/{tie['branch']}")
        if not branch or git.ask(self._repository, "merge-base", branch, tip) == branch:
            return True
        for commit in settling:
            said = self._at(commit, _ends([tie])).get(tie["id"])
            if _state(said) == _state(pushed) or (said and said.entry.version == tie["version"]):
                return True
            if said and pushed and said.entry.in_file:
                texts = (began.entry.body, said.entry.body)
                if said.entry.body in (
                    three_way.merged(*texts, e.body) for e in (pushed.entry, copy)
                ):
                    return True
        return False

    def _has_become(self, copy: Entry, heir: BlobEntry) -> bool:
        """Whether a new section is the copy's, and not another that came while its branch waits."""
        tie = copy.borrowed
        assert tie
        if not (branch := self._exists(f"refs/remotes/{tie['branch']}")):
            return True
        there = self._at(branch, _ends([tie]))
        return heir.entry.body == copy.body or (heir.entry.id in there and tie["id"] not in there)

    def _successor(self, said: BlobEntry | None, tip: str) -> BlobEntry | None:
        """Return the one live entry that has superseded an archived one, directly or not."""
        if not (said and said.entry.status == Status.ARCHIVED):
            return None
        search = ("grep", "-lz", "-e", "^supersedes:", tip, "--", layout.SCOPES)
        names = (git.ask(self._repository, *search) or "").split("\0")[:-1]
        blobs = git.blobs_named(self._repository, set(names))
        self._files.load(blobs.values())
        later = self._said((name.partition(":")[2], blob) for name, blob in blobs.items())
        heads = Lineage(one.entry for one in later.values()).heads(said.entry.id)
        return later[heads[0]] if len(heads) == 1 else None

    def _tip_and_fork(self, onto: str) -> tuple[str, str]:
        repository = self._repository
        tip = git.commit_named(repository, f"refs/remotes/{onto}")
        tip = tip or branches.default(repository)[1]
        fork = tip and self._head and git.ask(repository, "merge-base", self._head, tip)
        return tip, fork or ""

    def _not_in_head(self, tip: str) -> set[str]:
        here = [f"^{self._head}"] if self._head else []
        return set(git.run(self._repository, "rev-list", tip, *here, "--").split())

    def _changes(self, base: str, tip: str) -> dict[str, list[FileChange]]:
        if base == tip:
            return {}
        shape = ("--full-history", "--no-merges", "--no-renames", "--topo-order")
        log = diffs.by_commit(self._repository, *shape, tip, f"^{base}", "--", *self._paths)
        own = (c for changes in log.values() for c in changes if f"/{c.path}".endswith(self._ends))
        self._files.load(blob for change in own for blob in (change.blob, change.new_blob))
        return log

    def _listed(self, commit: str) -> list[tuple[str, str]]:
        listed = git.ls_tree(self._repository, "-r", commit, "--", *self._paths) if commit else []
        files = [(path, blob) for _, blob, path in listed if f"/{path}".endswith(self._ends)]
        self._files.load(blob for _, blob in files)
        return files

    def _at(self, commit: str, ends: tuple[str, ...]) -> _Said:
        return self._said(file for file in self._tree(commit) if f"/{file[0]}".endswith(ends))

    def _said(self, files: Iterable[tuple[str, str]]) -> _Said:
        return by_id(one for file in files for one in self._files.said(*file).values())


def _ends(ties: Sequence[dict[str, Any]]) -> tuple[str, ...]:
    """Return how the paths that can hold the copies' entries end. A move keeps a file's name."""
    ids = (id for tie in ties for id in (tie["id"], tie["proposal"], *tie["over"]) if id)
    names = (
        pathname.name_of(path) if pathname.within(path, layout.MEMORY) else path
        for tie in ties
        for path in tie["paths"]
    )
    return (*(f"{id}.md" for id in ids), *(f"/{name}" for name in names))


def _in_its_place(copy: Entry, began: _Said, now: _Said) -> BlobEntry | None:
    """Return the new section with a copy's words, or else the only new one where it stood."""
    tie = copy.borrowed
    assert tie
    if tie["retires"] or not tie["line"]:
        return None

    def above(side: _Said, path: str, line: int) -> set[str]:
        both = (side[id].entry for id in began.keys() & now.keys())
        return {e.id for e in both if e.path == path and e.line < line}

    line = began[tie["id"]].entry.line if tie["id"] in began else tie["line"]
    new = [said for id, said in now.items() if id not in began and said.entry.in_file]
    found = [said for said in new if said.entry.body == copy.body] or [
        said
        for said in new
        if above(now, said.entry.path, said.entry.line) == above(began, said.entry.path, line)
    ]
    return found[0] if len(found) == 1 else None


def _is_beside(began: BlobEntry | None, words: str, said: BlobEntry | None) -> bool:
    """Whether a section has changed only in other lines than those that a copy's words change."""
    if not (began and said and began.entry.in_file):
        return False
    old, new = began.entry, said.entry
    is_same = (old.id, old.headline, old.place) == (new.id, new.headline, new.place)
    return is_same and three_way.are_apart(old.body, new.body, words)


def _settles(began: BlobEntry | None, before: BlobEntry | None, after: BlobEntry | None) -> bool:
    """Whether a commit decides about an id. Filing a proposal does not, and dropping one does."""
    if _is_pending(after) or _state(after) == _state(before):
        return False
    return _is_pending(before) or _state(after) != _state(began)


def _is_pending(said: BlobEntry | None) -> bool:
    return bool(said and said.entry.status == Status.PROPOSED)


def _state(said: BlobEntry | None) -> object:
    return said and said.state


def _followed(copy: Entry, now: _Said, forked: _Said) -> dict[str, Any]:
    """Return what a settled copy is on a branch that has yet to merge that: what the team says."""
    tie = copy.borrowed
    assert tie
    here = {
        id: said.entry
        for id, said in now.items()
        if said.entry.status == Status.LIVE and said.entry.scope == copy.scope
    }
    if tie["retires"]:
        return {"has_ended": not here.keys().isdisjoint(tie["over"])}
    id = tie["id"]
    if id not in here or _state(now[id]) == _state(forked.get(id)):
        return {"has_ended": True}
    theirs = here[id]
    if tie["is_edited"] or theirs.version == tie["version"]:
        return {}
    if copy.status != Status.LIVE:
        return {"has_ended": True}
    words = {key: getattr(theirs, key) for key in _WORDS + ("agents",) * (not theirs.in_file)}
    words |= {key: str(getattr(theirs, key)) for key in ("type", "priority", "enforce")}
    return {"reviewed": words, "version": theirs.version}
